"""The cycles that a compute shader takes on a project's own buffers, for choices that depend on how lanes behave."""

from dataclasses import replace
from typing import Final

from wavec.driver.job import Job
from wavec.driver.simulate import Buffers, bound_buffers, build_executable
from wavec.driver.simulation_options import failure_of
from wavec.driver.specialize import Value
from wavec.errors import Error
from wavec.simulator.engine.records import Options
from wavec.simulator.machine import Executable
from wavec.simulator.outcome import Outcome
from wavec.spirv.enums import BuiltIn
from wavec.verifier import cases
from wavec.verifier.hints import Hints
from wavec.verifier.styles import STYLES

_ENOUGH_INVOCATIONS: Final = 4096
# In units of about a nanosecond, which are counted, so that every machine stops at the same point.
_ENOUGH_WORK: Final = 100_000_000
_MOST_WORK: Final = 2_000_000_000


def cycles_on_buffers(
    source: bytes, output: bytes, job: Job, constants: dict[str, Value], buffers: Buffers, push_constants: bytes
) -> int | None:
    """None unless the buffers alone decide them. `job` has no passes.

    The dispatch is a row of workgroups, as long as the source allows, so that all outputs of a source get the same.
    """
    try:
        before, after = (build_executable(spirv, job, constants, None, True) for spirv in (source, output))
        given = cases.own_buffers(before.code.interface, bound_buffers(buffers, push_constants))
        groups = _groups_in_range(before, given) if given and before.has_groups else 0
        # Whatever is not given is made up, in two ways.
        outcomes = [_run(after, given, groups, style) for style in range(2 if groups else 0)]
    except Error:
        return None
    cycles = {None if failure_of(outcome) else outcome.readings.cycles for outcome in outcomes}
    return cycles.pop() if len(cycles) == 1 else None


def _groups_in_range(executable: Executable, buffers: cases.Buffers) -> int:
    """A shader that deals its work out among the workgroups gets one, since only the buffers say how much that is."""
    deals_out = any(region.built_in == BuiltIn.NumWorkgroups for region in executable.code.interface.regions)
    groups = 0
    while groups * executable.grid.group_size < (1 if deals_out else _ENOUGH_INVOCATIONS):
        outcome = _run(executable, buffers, 2 * groups or 1, 0)
        if failure_of(outcome):
            break
        groups = 2 * groups or 1
        if outcome.readings.work > _ENOUGH_WORK:
            break
    return groups


def _run(executable: Executable, buffers: cases.Buffers, groups: int, style: int) -> Outcome:
    case = replace(cases.case_in(STYLES[style], 2 * style, Hints([]).packed), is_real=True)
    inputs = replace(case.inputs(executable, buffers), groups=(groups, 1, 1), chosen_groups=None)
    return executable.run(inputs, Options(step_budget=1 << 62, work_budget=_MOST_WORK))
