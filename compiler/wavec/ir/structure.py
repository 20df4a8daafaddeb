"""Compares instructions by what they compute, for tables that would otherwise need a tuple per lookup."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from wavec.ir.core import Inst

# Products stay under 2**62, so the compiled build, which uses machine words, gives what the interpreted one does.
_MASK: Final = (1 << 41) - 1
_FACTOR: Final = 1_000_003


def mix(key: i64, value: int) -> i64:
    low: i64 = value & _MASK
    return ((key ^ key >> 23) * _FACTOR + low) & _MASK


def structural_hash(opcode: int, result_type: Inst | None, args: list[Inst], literals: list[int]) -> int:
    key: i64 = mix(opcode, 0 if result_type is None else result_type.index)
    for arg in args:
        key = mix(key, arg.index)
    for word in literals:
        key = mix(key, word)
    return key


def has_structure(inst: Inst, opcode: int, result_type: Inst | None, args: list[Inst], literals: list[int]) -> bool:
    return inst.op == opcode and inst.type is result_type and inst.args == args and inst.literals == literals


def have_same_decorations(first: Inst, second: Inst) -> bool:
    if first.decorations is None or second.decorations is None:
        return first.decorations is second.decorations
    return _described(first.decorations) == _described(second.decorations)


def _described(decorations: list[Inst]) -> list[list[int]]:
    return sorted([annotation.literals + [arg.index for arg in annotation.args[1:]] for annotation in decorations])
