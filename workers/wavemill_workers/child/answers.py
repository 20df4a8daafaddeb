"""In the compile child: call the compiler, and put what it gives or raises into a reply."""

import gc
from collections.abc import Callable
from functools import partial
from typing import Any

import wavec
from wavec.targets.built_in import built_in_target
from wavec.targets.definitions import target_from_table
from wavec.targets.target import Target
from wavec.text.loading import assemble_module
from wavemill_workers.child.protocol import MACHINE_FAULT, Role
from wavemill_workers.child.replies import failure_reply, reply_for

_MAX_DIAGNOSTICS = 20


def answer(
    role: Role, request: dict[str, Any], data: bytes, enter_phase: Callable[[str], None]
) -> tuple[dict[str, Any], bytes]:
    try:
        return _compile(role, request, data, enter_phase)
    except wavec.InvalidModuleError as error:
        diagnostics = error.diagnostics[:_MAX_DIAGNOSTICS]
        return failure_reply("invalid", "\n".join(map(str, diagnostics)), diagnostics), b""
    except wavec.AssemblyError as error:
        diagnostic = wavec.Diagnostic(code="assembly", message=error.message, source_line=error.line)
        return failure_reply("invalid", str(error), [diagnostic]), b""
    except MemoryError:
        pass  # Answered below, once the traceback has let go of the compile's memory.
    except wavec.UsageError as error:
        return failure_reply("rejected", str(error), []), b""
    except Exception as error:
        if fault := next((cause for cause in (error, error.__cause__) if isinstance(cause, OSError)), None):
            return failure_reply(MACHINE_FAULT, str(fault), []), b""
        if not isinstance(error.__cause__, MemoryError):
            reply = failure_reply("internal", f"a fault in the compiler: {type(error).__name__}: {error}", [])
            return {**reply, "deliberate": isinstance(error, wavec.Error)}, b""
    gc.collect()
    return failure_reply("out_of_memory", "the compiler ran out of memory", []), b""


def _compile(
    role: Role, request: dict[str, Any], data: bytes, enter_phase: Callable[[str], None]
) -> tuple[dict[str, Any], bytes]:
    if request.get("task") == "front_end":
        from wavemill.inputs.sources.front_end import PHASE
        from wavemill_workers.child.front_ends.glslang import run_front_end

        enter_phase(PHASE)
        return run_front_end(request, data)
    if request["format"] == "spvasm":
        enter_phase("assemble")
        data = assemble_module(data, request["env"])
    if request.get("task") == "specialize":
        from wavemill.inputs.sources.front_end import SPECIALIZE_PHASE
        from wavemill_workers.child.specialize import specialize

        enter_phase(SPECIALIZE_PHASE)
        return specialize(request, data)
    if request.get("spirv_opt"):
        from wavemill_workers.child.compilers.spirv_opt import optimize_with_tool

        return optimize_with_tool(role, request, data, _target(request), enter_phase)
    options = {"env": request["env"], "passes": request["passes"], "target": _target(request)}
    compile_it = partial(wavec.compile, data, on_phase=enter_phase, **options)
    if role == "profile":
        compile_it()  # Tables that the compiler fills on first use are not this module's cost.
        phases = compile_it(profile_memory=True).phases
        names, peaks = [phase.name for phase in phases], [phase.peak_bytes for phase in phases]
        return {"phases": {"name": names, "peak_bytes": peaks}}, b""
    result = compile_it(verify=role == "verify", lint=request.get("lint", False), remarks=request.get("remarks", False))
    return reply_for(result), result.spirv


def _target(request: dict[str, Any]) -> Target | None:
    """A name is never taken for a path: it has come from across the network."""
    if definition := request.get("target_definition"):
        return target_from_table(definition)
    return None if request["target"] is None else built_in_target(request["target"])
