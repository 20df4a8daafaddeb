"""In the compile child: what the compiler gave or raised, as the header of a reply."""

from dataclasses import asdict
from typing import Any

import wavec

_DIAGNOSTIC_FIELDS = ("code", "message", "vuid", "offset", "instruction", "source_file", "source_line")


def reply_for(result: wavec.Compilation) -> dict[str, Any]:
    phases = result.phases
    return {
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


def _entry_point(entry: wavec.EntryPoint) -> dict[str, Any]:
    fields = asdict(entry)
    verification = fields.pop("verification") or {}
    return {**fields, **verification}


def failure_reply(kind: str, message: str, diagnostics: list[wavec.Diagnostic]) -> dict[str, Any]:
    details = [{name: getattr(diagnostic, name) for name in _DIAGNOSTIC_FIELDS} for diagnostic in diagnostics]
    return {"failure": {"kind": kind, "message": message, "diagnostics": details}}
