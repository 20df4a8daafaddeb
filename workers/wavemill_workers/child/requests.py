"""The requests that only a worker's own child answers, beside those of wavec."""

from dataclasses import dataclass, field

from wavec import Diagnostic
from wavec.serve.interface import Compile, Compiled, Phases

REST_PHASE = "other"
"""The time of a native toolchain that no report of its own lists, rounding included."""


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
class Tool:
    """A native toolchain that is unpacked in `folder`. The worker empties `scratch`, even if the child is killed."""

    id: str
    folder: str
    words: list[str]
    takes_source: bool
    scratch: str


@dataclass(kw_only=True)
class RunTool(Compile):
    """The reply is `ToolReply`."""

    tool: Tool


@dataclass(kw_only=True)
class TimeTool(RunTool):
    """The reply has only times and memory, and the tool alone judges the module."""

    launcher: list[str] = field(default_factory=list)
    """Words to put before the program's own. The reply then has no passes."""
    count_heap: bool = False
    """This spoils its time and its resident size."""


@dataclass(kw_only=True)
class ToolReply(Compiled):
    memory: dict[str, int]
    """By metric."""
    foreign_output: bool = False


@dataclass
class FindOutsideFiles:
    """The reply is `OutsideFiles`."""

    tool: Tool


@dataclass
class OutsideFiles:
    digest: str
    description: str
    """What the toolchain does, to follow its name in a message."""
