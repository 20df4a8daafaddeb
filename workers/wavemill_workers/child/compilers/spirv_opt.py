"""In the compile child: optimise with a spirv-opt executable, then measure and verify its output with wavec."""

import errno
import re
import resource
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import wavec
from wavec.serve.compiler import assess, compile_binary, is_newer, payload_of
from wavec.serve.interface import MACHINE_FAULT, Compiled, EnterPhase, FailedError, Phases, parse_environment
from wavemill.model.system_files import NO_OUTSIDE_FILES
from wavemill_workers.child.compilers.outside_files import find_outside_files
from wavemill_workers.child.requests import REST_PHASE, FindOutsideFiles, OutsideFiles, RunTool, TimeTool

_TOOL = "spirv-opt"
_FLAGS_IT_LACKS = {"--uniform-buffer-standard-layout", "--allow-localsizeid"}
_REPORT_LINE = re.compile(r"^ *(\S+) +(\d+\.\d+)(?: +\S+){5} *$", re.MULTILINE)
_EMPTY_MODULE = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n"
_LOADER_FAILED = 127

_self_contained: set[str] = set()


def optimize_with_tool(request: RunTool, data: bytes, enter_phase: EnterPhase) -> tuple[Compiled, bytes]:
    payload = payload_of(request, data, enter_phase)
    source = payload.spirv
    if not isinstance(request, TimeTool):
        enter_phase("validate")
        if is_newer(request, source):  # Nothing that the tool made of it could be checked.
            return compile_binary(request, payload, enter_phase)
    enter_phase(_TOOL)
    launcher = request.launcher if isinstance(request, TimeTool) else []
    started = _children_seconds()
    with _starting_the_tool():
        done = _run(request, source, launcher=launcher) if launcher else _run(request, source, "--time-report")
    seconds = _children_seconds() - started
    log = done.stderr.decode(errors="replace")
    if done.returncode:
        raise _refusal(request, done.returncode, _REPORT_LINE.sub("", log))
    passes = _REPORT_LINE.findall(log)
    spent = [float(figure) for _, figure in passes]
    phases = Phases(name=[*(name for name, _ in passes), REST_PHASE], seconds=[*spent, max(0, seconds - sum(spent))])
    if isinstance(request, TimeTool):
        return Compiled(seconds=seconds, phases=phases), b""

    def rerun(module: bytes) -> bytes:
        again = _run(request, module, "--skip-validation")
        again.check_returncode()
        return again.stdout

    result, modules = assess(request, payload, done.stdout, _TOOL, rerun, enter_phase)
    return replace(result, seconds=seconds, phases=phases), modules


def outside_files_of(request: FindOutsideFiles, enter_phase: EnterPhase) -> OutsideFiles:
    """They may change at any moment, so a tool that has any is traced each time."""
    folder = request.folder
    if folder in _self_contained:
        return OutsideFiles(NO_OUTSIDE_FILES, "")
    enter_phase(_TOOL)
    with _starting_the_tool():
        found = find_outside_files(folder, *_command(folder, "--time-report", *request.flags), _empty_module())
    if found.digest == NO_OUTSIDE_FILES:
        _self_contained.add(folder)
    return found


@contextmanager
def _starting_the_tool() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kind = "toolchain" if error.errno == errno.ENOEXEC else MACHINE_FAULT
        raise FailedError(kind, f"cannot run {_TOOL}: {error.strerror}") from error


def _run(
    request: RunTool, source: bytes, *more_flags: str, launcher: Sequence[str] = ()
) -> subprocess.CompletedProcess[bytes]:
    """It inherits the child's limits and core, and dies with the child's process group."""
    environment = parse_environment(request.env)
    layout = ["--skip-validation"] if environment.flags & _FLAGS_IT_LACKS else sorted(environment.flags)
    # With no environment named, its own default serves: an older build does not know the newest Vulkan.
    target_env = [f"--target-env={environment.name}"] if request.env else []
    command, variables = _command(request.folder, *target_env, *layout, *more_flags, *request.flags)
    return subprocess.run([*launcher, *command], input=source, capture_output=True, env=variables)


def _command(folder: str, *flags: str) -> tuple[list[str], dict[str, str]]:
    return [f"{folder}/bin/{_TOOL}", *flags, "-", "-o", "-"], {"LD_LIBRARY_PATH": f"{folder}/lib"}


def _empty_module() -> bytes:
    return wavec.assemble(_EMPTY_MODULE, env="spv1.0")


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _refusal(request: RunTool, status: int, log: str) -> FailedError:
    cause = " ".join(line.strip() for line in log.splitlines() if line.strip() and "PASS name" not in line)
    if status < 0:
        return FailedError("crashed", f"{_TOOL} was killed by signal {-status} ({signal.strsignal(-status)})")
    if status == _LOADER_FAILED or re.search("version `GLIBC.*not found", log):
        return FailedError(MACHINE_FAULT, f"{_TOOL} does not load on this machine: {cause}")
    if _run(request, _empty_module(), "--skip-validation").returncode:
        return FailedError("toolchain", f"{_TOOL} fails even on an empty module: {cause}")
    if isinstance(request, TimeTool):
        return FailedError("invalid", f"{_TOOL} refused it: {cause}")
    return FailedError("internal", f"{_TOOL} refused a valid module: {cause}")
