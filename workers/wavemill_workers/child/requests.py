"""The requests that only a worker's own child answers, beside those of wavec."""

from dataclasses import dataclass

from wavec.serve.interface import Compile

REST_PHASE = "other"
"""The time of a spirv-opt process that its report does not list, rounding included."""


@dataclass(kw_only=True)
class RunFrontEnd:
    """The payload is the files, in the order of `sizes`, which go by digest. The reply is `Phases`."""

    program: str
    is_glslc: bool
    folder: str
    seconds: float
    path: str
    files: dict[str, str]
    """Digests by path."""
    sizes: dict[str, int]
    include_folders: list[str]
    defines: dict[str, str]
    env: str | None
    language: str
    stage: str | None
    entry_point: str | None


@dataclass(kw_only=True)
class RunTool(Compile):
    """Optimise with the spirv-opt in `folder`."""

    folder: str
    flags: list[str]


class TimeTool(RunTool):
    """The reply has only times, and the tool alone judges the module."""


@dataclass
class FindOutsideFiles:
    """Trace the spirv-opt in `folder`. The reply is `OutsideFiles`."""

    folder: str
    flags: list[str]


@dataclass
class OutsideFiles:
    digest: str
    description: str
    """What the toolchain does, to follow its name in a message."""
