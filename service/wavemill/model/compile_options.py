"""How to compile, in the one form that a batch, a request, a run and a piece of work all have."""

import json
from dataclasses import dataclass, field, fields
from typing import Any

PIPELINE = "O"
"""Among passes, it stands for those of `-O`."""


@dataclass(frozen=True, kw_only=True)
class CompileOptions:
    toolchain: str | None = None
    """The id of a registered one. None is the worker's own wavec."""
    env: str | None = None
    passes: list[str] | None = field(default=None, hash=False)
    """None is `-O`."""
    verify: bool = True
    profile_memory: bool = False
    remarks: bool = False
    trial: bool = False
    """A step of `wavemill tune`. No list, chart or gate has it. It is not linted, and is simulated on its buffers."""


OPTION_NAMES = tuple(option.name for option in fields(CompileOptions))


def options_of(holder: object, **changes: Any) -> CompileOptions:
    """Those of a request, a run or a row, without its other fields."""
    return CompileOptions(**{name: getattr(holder, name) for name in OPTION_NAMES if name not in changes}, **changes)


def job_options(run: object, env: str | None, passes: str | None) -> CompileOptions:
    """A job has its own environment, and may have its own `passes`, as JSON."""
    return options_of(run, env=env) if passes is None else options_of(run, env=env, passes=json.loads(passes))


def has_pipeline(passes: list[str] | None) -> bool:
    return passes is None or any(name.strip().upper() == PIPELINE for name in passes)


def with_tuned_passes(passes: list[str] | None, tuned: list[str]) -> list[str] | None:
    """They take the place of `O`."""
    if tuned == [PIPELINE]:
        return passes
    return [
        each
        for name in ([PIPELINE] if passes is None else passes)
        for each in (tuned if has_pipeline([name]) else [name])
    ]


def pass_list(spelling: str | None) -> list[str] | None:
    return None if spelling is None else [name.strip() for name in spelling.split(",") if name.strip()]
