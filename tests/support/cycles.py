"""The cycles that a compute shader takes on the wave simulator."""

from wavec.driver.job import Job
from wavec.driver.simulate import build_inputs, build_program, group_counts
from wavec.driver.simulation_options import final_buffers
from wavec.simulator import machine
from wavec.simulator.state import Options
from wavec.targets.environment import parse_environment
from wavec.targets.lookup import named_target


def simulated_cycles(spirv, *, target, passes=None, groups=1, buffers=None, push_constants=b"") -> int:
    """Summed over the waves. The arguments are those of `wavec.simulate`, and so are the errors."""
    job = Job(parse_environment(None), passes, named_target(target))
    program = build_program(spirv, job, {}, None)
    inputs = build_inputs(program, group_counts(groups), buffers or {}, push_constants, {})
    outcome = machine.run(program, inputs, Options(count_transactions=False, count_cycles=True))
    final_buffers(outcome, {})
    return outcome.cycles
