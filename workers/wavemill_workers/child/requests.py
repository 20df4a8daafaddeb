"""The requests that only a worker's own child answers, beside those of wavec."""

from dataclasses import dataclass, field

from wavec import Diagnostic
from wavec.serve.interface import Compile, Phases

REST_PHASE = "other"
"""The time of a spirv-opt process that its report does not list, rounding included."""


@dataclass(kw_only=True)
class RunFrontEnd:
    """The payload is the files, in the order of `sizes`, which go by digest. The reply is `FrontEndReply`."""

    front_end: str
    tool: str
    """The path of its library or program."""
    path: str
    files: dict[str, str]
    """Digests by path."""
    sizes: dict[str, int]
    language: str
    include_folders: list[str] = field(default_factory=list)
    defines: dict[str, str] = field(default_factory=dict)
    env: str | None = None
    stage: str | None = None
    default_stage: str | None = None
    entry_point: str | None = None
    flags: list[str] = field(default_factory=list)
    debug_info: bool = False
    warnings_as_errors: bool = False


@dataclass
class FrontEndReply:
    """The payload is the module, and then `line_bytes` of its `LineTable`."""

    phases: Phases
    warnings: list[Diagnostic]
    env: str
    line_bytes: int


@dataclass(kw_only=True)
class RunTool(Compile):
    """Optimise with the spirv-opt in `folder`."""

    folder: str
    flags: list[str]


@dataclass(kw_only=True)
class TimeTool(RunTool):
    """The reply has only times, and the tool alone judges the module."""

    launcher: list[str] = field(default_factory=list)
    """Words to put before the program's own, the first an absolute path. The reply then has no passes."""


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
