"""Turns faults into diagnostics, with the instruction as text and its place in the source."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Final

from wavec.ir.module import Module
from wavec.ir.source import source_of
from wavec.records.diagnostic import Diagnostic
from wavec.spirv.words import HEADER_WORDS
from wavec.text.disassembler import instruction_texts
from wavec.validator.context import Fault

MAX_DIAGNOSTICS: Final = 100
_ID: Final = re.compile(r"%(\d+)\b")


def describe_faults(module: Module, faults: list[Fault]) -> list[Diagnostic]:
    diagnostics = [_located(fault) for fault in faults[:MAX_DIAGNOSTICS]]
    if len(faults) > MAX_DIAGNOSTICS:
        message = f"{len(faults) - MAX_DIAGNOSTICS} more faults are not shown"
        diagnostics.append(Diagnostic(code="limit.diagnostics", message=message))
    return with_text(module, diagnostics)


def with_text(module: Module, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Add each instruction's text, and name the ids in the messages as that text does.

    The module may be one that the reader gave up on.
    """
    mentioned = {int(number) for diagnostic in diagnostics for number in _ID.findall(diagnostic.message)}
    definitions = {inst.id: inst.offset for inst in module.input if inst.id and inst.id in mentioned}
    offsets = [d.offset for d in diagnostics if d.offset is not None and HEADER_WORDS <= d.offset < len(module.words)]
    if not offsets:
        return diagnostics
    texts = instruction_texts(module.words, sorted({*offsets, *definitions.values()}))
    names = {number: texts[offset].split()[0] for number, offset in definitions.items() if offset in texts}
    return [
        replace(
            diagnostic,
            message=_ID.sub(lambda match: names.get(int(match[1]), match[0]), diagnostic.message),
            instruction=texts.get(diagnostic.offset or 0),
        )
        for diagnostic in diagnostics
    ]


def _located(fault: Fault) -> Diagnostic:
    inst = fault.inst
    if inst is None:
        return Diagnostic(code=fault.code, message=fault.message, vuid=fault.vuid)
    file, line = source_of(inst)
    return Diagnostic(
        code=fault.code, message=fault.message, vuid=fault.vuid, offset=inst.offset, source_file=file, source_line=line
    )
