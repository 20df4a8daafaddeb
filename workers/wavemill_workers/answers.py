"""In the compile child: call the compiler, and put what it gives or raises into a reply."""

import gc
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

import wavec
from wavec.inputs import assemble_module
from wavec.target_file import target_from_table
from wavec.targets import Target, built_in_target
from wavemill_workers.protocol import Role

_DIAGNOSTIC_FIELDS = ("code", "message", "vuid", "offset", "instruction", "source_file", "source_line")
_MAX_DIAGNOSTICS = 20


def answer(
    role: Role, request: dict[str, Any], data: bytes, enter_phase: Callable[[str], None]
) -> tuple[dict[str, Any], bytes]:
    try:
        return _compile(role, request, data, enter_phase)
    except wavec.InvalidModuleError as error:
        diagnostics = error.diagnostics[:_MAX_DIAGNOSTICS]
        return _failure("invalid", "\n".join(map(str, diagnostics)), diagnostics), b""
    except wavec.AssemblyError as error:
        diagnostic = wavec.Diagnostic(code="assembly", message=error.message, source_line=error.line)
        return _failure("invalid", str(error), [diagnostic]), b""
    except MemoryError:
        pass  # Answered below, once the traceback has let go of the compile's memory.
    except wavec.UsageError as error:
        return _failure("rejected", str(error), []), b""
    except Exception as error:
        if not isinstance(error.__cause__, MemoryError):
            reply = _failure("internal", f"a fault in the compiler: {type(error).__name__}: {error}", [])
            return {**reply, "deliberate": isinstance(error, wavec.Error)}, b""
    gc.collect()
    return _failure("out_of_memory", "the compiler ran out of memory", []), b""


def _compile(
    role: Role, request: dict[str, Any], data: bytes, enter_phase: Callable[[str], None]
) -> tuple[dict[str, Any], bytes]:
    if request["format"] == "spvasm":
        enter_phase("assemble")
        data = assemble_module(data, request["env"])
    options = {"env": request["env"], "passes": request["passes"], "target": _target(request)}
    compile_it = partial(wavec.compile, data, on_phase=enter_phase, **options)
    if role == "profile":
        compile_it()  # Tables that the compiler fills on first use are not this module's cost.
        return {"phases": {"peak_bytes": [phase.peak_bytes for phase in compile_it(profile_memory=True).phases]}}, b""
    result = compile_it(verify=role == "verify", lint=request.get("lint", False), remarks=request.get("remarks", False))
    phases = result.phases
    reply = {
        "seconds": round(result.seconds, 9),
        "verify_seconds": result.verify_seconds and round(result.verify_seconds, 9),
        "target": result.target,
        "entry_points": [_entry_point(entry) for entry in result.entry_points],
        "lint": result.lint and asdict(result.lint),
        "remarks": [asdict(remark) for remark in result.remarks],
        "phases": {
            "name": [phase.name for phase in phases],
            "seconds": [round(phase.seconds, 9) for phase in phases],
            "instructions_in": [phase.instructions_in for phase in phases],
            "instructions_out": [phase.instructions_out for phase in phases],
            "live_blocks": [phase.live_blocks for phase in phases],
        },
    }
    return reply, result.spirv


def _target(request: dict[str, Any]) -> Target | None:
    """A name is never taken for a path: it has come from across the network."""
    if definition := request.get("target_definition"):
        return target_from_table(definition)
    return None if request["target"] is None else built_in_target(request["target"])


def _entry_point(entry: wavec.EntryPoint) -> dict[str, Any]:
    fields = asdict(entry)
    verification = fields.pop("verification") or {}
    return {**fields, **verification}


def _failure(kind: str, message: str, diagnostics: list[wavec.Diagnostic]) -> dict[str, Any]:
    details = [{name: getattr(diagnostic, name) for name in _DIAGNOSTIC_FIELDS} for diagnostic in diagnostics]
    return {"failure": {"kind": kind, "message": message, "diagnostics": details}}
