"""`wavec analyze`."""

import json
from argparse import Namespace
from dataclasses import asdict

from wavec.cli.failures import FINE
from wavec.cli.files import STREAM, write_file
from wavec.driver.analyze import Line, Report
from wavec.targets.target import Target

_RESULT_COLUMN = 12


def show_analysis(arguments: Namespace, spirv: bytes, target: Target) -> int:
    report = Report(spirv, target, arguments.scope, list_live=arguments.live)
    chains = [chain for name in arguments.why for chain in report.explain(name)]
    if arguments.json:
        document = {
            "target": target.name,
            "scope": arguments.scope,
            "instructions": [vars(line) for line in report.lines.values()],
            "blocks": [asdict(block) for block in report.blocks],
            "loops": [asdict(loop) for loop in report.loops],
            "why": [[vars(line) for line in chain] for chain in chains],
        }
        text = json.dumps(document, indent=2)
    elif chains:
        text = "\n\n".join(map(_chain_text, chains))
    else:
        heading = f"; Uniform means the same across a {arguments.scope} of {target.name}."
        text = "\n".join([heading, *_listing(report)])
    write_file(STREAM, text.encode() + b"\n")
    return FINE


def _listing(report: Report) -> list[str]:
    notes: dict[str | None, list[str]] = {}
    for block in report.blocks:
        notes[block.label] = [f"block pressure: {_figures(block.pressure)}"]
        for side, names in ("in", block.live_in), ("out", block.live_out):
            if names is not None:
                notes[block.label].append(f"live {side}: {' '.join(names) or 'nothing'}")
    for loop in report.loops:
        notes[loop.header].append(f"loop pressure: {_figures(loop.pressure)}")
        notes[loop.header] += map(str, [loop.trips, *loop.counters, *loop.exits, *(loop.dependences or ())])
        if loop.dependences is None:
            notes[loop.header].append("too many loads and stores to list their dependences")
    evolutions = {name: text for loop in report.loops for name, text in loop.evolutions.items()}
    rows = []
    for line in report.lines.values():
        strides = ", ".join("?" if stride is None else str(stride) for stride in line.strides or ())
        rows.append(_marked(line) + (f" ; stride {strides}" if strides else ""))
        if line.name in evolutions:
            rows[-1] += f" ; {evolutions[line.name]}"
        rows += [f"{'':{10 + _RESULT_COLUMN + 3}}; {note}" for note in notes.get(line.name, ())]
    return rows


def _figures(pressure: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in pressure.items())


def _marked(line: Line) -> str:
    before_opcode = len(line.name) + 3 if line.name else 0
    return f"{line.kind or '':10}{'':{max(_RESULT_COLUMN + 3 - before_opcode, 0)}}{line.text}"


def _chain_text(chain: list[Line]) -> str:
    return "\n".join(
        f"{line.kind or '':10}{line.text}" + (f"\n{'':12}because {line.reason}" if line.reason else "")
        for line in chain
    )
