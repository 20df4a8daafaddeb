"""Check compile options before any work is queued, and give each one spelling so that equal jobs share a result."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from wavec import UsageError
from wavec.environment import parse_environment
from wavec.passes.pipeline import plan
from wavec.targets import find_target
from wavemill.errors import RequestError, TooLargeError
from wavemill.limits import MAX_PASSES
from wavemill.text import check_label


def canonical_env(env: str | None) -> str | None:
    """None stays None: the default is for the worker's compiler to choose."""
    if env is None:
        return None
    check_label("environment", env)
    return _parse_env(env)


@lru_cache(maxsize=256)
def _parse_env(env: str) -> str:
    with _as_request_error():
        return parse_environment(env).canonical


def canonical_targets(targets: Sequence[str]) -> list[str]:
    if len(targets) > 1:
        raise RequestError(f"a run takes one target, not {len(targets)}; make a run for each")
    for name in targets:
        check_label("target", name)
    with _as_request_error():
        return [find_target(name).name for name in targets]


def check_pass_list(passes: Sequence[str] | None) -> None:
    if passes is None:
        return
    if len(passes) > MAX_PASSES:
        raise TooLargeError(f"{len(passes)} passes are more than the limit of {MAX_PASSES}")
    for name in passes:
        check_label("pass name", name)
    with _as_request_error():
        plan(passes)


@contextmanager
def _as_request_error() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise RequestError(str(error)) from error
