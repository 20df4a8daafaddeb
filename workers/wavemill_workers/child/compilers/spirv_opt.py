"""In the compile child: optimise with a spirv-opt executable, then measure and verify its output with wavec."""

import errno
import re
import resource
import signal
import struct
import subprocess
from array import array
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import wavec
from wavec.driver.compile import assess_output, lint_safely
from wavec.driver.job import Job
from wavec.spirv import op
from wavec.spirv.enums import Decoration
from wavec.spirv.opcode_traits import IS_TYPE
from wavec.targets.built_in import DEFAULT_TARGET
from wavec.targets.environment import parse_environment
from wavec.targets.target import Target
from wavemill.model.system_files import NO_OUTSIDE_FILES
from wavemill_workers.child.compilers.outside_files import OutsideFiles, find_outside_files
from wavemill_workers.child.protocol import LINT_PHASE, MACHINE_FAULT, REST_PHASE, Role
from wavemill_workers.child.replies import failure_reply, reply_for

_TOOL = "spirv-opt"
_FLAGS_IT_LACKS = {"--uniform-buffer-standard-layout", "--allow-localsizeid"}
_REPORT_LINE = re.compile(r"^ *(\S+) +(\d+\.\d+)(?: +\S+){5} *$", re.MULTILINE)
_EMPTY_MODULE = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n"
_LOADER_FAILED = 127
_MAGIC = 0x07230203
_FLOAT_ARITHMETIC = {op.FNegate, op.FAdd, op.FSub, op.FMul, op.FDiv, op.FRem, op.FMod, op.ExtInst}
_FLOAT_ARITHMETIC.update(range(op.VectorTimesScalar, op.Dot + 1))

_self_contained: set[str] = set()


def optimize_with_tool(
    role: Role, request: dict[str, Any], source: bytes, target: Target | None, enter_phase: Callable[[str], None]
) -> tuple[dict[str, Any], bytes]:
    """With `only_files` it says only which files the tool uses. With `only_time` the tool alone judges the module."""
    only_time, only_files = request.get("only_time"), request.get("only_files")
    enter_phase("validate")
    if not (only_time or only_files) and (faults := wavec.validate(source, env=request["env"])):
        raise wavec.InvalidModuleError(faults)
    enter_phase(_TOOL)
    try:
        used = {} if only_time else _outside_files(request)
        if only_files:
            return used, b""
        started = _children_seconds()
        done = _run(request, source, "--time-report")
    except OSError as error:
        kind = "toolchain" if error.errno == errno.ENOEXEC else MACHINE_FAULT
        return failure_reply(kind, f"cannot run {_TOOL}: {error.strerror}", []), b""
    reply, output = _assess(role, request, source, done, _children_seconds() - started, target, enter_phase)
    return reply | used, output


def _outside_files(request: dict[str, Any]) -> dict[str, str]:
    """They may change at any moment, so a tool that has any is traced for each job."""
    folder, flags = request["spirv_opt"]["folder"], request["spirv_opt"]["flags"]
    found = OutsideFiles(NO_OUTSIDE_FILES, "")
    if folder not in _self_contained:
        found = find_outside_files(folder, *_command(folder, "--time-report", *flags), _empty_module())
    if found.digest == NO_OUTSIDE_FILES:
        _self_contained.add(folder)
    return {"outside_files": found.digest, "outside_description": found.description}


def _assess(
    role: Role,
    request: dict[str, Any],
    source: bytes,
    done: subprocess.CompletedProcess[bytes],
    seconds: float,
    target: Target | None,
    enter_phase: Callable[[str], None],
) -> tuple[dict[str, Any], bytes]:
    log = done.stderr.decode(errors="replace")
    if done.returncode:
        return _refusal(request, done.returncode, _REPORT_LINE.sub("", log)), b""
    passes = _REPORT_LINE.findall(log)
    spent = [float(figure) for _, figure in passes]
    phases = {"name": [*(name for name, _ in passes), REST_PHASE], "seconds": [*spent, max(0, seconds - sum(spent))]}
    timings = {"seconds": seconds, "phases": phases, "peak_resident_bytes": None}
    if request.get("only_time"):
        return timings, b""

    @cache
    def exact_output() -> bytes:
        exact = _run(request, _all_precise(source), "--skip-validation")
        exact.check_returncode()
        return exact.stdout

    job = Job(parse_environment(request["env"]), [], target)
    try:
        result = assess_output(source, done.stdout, job, _TOOL, exact_output if role == "verify" else None, enter_phase)
    except wavec.InvalidModuleError as error:
        enter_phase(_TOOL)
        return failure_reply("internal", f"the output of {_TOOL} is invalid: {error.diagnostics[0]}", []), b""
    if request.get("lint"):
        enter_phase(LINT_PHASE)
        result = replace(result, lint=lint_safely(source, target or DEFAULT_TARGET, role == "verify"))
    return reply_for(result) | timings, done.stdout


def _run(request: dict[str, Any], source: bytes, *more_flags: str) -> subprocess.CompletedProcess[bytes]:
    """It inherits the child's limits and core, and dies with the child's process group."""
    folder, environment = request["spirv_opt"]["folder"], parse_environment(request["env"])
    layout = ["--skip-validation"] if environment.flags & _FLAGS_IT_LACKS else sorted(environment.flags)
    # With no environment named, its own default serves: an older build does not know the newest Vulkan.
    target_env = [f"--target-env={environment.name}"] * bool(request["env"])
    command, variables = _command(folder, *target_env, *layout, *more_flags, *request["spirv_opt"]["flags"])
    return subprocess.run(command, input=source, capture_output=True, env=variables)


def _command(folder: str, *flags: str) -> tuple[list[str], dict[str, str]]:
    return [f"{folder}/bin/{_TOOL}", *flags, "-", "-o", "-"], {"LD_LIBRARY_PATH": f"{folder}/lib"}


def _empty_module() -> bytes:
    return wavec.assemble(_EMPTY_MODULE, env="spv1.0")


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _refusal(request: dict[str, Any], status: int, log: str) -> dict[str, Any]:
    cause = " ".join(line.strip() for line in log.splitlines() if line.strip() and "PASS name" not in line)
    if status < 0:
        return failure_reply("crashed", f"{_TOOL} was killed by signal {-status} ({signal.strsignal(-status)})", [])
    if status == _LOADER_FAILED or re.search("version `GLIBC.*not found", log):
        return failure_reply(MACHINE_FAULT, f"{_TOOL} does not load on this machine: {cause}", [])
    if _run(request, _empty_module(), "--skip-validation").returncode:
        return failure_reply("toolchain", f"{_TOOL} fails even on an empty module: {cause}", [])
    if request.get("only_time"):
        return failure_reply("invalid", f"{_TOOL} refused it: {cause}", [])
    return failure_reply("internal", f"{_TOOL} refused a valid module: {cause}", [])


def _all_precise(source: bytes) -> bytes:
    """The module with NoContraction on all float arithmetic, which turns the tool's inexact rules off."""
    words = array("I", source)
    if words[0] != _MAGIC:
        words.byteswap()
    decorations = bytearray()
    first_type, place = 0, 5
    while place < len(words):
        opcode = words[place] & 0xFFFF
        if not first_type and IS_TYPE[opcode]:
            first_type = place
        if opcode in _FLOAT_ARITHMETIC:
            decorations += struct.pack("=3I", 3 << 16 | op.Decorate, words[place + 2], Decoration.NoContraction)
        place += words[place] >> 16
    return words[:first_type].tobytes() + decorations + words[first_type:].tobytes()
