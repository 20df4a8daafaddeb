"""Check compile options before any work is queued, and give each one spelling so that equal jobs share a result."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from wavec import UsageError
from wavec.serve.interface import TARGETS, built_in_target, parse_environment, target_from_table, target_table
from wavec.serve.pipeline import plan
from wavemill.model.errors import NotFoundError, RequestError, TooLargeError
from wavemill.model.limits import MAX_PASSES, MAX_TARGETS
from wavemill.model.runs import Run, TargetDefinition
from wavemill.model.text import check_label

_BARE_VULKAN = re.compile(r"(?<!\S)vulkan(?!\S)")  # As glslc reads it.


def canonical_env(env: str | None) -> str | None:
    """None stays None: the default is for the worker's compiler to choose."""
    if env is None:
        return None
    check_label("environment", env)
    return _parse_env(env)


def canonical_source_env(env: str | None) -> str | None:
    """Layout flags alone stay so, which leaves the version to the front end."""
    canonical = canonical_env(env)
    return canonical if not canonical or names_version(env) else canonical.partition(" ")[2] or None


def names_version(env: str | None) -> bool:
    return any(not word.startswith("-") for word in (env or "").split())


@lru_cache(maxsize=256)
def _parse_env(env: str) -> str:
    with _as_request_error():
        return parse_environment(_BARE_VULKAN.sub("vulkan1.0", env)).canonical


def canonical_targets(targets: Sequence[str | TargetDefinition]) -> dict[str, TargetDefinition | None]:
    """By name, each with its whole definition unless it is built in. No name is ever opened as a file."""
    if len(targets) > MAX_TARGETS:
        raise TooLargeError(f"{len(targets)} targets are more than the limit of {MAX_TARGETS}")
    found: dict[str, TargetDefinition | None] = {}
    for given in targets:
        if isinstance(given, str):
            check_label("target", given)
            if given.lower().endswith(".toml"):
                raise RequestError(f"the target {given!r} is a file; send its keys and values as an object instead")
        with _as_request_error():
            target = built_in_target(given) if isinstance(given, str) else target_from_table(given)
        definition = None if target.name in TARGETS else target_table(target)
        if found.setdefault(target.name, definition) != definition:
            raise RequestError(f"two different targets are named {target.name!r}")
    return found


def target_of_run(run: Run, spelling: str) -> str:
    if (name := spelling.strip().lower()) not in run.targets:
        targets = f"its targets are {', '.join(run.targets)}" if run.targets else "its output is portable"
        raise NotFoundError(f"run {run.id} has no target {spelling[:80]!r}; {targets}")
    return name


def check_pass_list(passes: Sequence[str] | None) -> None:
    if passes is None:
        return
    check_pass_names(passes)
    with _as_request_error():
        plan(passes)


def check_pass_names(passes: Sequence[str]) -> None:
    if len(passes) > MAX_PASSES:
        raise TooLargeError(f"{len(passes)} passes are more than the limit of {MAX_PASSES}")
    for name in passes:
        check_label("pass name", name)


@contextmanager
def _as_request_error() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise RequestError(str(error)) from error
