"""Live-in and live-out sets without iteration, after Boissinot et al., "Computing Liveness Sets for SSA-Form Programs".

One backward pass ignores back edges. What is then live into a loop's header, phis apart, is live in the whole loop.
A phi or a parameter is live into its own block, and a phi's operand is live out of the predecessor it comes from.

Sets are bit vectors. Values that are live in different stretches of the structured order share a bit, so a vector is
about as wide as the pressure, however long the function.
"""

from bisect import bisect_right
from heapq import heappop, heappush
from typing import Final, final

from wavec.analysis.order import Order
from wavec.ir.core import Block, Function, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.module import Module
from wavec.spirv import op

_NO_LOOP: Final = -1


@final
class Liveness:
    """Covers the parameters and results of one structured function. Debug information keeps nothing alive."""

    def __init__(self, module: Module, function: Function) -> None:
        self._module = module
        self._function = function
        order = Order(function)
        self.order, self._position, latches = order.blocks, order.place, order.latches
        self.bit_of: dict[Inst, int] = {}  # For the values that are in any set.
        self._holders: list[list[Inst]] = []  # By bit, in order of definition.
        self._held_from: list[list[int]] = []
        self._in = [0] * len(self.order)
        self._out = [0] * len(self.order)
        uses = self._find_uses()
        self._assign_bits(self._find_ends(uses, latches))
        self._pass_backward(uses)
        self._spread_through_loops(latches)

    def live_in(self, block: Block) -> list[Inst]:
        position = self._position.get(block)
        return [] if position is None else self._values(self._in[position], position)

    def live_out(self, block: Block) -> list[Inst]:
        position = self._position.get(block)
        return [] if position is None else self._values(self._out[position], position)

    def bits_out(self, block: Block) -> int:
        return self._out[self._position[block]]

    def leading_values(self, block: Block) -> list[Inst]:
        """What is defined on entry to `block`."""
        return self._function.parameters if block is self.order[0] else block.phis()

    def operands(self, inst: Inst) -> list[Inst]:
        """The values of this function that `inst` reads in its own block."""
        if inst.op == op.Phi or is_debug(self._module, inst):
            return []
        return [arg for arg in inst.args if _is_local(arg)]

    def _values(self, bits: int, position: int) -> list[Inst]:
        values: list[Inst] = []
        while bits:
            bit = bits.bit_length() - 1
            bits ^= 1 << bit
            values.append(self._holders[bit][bisect_right(self._held_from[bit], position) - 1])
        return values

    def _home(self, value: Inst) -> int:
        return 0 if value.op == op.FunctionParameter else self._position[value.parent()]

    def _find_uses(self) -> list[tuple[list[Inst], list[Inst]]]:
        """For each block, the values of other blocks that it reads, and the values that it hands to phis."""
        uses: list[tuple[list[Inst], list[Inst]]] = [([], []) for _ in self.order]
        for position, block in enumerate(self.order):
            for inst in block.instructions():
                for value in self.operands(inst):
                    if self._home(value) != position:
                        uses[position][0].append(value)
                if inst.op == op.Phi:
                    for slot in range(0, len(inst.args), 2):
                        source = self._position.get(inst.args[slot + 1].parent())
                        if source is not None and _is_local(inst.args[slot]):
                            uses[source][1].append(inst.args[slot])
        return uses

    def _find_ends(self, uses: list[tuple[list[Inst], list[Inst]]], latches: dict[int, int]) -> dict[Inst, int]:
        """A position after which each value is dead: its last use, or the end of a loop around that but not itself."""
        ends: dict[Inst, int] = {}
        headers: list[int] = []
        for position, block in enumerate(self.order):
            while headers and latches[headers[-1]] < position:
                headers.pop()
            if position in latches:
                headers.append(position)
            for value in self.leading_values(block) + uses[position][0] + uses[position][1]:
                depth = bisect_right(headers, self._home(value))
                ends[value] = latches[headers[depth]] if depth < len(headers) else position
        return ends

    def _assign_bits(self, ends: dict[Inst, int]) -> None:
        busy: list[tuple[int, int]] = []
        free: list[int] = []
        for value in sorted(ends, key=self._home):
            home = self._home(value)
            while busy and busy[0][0] < home:
                heappush(free, heappop(busy)[1])
            if not free:
                free.append(len(self._holders))
                self._holders.append([])
                self._held_from.append([])
            bit = self.bit_of[value] = heappop(free)
            self._holders[bit].append(value)
            self._held_from[bit].append(home)
            heappush(busy, (ends[value], bit))

    def _bits(self, values: list[Inst]) -> int:
        bits = 0
        for value in values:
            bit = self.bit_of.get(value)
            if bit is not None:
                bits |= 1 << bit
        return bits

    def _pass_backward(self, uses: list[tuple[list[Inst], list[Inst]]]) -> None:
        """Leaves the leading values out of the live-in sets, for now."""
        for position in range(len(self.order) - 1, -1, -1):
            block = self.order[position]
            live = self._bits(uses[position][1])
            for target in block.successors:
                if self._position[target] > position:
                    live |= self._in[self._position[target]]
            self._out[position] = live
            defined = self._bits(self.leading_values(block)) | self._bits(block.instructions())
            self._in[position] = live & ~defined | self._bits(uses[position][0])

    def _spread_through_loops(self, latches: dict[int, int]) -> None:
        loop_around = self._find_cycles(latches)
        throughout: dict[int, int] = {_NO_LOOP: 0}
        for position, block in enumerate(self.order):
            live = throughout[loop_around[position]]
            if position in latches:
                live = throughout[position] = live | self._in[position]
            self._in[position] |= live | self._bits(self.leading_values(block))
            self._out[position] |= live

    def _find_cycles(self, latches: dict[int, int]) -> list[int]:
        """The header of the innermost cycle around each block. A block that ends in a break is not on its loop's."""
        loop_around = [_NO_LOOP] * len(self.order)
        for header in sorted(latches, reverse=True):
            pending = [latches[header]]
            while pending:
                position = pending.pop()
                if position == header:
                    continue
                inner = loop_around[position]
                if inner == _NO_LOOP:
                    loop_around[position] = header
                    sources = self.order[position].predecessors
                    pending += [self._position[source] for source in sources if source in self._position]
                elif inner != header:
                    pending.append(inner)
        return loop_around


def _is_local(value: Inst) -> bool:
    return value.op == op.FunctionParameter or (value.block is not None and value.type is not None)
