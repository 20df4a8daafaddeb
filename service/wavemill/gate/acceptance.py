"""Which regressions a reason covers."""

from fnmatch import fnmatchcase

from wavemill.model.comparisons import Regression, Slowdown
from wavemill.model.memory_metrics import MEMORY
from wavemill.model.policy import EXECUTED, TIME, RegressionFilter

# A ratio of times is an estimate, and one shader's a rough one. Peaks move a little with any change to the compiler.
_CORPUS_TIME_SLACK = 1.5
_SHADER_TIME_SLACK = 2.0
_COUNT_SLACK = 1.25
_PEAK_SLACK = 1.05

Identity = tuple[str | None, ...]


def identity(regression: Regression) -> Identity:
    """What stays the same when a regression is found again. Noise decides which scope shows a slow pass first."""
    place = regression.shader, regression.target, regression.entry_point, regression.gpu, regression.pipeline
    return regression.metric, regression.phase, regression.feature, *place


def identities(accepted: Regression) -> set[Identity]:
    """Of all that its acceptance may cover."""
    return {identity(accepted), *map(_identity_of_seen, accepted.also_seen)}


def _identity_of_seen(seen: Slowdown) -> Identity:
    return identity(Regression(metric=TIME, phase=seen.phase, shader=seen.shader, target=seen.target, change=""))


def picks(rule: RegressionFilter, regression: Regression) -> bool:
    """A rule for `time` is about speed, however that was measured."""
    metrics = (None, regression.metric, TIME if regression.metric == EXECUTED else None)
    if rule.metric not in metrics or rule.phase not in (None, regression.phase):
        return False
    name = regression.shader
    return rule.shader in (None, name) or (name is not None and fnmatchcase(name, rule.shader or ""))


def is_no_worse(found: Regression, accepted: Regression) -> bool:
    if found.base is None or found.head is None or accepted.base is None or accepted.head is None:
        return True
    if found.metric == TIME:
        slack = _SHADER_TIME_SLACK if found.shader else _CORPUS_TIME_SLACK
        wanted = identity(found), found.scope
        times = [(1.0, seen.ratio) for seen in accepted.also_seen if (_identity_of_seen(seen), seen.scope) == wanted]
        if identity(found) == identity(accepted):
            times.append((accepted.base, accepted.head))
        return any((found.head - found.base) * base <= (head - base) * found.base * slack for base, head in times)
    if found.metric == EXECUTED:
        return (found.head - found.base) * accepted.base <= (accepted.head - accepted.base) * found.base * _COUNT_SLACK
    if found.head < found.base:  # So higher is better.
        return found.head >= accepted.head
    return found.head <= accepted.head * (_PEAK_SLACK if found.metric in MEMORY else 1)
