"""A request to compile a batch."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from wavemill.model.compile_options import CompileOptions
from wavemill.model.limits import MAX_TEXT_LENGTH
from wavemill.model.runs import DEFAULT_COMMIT, DEFAULT_PROJECT, TargetDefinition

Language = Literal["glsl", "hlsl", "slang", "spv", "spvasm"]
FrontEndName = Literal["glslang", "slang", "dxc"]
Value = bool | int | float | str
"""Of a define or a specialization constant. A define that is true is 1, and one that is false is left undefined."""
Permutation = dict[str, Value]


class Strict:
    """A misspelt field in a request is an error, not a silently different run."""

    __pydantic_config__ = {"extra": "forbid", "str_max_length": MAX_TEXT_LENGTH}  # noqa: RUF012
    __slots__ = ()

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, handler: Callable[[type], Any]) -> Any:
        return fail_fast(handler(source))


def fail_fast(schema: Any) -> Any:
    """Each list and dict stops at its first fault, since a fault takes hundreds of times the room of its text."""
    pending = [schema]
    for node in pending:
        if isinstance(node, dict) and node.get("type") in ("list", "dict"):
            node["fail_fast"] = True
        pending += node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return schema


@dataclass(frozen=True, kw_only=True, slots=True)
class ModuleRef(Strict):
    """An uploaded module. A name that ends in `.spvasm` marks assembly text; `env` overrides the run's.

    `buffers` has the digests of uploaded files by `SET.BINDING`, with a list for an array of descriptors, and
    `push_constants` is the digest of another. Verification also runs the module on those.
    """

    name: str
    digest: str
    env: str | None = None
    pipeline_constants: dict[str, Value] | None = field(default=None, repr=False)
    buffers: dict[str, str | list[str]] | None = field(default=None, repr=False)
    push_constants: str | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True, slots=True)
class PipelineRef(Strict):
    """A captured pipeline. `digest` is of its uploaded description, and `modules` names the modules of its stages."""

    name: str
    digest: str
    modules: list[str]


@dataclass(frozen=True, kw_only=True)
class SourceRef(Strict):
    """An uploaded GLSL, HLSL or Slang file, or a module with `constants` to fix. Each of its permutations is a job.

    `includes` gives digests by path, and is all that an `#include` can reach. Those paths, `path` (by default the
    name) and `include_folders` are only compared with each other. No file is ever opened by them.
    `passes` overrides the run's, and `output` is the name of the optimised module. In a `variant`, an axis
    with one value adds nothing to the job's name. `stage` comes before `#pragma shader_stage` and the name,
    and `default_stage` after them. `buffers` and `push_constants` are as for a module.
    """

    name: str
    digest: str
    env: str | None = None
    path: str | None = None
    language: Language | None = None
    stage: str | None = None
    entry_point: str | None = None
    includes: dict[str, str] = field(default_factory=dict)
    include_folders: list[str] = field(default_factory=list)
    defines: dict[str, Value] = field(default_factory=dict)
    matrix: dict[str, list[Value]] = field(default_factory=dict)
    constants: dict[str, list[Value]] = field(default_factory=dict)
    exclude: list[dict[str, Value | list[Value]]] = field(default_factory=list)
    # Digests of requests are stored, so newer fields are kept out of the text that is hashed.
    pipeline_constants: dict[str, Value] | None = field(default=None, repr=False)
    front_end: FrontEndName | None = field(default=None, repr=False)
    front_end_flags: list[str] | None = field(default=None, repr=False)
    debug_info: bool = field(default=False, repr=False)
    warnings_as_errors: bool = field(default=False, repr=False)
    variant: str | None = field(default=None, repr=False)
    passes: list[str] | None = field(default=None, repr=False)
    output: str | None = field(default=None, repr=False)
    default_stage: str | None = field(default=None, repr=False)
    buffers: dict[str, str | list[str]] | None = field(default=None, repr=False)
    push_constants: str | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class SkippedFiles(Strict):
    """Files that were not compiled for one reason. `failed` ones are failed jobs too; the others are no jobs."""

    reason: str
    count: int
    example: str
    failed: bool = False


@dataclass(frozen=True, kw_only=True)
class RejectedFile(Strict):
    """A file that the client could not send. It becomes a failed job, so that the run does not look complete."""

    name: str
    reason: str


@dataclass(frozen=True, kw_only=True, slots=True)
class TunedJob(Strict):
    """Passes that take the place of `-O` for the job of this name and target, if the run has one."""

    name: str
    passes: list[str]
    target: str | None = None


@dataclass(frozen=True, kw_only=True)
class RunRequest(CompileOptions, Strict):
    """A batch to compile. `passes` is null for `-O`, and empty for no pass. With no target, output is portable.

    A target is a built-in name or a definition, never a path. Each module is compiled for each target.
    `ancestors` are the commits that may give its baseline, nearest first; with `baseline_branches`, only their runs on
    those branches may. `edits` is any text that stands for uncommitted edits. `toolchain` is a registered one's id.
    `gpus` says whose figures to record, and `listings` keeps their drivers' machine code too.
    """

    modules: list[ModuleRef]
    rejected: list[RejectedFile] = field(default_factory=list)
    project: str = DEFAULT_PROJECT
    commit: str = DEFAULT_COMMIT
    branch: str | None = None
    ancestors: list[str] = field(default_factory=list)
    targets: list[str | TargetDefinition] = field(default_factory=list)
    sources: list[SourceRef] = field(default_factory=list)
    gpus: list[str] = field(default_factory=list)
    listings: bool = False
    pipelines: list[PipelineRef] = field(default_factory=list)
    tuning: list[TunedJob] = field(default_factory=list)
    # These decide no job, so they do not make a repeated request another one.
    baseline_branches: list[str] = field(default_factory=list)
    edits: str | None = None
    skipped: list[SkippedFiles] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
