"""`wavec.optimize`, with the cached analyses checked after each pass."""

from wavec.driver.job import Job
from wavec.targets.environment import parse_environment
from wavec.targets.lookup import named_target


def optimize_checked(spirv, env, passes, target=None):
    return Job(parse_environment(env), passes, named_target(target), check_analyses=True).run(spirv).spirv
