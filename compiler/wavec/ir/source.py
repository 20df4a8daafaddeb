"""Where an instruction stands in the shader's source, if the module records that."""

from __future__ import annotations

from wavec.ir.core import Inst
from wavec.ir.types import UNKNOWN, integer_value
from wavec.spirv import op
from wavec.spirv.words import decode_string


def source_of(inst: Inst) -> tuple[str | None, int | None]:
    """The file and the line. The instructions that give the place may be faulty themselves."""
    location = inst.location
    if location is None:
        return None, None
    marker = location.debug_line
    if marker is not None and len(marker.args) > 2 and marker.args[2].op == op.Constant:
        source, line = marker.args[1], integer_value(marker.args[2])
        if line != UNKNOWN:
            return _string(source.args[1]) if len(source.args) > 1 else None, line
    marker = location.line
    return (None, None) if marker is None else (_string(marker.args[0]), marker.literals[0])


def printable(words: list[int]) -> str:
    return decode_string(words).encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _string(inst: Inst) -> str | None:
    return printable(inst.literals) if inst.op == op.String else None
