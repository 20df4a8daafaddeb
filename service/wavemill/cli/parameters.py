"""Options that several commands share."""

import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from wavemill.model.limits import JobLimits, Limits

_MAX_TIMEOUT_SECONDS = 86_400

DEFAULT_LIMITS = JobLimits()


def _check_timeout(seconds: float) -> float:
    if not 0 < seconds <= _MAX_TIMEOUT_SECONDS:
        raise BadParameter(f"it must be above 0 and at most {_MAX_TIMEOUT_SECONDS}")
    return seconds


Paths = Annotated[list[str], Argument(metavar="PATH", help="SPIR-V, GLSL, HLSL, Slang, archives, or folders of them.")]
RunId = Annotated[int, Argument(min=1, max=10**18 - 1, metavar="RUN", help="The id that `submit` printed.")]
Server = Annotated[
    str | None,
    Option("--server", envvar="WAVEMILL_SERVER", metavar="URL", help="The server. Without one, the embedded store."),
]
Project = Annotated[
    str | None,
    Option("--project", envvar="WAVEMILL_PROJECT", metavar="NAME", help="The project.", show_default="default"),
]
Commit = Annotated[
    str | None, Option("--commit", metavar="NAME", help="The commit.", show_default="git's HEAD, or else local")
]
Branch = Annotated[
    str | None, Option("--branch", metavar="NAME", help="The branch.", show_default="from CI variables or git")
]
BaseBranch = Annotated[
    str | None,
    Option(
        "--base-branch",
        envvar="WAVEMILL_BASE_BRANCH",
        metavar="NAME",
        help="The branch that this commit is to be merged into.",
        show_default="from CI variables, or else git's default branch",
    ),
]
Ancestors = Annotated[
    list[str] | None,
    Option(
        "--ancestor",
        metavar="COMMIT",
        help="A commit that may give the baseline. Repeat it, nearest first.",
        show_default="the merge base and its ancestors",
    ),
]
ToolchainFiles = Annotated[
    list[str] | None,
    Option("--toolchain-file", metavar="PATH", help="A file or folder that belongs to the command. Can be repeated."),
]
Toolchain = Annotated[
    str | None,
    Option(
        "--toolchain",
        metavar="T",
        help="The compiler: a wavec wheel, a command such as 'spirv-opt -O {in} -o {out}', "
        "a build of libvulkan_radeon.so or of a front end, "
        "or the id of a registered one.",
        show_default="builtin, the worker's own wavec",
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object, for scripts.")]

Quiet = Annotated[
    bool,
    Option("--quiet", "-q", help="Print only errors and warnings, and do nothing at all if nothing has changed."),
]
Depfile = Annotated[
    str | None, Option("--depfile", metavar="FILE", help="List the files that were read, for Ninja or Make.")
]
DepfileTarget = Annotated[
    str | None,
    Option("--depfile-target", metavar="FILE", help="What the depfile says they make.", show_default="the outputs"),
]
Embed = Annotated[
    str | None, Option("--embed", metavar="c", help="Also write the modules as a C source with its header.")
]
EmbedName = Annotated[
    str | None,
    Option("--embed-name", metavar="NAME", help="Of those two files, and their symbols.", show_default="shaders"),
]

Env = Annotated[
    str | None,
    Option(
        "--env",
        "--target-env",
        metavar="ENV",
        help="The environment to validate for, such as vulkan1.2 or spv1.5.",
        show_default="the newest Vulkan",
    ),
]
EnvFor = Annotated[
    list[str] | None,
    Option(
        "--env-for",
        metavar="PATTERN=ENV",
        help="Another environment for the modules whose name matches, such as 'rays/*=vulkan1.2'. Can be repeated.",
    ),
]
Targets = Annotated[
    list[str] | None,
    Option(
        "--target",
        metavar="T",
        help="The machine to compile, measure and verify for: a name such as gfx9, or a TOML file. "
        "Repeat it, or use commas, for several.",
        show_default="portable output, measured on gfx10-wave32",
    ),
]
Gpus = Annotated[
    list[str] | None,
    Option(
        "--gpu",
        metavar="NAME",
        help="Whose figures to record, such as navi31/wave32 or model:gfx9. It never changes the output. "
        "Repeat it, or use commas, for several.",
        show_default="navi21 where RADV is installed, or else model",
    ),
]
Listings = Annotated[bool, Option("--listings", help="Keep the drivers' NIR and machine code for `wavemill listing`.")]
Verify = Annotated[
    bool, Option("--verify/--no-verify", help="Run each shader before and after on the simulator, and compare.")
]
Passes = Annotated[
    str | None,
    Option("--passes", metavar="A,B", help="Run these passes instead of -O; '' runs none."),
]
Remarks = Annotated[bool, Option("--remarks", help="Record what each pass did, or why it declined.")]
ProfileMemory = Annotated[
    bool,
    Option("--profile-memory", help="Compile each module a second time, slowly, for exact allocation peaks."),
]

IncludeFolders = Annotated[
    list[str] | None, Option("-I", metavar="DIR", help="Search this folder for includes. Can be repeated.")
]
Defines = Annotated[
    list[str] | None, Option("-D", metavar="NAME[=VALUE]", help="Define a macro in every source. Can be repeated.")
]
Stage = Annotated[
    str | None,
    Option("-fshader-stage", "--shader-stage", metavar="STAGE", help="The stage of sources that do not tell theirs."),
]
EntryPoint = Annotated[
    str | None,
    Option(
        "-fentry-point", "--entry-point", metavar="NAME", help="The entry point in HLSL or Slang.", show_default="main"
    ),
]
Language = Annotated[
    str | None,
    Option("-x", metavar="LANGUAGE", help="glsl, hlsl or slang.", show_default="by the suffix, or else glsl"),
]
DebugInfo = Annotated[bool, Option("-g", help="Give sources' outputs debug information, as for RenderDoc.")]
WarningsAsErrors = Annotated[bool, Option("-Werror", help="Fail a source that the front end warns about.")]
Config = Annotated[
    str | None,
    Option(
        "--config",
        metavar="FILE",
        help="The sources' options and the gate's thresholds.",
        show_default="the nearest wavemill.toml",
    ),
]
Tuning = Annotated[
    str | None,
    Option(
        "--tuning",
        metavar="FILE",
        help="The choices of `wavemill tune`.",
        show_default="the nearest wavemill-tuning.toml",
    ),
]
NoTuning = Annotated[bool, Option("--no-tuning", help="Give -O also to the shaders that have been tuned.")]
MaxUnpacked = Annotated[
    int,
    Option(
        "--max-unpacked",
        envvar="WAVEMILL_MAX_UNPACKED_MIB",
        min=1,
        metavar="MIB",
        help="What one archive may expand to.",
    ),
]

RelaxBlockLayout = Annotated[bool, Option("--relax-block-layout", help="Allow relaxed block layout.")]
UniformBufferStandardLayout = Annotated[
    bool, Option("--uniform-buffer-standard-layout", help="Allow std430 in uniform buffers.")
]
ScalarBlockLayout = Annotated[bool, Option("--scalar-block-layout", help="Allow scalar block layout.")]
WorkgroupScalarBlockLayout = Annotated[
    bool,
    Option("--workgroup-scalar-block-layout", help="Allow scalar layout in shared memory."),
]
SkipBlockLayout = Annotated[bool, Option("--skip-block-layout", help="Do not check block layout.")]
AllowLocalSizeId = Annotated[bool, Option("--allow-localsizeid", help="Allow LocalSizeId before Vulkan 1.3.")]

Concurrency = Annotated[
    int | None,
    Option(
        "--concurrency",
        "-j",
        envvar="WAVEMILL_CONCURRENCY",
        min=1,
        max=1024,
        metavar="N",
        help="Compiles at once on this machine.",
        show_default="all cores",
    ),
]
Timeout = Annotated[
    float,
    Option(
        "--timeout",
        envvar="WAVEMILL_TIMEOUT",
        callback=_check_timeout,
        metavar="SECONDS",
        help="The time that one module may take to compile, verify and lint.",
    ),
]
MemoryLimit = Annotated[
    int,
    Option(
        "--memory-limit",
        envvar="WAVEMILL_MEMORY_LIMIT",
        min=64,
        max=1 << 24,
        metavar="MIB",
        help="The address space that one compile may take.",
    ),
]


def _batch_options(
    *,
    project: Project = None,
    commit: Commit = None,
    branch: Branch = None,
    base_branch: BaseBranch = None,
    ancestors: Ancestors = None,
    toolchain: Toolchain = None,
    toolchain_files: ToolchainFiles = None,
    as_json: Json = False,
    env: Env = None,
    env_for: EnvFor = None,
    targets: Targets = None,
    gpus: Gpus = None,
    listings: Listings = False,
    passes: Passes = None,
    verify: Verify = True,
    remarks: Remarks = False,
    profile_memory: ProfileMemory = False,
    include_folders: IncludeFolders = None,
    defines: Defines = None,
    stage: Stage = None,
    entry_point: EntryPoint = None,
    language: Language = None,
    debug_info: DebugInfo = False,
    warnings_as_errors: WarningsAsErrors = False,
    config: Config = None,
    tuning: Tuning = None,
    no_tuning: NoTuning = False,
    max_unpacked: MaxUnpacked = Limits.unpacked_mib,
    relax_block_layout: RelaxBlockLayout = False,
    uniform_buffer_standard_layout: UniformBufferStandardLayout = False,
    scalar_block_layout: ScalarBlockLayout = False,
    workgroup_scalar_block_layout: WorkgroupScalarBlockLayout = False,
    skip_block_layout: SkipBlockLayout = False,
    allow_localsizeid: AllowLocalSizeId = False,
    concurrency: Concurrency = None,
    timeout: Timeout = DEFAULT_LIMITS.seconds,
    memory_limit: MemoryLimit = DEFAULT_LIMITS.memory_mib,
) -> None:
    """Only its signature is used."""


LINEAGE = ("commit", "branch", "base_branch", "ancestors")
BATCH_DEFAULTS = dict(_batch_options.__kwdefaults__ or {})


def with_batch_options(command: Callable[..., None], without: Collection[str] = ()) -> Callable[..., None]:
    """Give a command the options of submitting a run, in place of its last parameter, which is `**options`."""
    *own, _ = inspect.signature(command).parameters.values()
    shared = [each for each in inspect.signature(_batch_options).parameters.values() if each.name not in without]
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    command.__annotations__ |= _batch_options.__annotations__
    return command


def job_limits(options: dict[str, Any]) -> JobLimits:
    return JobLimits(seconds=options["timeout"], memory_mib=options["memory_limit"])
