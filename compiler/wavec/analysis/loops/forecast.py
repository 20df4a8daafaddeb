"""The register pressure that a loop would have if it held other instructions, as after fusion or fission."""

from typing import final

from wavec.analysis.liveness import Liveness
from wavec.analysis.loops.nest import Loop, LoopNest, back_edge_value
from wavec.analysis.pressure import VECTOR, RegisterNeeds
from wavec.ir.core import Inst
from wavec.spirv import op


@final
class Forecast:
    def __init__(self, nest: LoopNest, needs: RegisterNeeds, vector_only: bool) -> None:
        self.liveness = Liveness(nest.module, nest.function)
        self._nest = nest
        self._needs = needs
        self._vector_only = vector_only
        self._weights: dict[Inst, int] = {}

    def weight(self, value: Inst) -> int:
        weight = self._weights.get(value)
        if weight is None:
            kind, size = self._needs.of(value)
            weight = self._weights[value] = size if kind == VECTOR or not self._vector_only else 0
        return weight

    def live_after(self, loop: Loop) -> list[Inst]:
        """What code after the loop still needs, whether made before it or in it."""
        values = [value for value in self.liveness.live_in(loop.merge) if value.block is not loop.merge]
        for phi in loop.merge.phis():
            values += [arg for arg in phi.args[::2] if self._nest.defines(loop, arg)]
        return values

    def pressure(self, loops: list[Loop], body: list[Inst], held: list[Inst]) -> int:
        """Of one loop that runs `body`, taken in order from `loops`, and keeps what it does not make of `held`."""
        nest = self._nest
        starts = {body[position]: position for position in range(len(body))}
        ends: dict[Inst, int] = {}
        throughout = {value for value in held if value not in starts}
        inner_ends: dict[Loop | None, int] = {nest.loop_of(inst.parent()): starts[inst] for inst in body}
        for position in range(len(body)):
            inst = body[position]
            owner = nest.loop_of(inst.parent())
            if owner is not None and inst.op == op.Phi and inst.block is owner.header and owner in loops:
                starts[inst] = 0
                ends[back_edge_value(owner, inst)] = len(body)
                continue
            for value in inst.args[::2] if inst.op == op.Phi else self.liveness.operands(inst):
                if value not in starts:
                    if inst.op != op.Phi:
                        throughout.add(value)
                    continue
                end = position
                inner = owner
                while inner is not None and inner not in loops and not nest.defines(inner, value):
                    end, inner = inner_ends.get(inner, end), inner.parent
                ends[value] = max(ends.get(value, 0), end)
        changes = [0] * (len(body) + 1)
        for value, end in ends.items():
            if starts.get(value, end) < end:
                changes[starts[value]] += self.weight(value)
                changes[end] -= self.weight(value)
        live = peak = sum([self.weight(value) for value in throughout])
        for change in changes:
            live += change
            peak = max(peak, live)
        return peak
