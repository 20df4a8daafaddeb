"""The cycles that a compute shader takes on the wave simulator."""

from wavec.driver.job import Job
from wavec.driver.simulate import build_executable, build_inputs, group_counts
from wavec.driver.simulation_options import final_buffers
from wavec.targets.environment import parse_environment
from wavec.targets.lookup import named_target


def simulated_cycles(spirv, *, target, passes=None, groups=1, buffers=None, push_constants=b"") -> int:
    """Summed over the waves. The arguments are those of `wavec.simulate`, and so are the errors."""
    executable = build_executable(spirv, Job(parse_environment(None), passes, named_target(target)), {}, None, True)
    outcome = executable.run(build_inputs(executable, group_counts(groups), buffers or {}, push_constants, {}))
    final_buffers(outcome, {})
    return outcome.readings.cycles
