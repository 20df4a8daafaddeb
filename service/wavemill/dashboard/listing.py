"""The analyser's child: for each line of JSON, it lists a module or the difference of two.

Arguments: its limits of address space in bytes and of seconds.
"""

import base64
import difflib
import json
import re
import resource
import signal
import sys
from contextlib import suppress
from typing import Any

import wavec
from wavec.analysis_report import Report
from wavec.inputs import load_module
from wavec.target_file import target_from_table
from wavec.targets import DEFAULT_TARGET, built_in_target

_CONTEXT_LINES = 3
_LINE_LENGTH = 300


def main() -> None:
    memory, seconds = map(int, sys.argv[1:])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # The inherited limit is lower already.
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    for line in sys.stdin.buffer:
        signal.alarm(seconds + 1)  # In case the server, which holds it to its deadline, is gone.
        print(json.dumps(_answer(json.loads(line))), flush=True)
        signal.alarm(0)


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        modules = [load_module(name, base64.b64decode(data), env) for name, data, env in request["modules"]]
        answer = _difference(*modules) if len(modules) == 2 else _listing(modules[0], request)
        rows = answer["rows"]
        answer |= {"count": len(rows), "rows": rows[request["start"] : request["start"] + request["limit"]]}
    except wavec.Error as error:
        answer = {"error": str(error)[:1000]}
    return answer


def _lines(spirv: bytes) -> list[str]:
    return [line.strip()[:_LINE_LENGTH] for line in wavec.disassemble(spirv).splitlines() if not line.startswith(";")]


def _listing(spirv: bytes, request: dict[str, Any]) -> dict[str, Any]:
    """Each row has the number of the row that made it divergent, and the pressure of its block."""
    if not request["is_valid"]:
        return {"rows": [{"text": line} for line in _lines(spirv)], "highest": 0, "first_code": 0}
    spec = request["target"]
    target = target_from_table(spec) if isinstance(spec, dict) else built_in_target(spec) if spec else DEFAULT_TARGET
    report = Report(spirv, target, "subgroup")
    numbers = {offset: number for number, offset in enumerate(report.lines, 1)}
    pressures = {block.label: block.pressure for block in report.blocks}
    rows: list[dict[str, Any]] = []
    pressure, first_code = None, None
    for line in report.lines.values():
        starts_block = line.text.endswith(" = OpLabel")
        if starts_block or line.text == "OpFunctionEnd":
            pressure = pressures.get(line.name or "")
        if first_code is None and line.text.startswith(f"{line.name} = OpFunction "):
            first_code = len(rows)
        facts = {"kind": line.kind, "reason": line.reason, "source": numbers.get(line.source or 0)}
        rows.append({"text": line.text, "pressure": pressure, "starts_block": starts_block, **facts})
    highest = max((figures["vector"] for figures in pressures.values()), default=0)
    return {"rows": rows, "highest": highest, "first_code": first_code or 0}


def _difference(*modules: bytes) -> dict[str, Any]:
    """One new instruction renumbers all later ids, so numbers count only if nothing else differs."""
    old, new = map(_lines, modules)
    masked = [[re.sub(r"%\d+\b", "%", line) for line in side] for side in (old, new)]
    is_masked = masked[0] != masked[1]
    sides = masked if is_masked else (old, new)
    rows: list[tuple[str, int | None, int | None, str]] = []
    for hunk in difflib.SequenceMatcher(None, sides[0], sides[1]).get_grouped_opcodes(_CONTEXT_LINES):
        rows += [("gap", None, None, "")] * bool(rows)
        for tag, old_start, old_end, start, end in hunk:
            if tag == "equal":
                rows += [("same", n - start + old_start + 1, n + 1, new[n]) for n in range(start, end)]
            else:
                rows += [("removed", n + 1, None, old[n]) for n in range(old_start, old_end)]
                rows += [("added", None, n + 1, new[n]) for n in range(start, end)]
    counts = {kind: sum(row[0] == kind for row in rows) for kind in ("added", "removed")}
    return {"rows": rows, "is_masked": is_masked, **counts}


if __name__ == "__main__":
    main()
