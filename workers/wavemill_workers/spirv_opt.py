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
from wavemill_workers.protocol import LINT_PHASE, MACHINE_FAULT, REST_PHASE, Role
from wavemill_workers.replies import failure_reply, reply_for

_TOOL = "spirv-opt"
_FLAGS_IT_LACKS = {"--uniform-buffer-standard-layout", "--allow-localsizeid"}
_REPORT_LINE = re.compile(r"^ *(\S+) +(\d+\.\d+)(?: +\S+){5} *$", re.MULTILINE)
_EMPTY_MODULE = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n"
_MAGIC = 0x07230203
_FLOAT_ARITHMETIC = {op.FNegate, op.FAdd, op.FSub, op.FMul, op.FDiv, op.FRem, op.FMod, op.ExtInst}
_FLOAT_ARITHMETIC.update(range(op.VectorTimesScalar, op.Dot + 1))


def optimize_with_tool(
    role: Role, request: dict[str, Any], source: bytes, target: Target | None, enter_phase: Callable[[str], None]
) -> tuple[dict[str, Any], bytes]:
    only_time = request.get("only_time")
    enter_phase("validate")
    if not only_time and (faults := wavec.validate(source, env=request["env"])):
        raise wavec.InvalidModuleError(faults)
    enter_phase(_TOOL)
    started = _children_seconds()
    try:
        done = _run(request, source, "--time-report")
    except OSError as error:
        kind = "toolchain" if error.errno == errno.ENOEXEC else MACHINE_FAULT
        return failure_reply(kind, f"cannot run {_TOOL}: {error.strerror}", []), b""
    seconds = _children_seconds() - started
    log = done.stderr.decode(errors="replace")
    if done.returncode:
        return _refusal(request, done.returncode, _REPORT_LINE.sub("", log)), b""
    passes = _REPORT_LINE.findall(log)
    spent = [float(figure) for _, figure in passes]
    phases = {"name": [*(name for name, _ in passes), REST_PHASE], "seconds": [*spent, max(0, seconds - sum(spent))]}
    timings = {"seconds": seconds, "phases": phases, "peak_resident_bytes": None}
    if only_time:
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
    arguments = [*target_env, *layout, *more_flags, *request["spirv_opt"]["flags"], "-", "-o", "-"]
    return subprocess.run(
        [f"{folder}/bin/{_TOOL}", *arguments],
        input=source,
        capture_output=True,
        env={"LD_LIBRARY_PATH": f"{folder}/lib"},
    )


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _refusal(request: dict[str, Any], status: int, log: str) -> dict[str, Any]:
    cause = " ".join(line.strip() for line in log.splitlines() if line.strip() and "PASS name" not in line)
    if status < 0:
        return failure_reply("crashed", f"{_TOOL} was killed by signal {-status} ({signal.strsignal(-status)})", [])
    if _run(request, wavec.assemble(_EMPTY_MODULE, env="spv1.0"), "--skip-validation").returncode:
        return failure_reply("toolchain", f"{_TOOL} fails even on an empty module: {cause}", [])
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
