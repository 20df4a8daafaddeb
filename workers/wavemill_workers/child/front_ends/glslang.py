"""In the compile child: compile GLSL or HLSL with glslang or glslc, which inherits the child's limits."""

import errno
import os
import re
import resource
import signal
from pathlib import Path

import wavec
from wavec.serve.interface import MACHINE_FAULT, EnterPhase, FailedError, Phases, known_format, parse_environment
from wavemill.inputs.sources.front_end import PHASE
from wavemill.inputs.sources.kinds import NO_STAGE, stated_stage
from wavemill.model.errors import RequestError
from wavemill_workers.child.front_ends.process import MAX_OUTPUT_MIB, Ended, run_program
from wavemill_workers.child.front_ends.staging import RENAMED_INCLUDE, Staged, without_includes
from wavemill_workers.child.requests import RunFrontEnd

_SOUND_SHADER = "#version 450\nvoid main() {}\n"
_NO_ENTRY_POINT = "Entry point not found"  # Only a warning, after which the tools write an empty shader.
_BAD_DIRECTIVE = "#include takes a path in quotes or angle brackets, written out on a line of its own"

_GLSLANG_ERROR = re.compile(r"ERROR: (?:(?P<file>.+?):(?:(?P<line>\d+):)? )?(?P<message>.*)")
_GLSLC_ERROR = re.compile(r"(?:(?P<file>.+?):(?:(?P<line>\d+):)? )?error: (?P<message>.*)")
_OUT_OF_MEMORY = re.compile(
    r"^(?:terminate called.*bad_alloc|.*shared libraries.*(?:map segment|memory))", re.MULTILINE
)
# The front end is given only files that are there, and no source can spell `include` in a message.
_CANNOT_OPEN = re.compile(
    r"^glslc: error: cannot open.*|Could not process include directive|Cannot find or open include file", re.MULTILINE
)
_NOISE = re.compile(r"compilation terminated|compilation errors|No code generated|Missing entry point|^'' :\s*$")


def run_front_end(request: RunFrontEnd, payload: bytes, enter_phase: EnterPhase) -> tuple[Phases, bytes]:
    enter_phase(PHASE)
    started = _cpu_seconds()
    blobs, position = {}, 0
    for digest, size in request.sizes.items():
        blobs[digest] = payload[position : position + size]
        position += size
    folder, root = Path(request.folder), request.path
    try:
        staged = Staged(folder, root, request.include_folders, request.files, blobs)
    except OSError as error:
        raise FailedError(MACHINE_FAULT, f"cannot write in {folder.parent}: {error.strerror}") from error
    try:
        if message := known_format(blobs[request.files[root]]):
            raise FailedError("invalid", message, [wavec.Diagnostic(code="binary.magic", message=message)])
        if "\0" in staged.root_text:
            raise RequestError("it is not text: it holds a NUL, as UTF-16 without a byte order mark does")
        if not (stage := request.stage or stated_stage(root, staged.root_text)):
            raise RequestError(NO_STAGE)
    except RequestError as error:
        raise FailedError("invalid", str(error)) from error

    arguments = (_glslc_arguments if request.is_glslc else _glslang_arguments)(request, stage)
    if staged.has_includes and request.language == "glsl" and not request.is_glslc:
        arguments.append("-P#extension GL_GOOGLE_include_directive : enable")
    defines = [f"-D{without_includes(f'{name}={value}')}" for name, value in request.defines.items()]
    try:
        ended = run_program([request.program, *arguments, *defines], staged.main, folder, request.seconds)
    except OSError as error:
        if error.errno != errno.E2BIG:
            raise
        raise FailedError("rejected", "its defines are too long for the front end's command line") from error
    if ended.status or _NO_ENTRY_POINT in ended.log or not ended.output:
        refusal = _refusal(request, ended, staged)
        if refusal.failure.kind in ("crashed", "toolchain") and not _works_at_all(folder, request):
            raise FailedError(MACHINE_FAULT, refusal.failure.message)
        raise refusal
    return Phases(name=[PHASE], seconds=[round(_cpu_seconds() - started, 6)]), ended.output


def _works_at_all(folder: Path, request: RunFrontEnd) -> bool:
    """A failure that names no fault in the source is the source's only if another source compiles."""
    (folder / "sound.comp").write_text(_SOUND_SHADER)
    command = [request.program, "-c" if request.is_glslc else "-V"]
    ended = run_program(command, "sound.comp", folder, request.seconds)
    return not ended.status and bool(ended.output)


