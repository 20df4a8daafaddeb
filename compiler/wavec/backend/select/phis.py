"""Phis become registers that each incoming edge writes for the lanes that take it."""

from __future__ import annotations

from typing import Final, final

from wavec.backend import layout as kinds
from wavec.backend import program as wave
from wavec.backend.program import Reg
from wavec.backend.select.affine import follow_affine
from wavec.backend.select.context import Selection
from wavec.ir.core import Block, Inst

_SEARCHED_ARGS: Final = 8


def merged_registers(selection: Selection, value_type: Inst, is_uniform: bool) -> list[Reg]:
    """Registers for a value that several places write. Floats stay in the vector unit, which computes them."""
    return [
        selection.builder.reg(
            wave.MASK if kind == kinds.BOOL else wave.SCALAR if is_uniform and kind != kinds.FLOAT else wave.VECTOR
        )
        for kind in selection.layouts.word_kinds(value_type)
    ]


@final
class Phis:
    """The phis of one call of a function."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._registers: dict[Inst, list[Reg]] = {}
        self._by_label: dict[Inst, dict[Inst, Inst]] = {}  # For the phis that are too long to search.

    def define(self, phi: Inst) -> None:
        self._selection.define(phi, self._registers_of(phi))
        follow_affine(self._selection, phi)

    def copy_along(self, source: Block, target: Block) -> None:
        """All phis of a block take their values at once, so one that another reads is saved first."""
        phis = target.phis()
        if not phis:
            return
        builder = self._selection.builder
        dests: list[Reg] = []
        values: list[Reg] = []
        for phi in phis:
            dests += self._registers_of(phi)
            values += self._selection.words(self._incoming(phi, source.label))
        written: set[Reg] = set()
        for position in range(len(dests)):
            if values[position] in written:
                values[position] = builder.copy(values[position], values[position].file)
            if values[position] is not dests[position]:
                written.add(dests[position])
        for position in range(len(dests)):
            if values[position] is not dests[position]:
                builder.assign(dests[position], values[position])

    def _incoming(self, phi: Inst, label: Inst) -> Inst:
        args = phi.args
        if len(args) <= _SEARCHED_ARGS:
            return args[args.index(label) - 1]
        if phi not in self._by_label:
            self._by_label[phi] = {args[slot + 1]: args[slot] for slot in range(0, len(args), 2)}
        return self._by_label[phi][label]

    def _registers_of(self, phi: Inst) -> list[Reg]:
        if phi not in self._registers:
            self._registers[phi] = merged_registers(self._selection, phi.result_type(), self._selection.is_uniform(phi))
        return self._registers[phi]
