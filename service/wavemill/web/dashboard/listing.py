"""The analyser's child: for each line of JSON, it lists a module or the difference of two.

Arguments: its limits of address space in bytes and of seconds.
"""

import base64
import json
import resource
import signal
import sys
from contextlib import suppress
from typing import Any

import wavec
from wavec.driver.analyze import Report
from wavec.targets.built_in import DEFAULT_TARGET, built_in_target
from wavec.targets.definitions import target_from_table
from wavec.text.loading import load_module
from wavemill.web.dashboard.difference import difference
from wavemill.web.dashboard.instructions import disassembly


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


def _listing(spirv: bytes, request: dict[str, Any]) -> dict[str, Any]:
    """Each row has the number of the row that made it divergent, and the pressure of its block."""
    _, texts = disassembly(spirv)  # The report cuts long instructions short.
    if not request["is_valid"]:
        return {"rows": [{"text": text} for text in texts], "highest": 0, "first_code": 0}
    spec = request["target"]
    target = target_from_table(spec) if isinstance(spec, dict) else built_in_target(spec) if spec else DEFAULT_TARGET
    report = Report(spirv, target, "subgroup")
    numbers = {offset: number for number, offset in enumerate(report.lines, 1)}
    pressures = {block.label: block.pressure for block in report.blocks}
    rows: list[dict[str, Any]] = []
    pressure, first_code = None, None
    for line, text in zip(report.lines.values(), texts, strict=True):
        starts_block = line.text.endswith(" = OpLabel")
        if starts_block or line.text == "OpFunctionEnd":
            pressure = pressures.get(line.name or "")
        if first_code is None and line.text.startswith(f"{line.name} = OpFunction "):
            first_code = len(rows)
        facts = {"kind": line.kind, "reason": line.reason, "source": numbers.get(line.source or 0)}
        rows.append({"text": text, "pressure": pressure, "starts_block": starts_block, **facts})
    highest = max((figures["vector"] for figures in pressures.values()), default=0)
    return {"rows": rows, "highest": highest, "first_code": first_code or 0}


def _difference(*modules: bytes) -> dict[str, Any]:
    rows = difference(*modules)
    return {"rows": rows, **{kind: sum(row.kind == kind for row in rows) for kind in ("added", "removed")}}


if __name__ == "__main__":
    main()