def _cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def _versions(env: str | None) -> tuple[str, str]:
    """Of Vulkan and of SPIR-V. Vulkan 1.4 compiles as 1.3 does, which older front ends know too."""
    environment = parse_environment(env)
    spirv = environment.spirv_version >> 8 & 0xFF
    vulkan = environment.vulkan_version >> 8 & 0xFF if environment.vulkan_version else (0, 0, 0, 1, 1, 2, 3)[spirv]
    return f"vulkan1.{min(vulkan, 3)}", f"1.{spirv}"


def _glslang_arguments(request: RunFrontEnd, stage: str) -> list[str]:
    vulkan, spirv = _versions(request.env)
    arguments = ["-V", "--quiet", "--target-env", vulkan, "--target-env", f"spirv{spirv}", "-S", stage]
    if request.language == "hlsl":
        return [*arguments, "-D", "-e", request.entry_point or "main"]
    return arguments


def _glslc_arguments(request: RunFrontEnd, stage: str) -> list[str]:
    vulkan, spirv = _versions(request.env)
    arguments = ["-c", f"--target-env={vulkan}", f"--target-spv=spv{spirv}", f"-fshader-stage={stage}"]
    if request.language == "hlsl":
        return [*arguments, "-x", "hlsl", f"-fentry-point={request.entry_point or 'main'}"]
    return [*arguments, "-x", "glsl"]


def _refusal(request: RunFrontEnd, ended: Ended, staged: Staged) -> FailedError:
    name, status, log = os.path.basename(request.program), ended.status, ended.log
    if status and _OUT_OF_MEMORY.search(log):
        return FailedError("out_of_memory", f"{name} ran out of memory")
    if ended.is_too_large:
        return FailedError("invalid", f"the output of {name} is past the limit of {MAX_OUTPUT_MIB} MiB")
    if fault := _CANNOT_OPEN.search(log):
        return FailedError(MACHINE_FAULT, f"{name} cannot open its files: {fault[0]}")
    if status < 0:
        return FailedError("crashed", f"{name} was killed by signal {-status} ({signal.strsignal(-status)})")
    diagnostics = _diagnostics(_GLSLC_ERROR if request.is_glslc else _GLSLANG_ERROR, log, staged)
    if diagnostics and not request.is_glslc:  # It stops reading at the first error, and then misses the rest.
        place = diagnostics[0].source_file, diagnostics[0].source_line
        diagnostics = [fault for fault in diagnostics if (fault.source_file, fault.source_line) == place]
    if not diagnostics and re.search(f"{_NO_ENTRY_POINT}|Missing entry point", log):
        entry_point = request.entry_point if request.language == "hlsl" else None
        message = f"there is no entry point {entry_point or 'main'}"
        if request.language == "hlsl":
            message += "; name it with -fentry-point or in wavemill.toml"
        diagnostics = [wavec.Diagnostic(code=PHASE, message=message, source_file=request.path)]
    if not diagnostics:
        return FailedError("toolchain", f"{name} failed with status {status}: {staged.with_real_names(log[:500])}")
    return FailedError.invalid(diagnostics, _line)


def _line(fault: wavec.Diagnostic) -> str:
    place = f"{fault.source_file}:{fault.source_line}" if fault.source_line else fault.source_file
    return f"{place}: {fault.message}" if place else fault.message


def _diagnostics(pattern: re.Pattern[str], log: str, staged: Staged) -> list[wavec.Diagnostic]:
    found = []
    for line in log.splitlines():
        match = pattern.match(staged.with_real_names(line[:2000]))
        if match and not _NOISE.search(line) and _NO_ENTRY_POINT not in line:
            message = " ".join(match["message"].removeprefix("'#error' : ").removeprefix("'' : ").split())
            if "invalid directive" in message and RENAMED_INCLUDE in message:
                message = _BAD_DIRECTIVE
            if message.startswith("#version:") and "#version" not in staged.root_text:
                message = "it has no #version line"
            number = int(match["line"]) if match["line"] else None
            message = message.replace(RENAMED_INCLUDE, "include")
            found.append(wavec.Diagnostic(code=PHASE, message=message, source_file=match["file"], source_line=number))
    return found
