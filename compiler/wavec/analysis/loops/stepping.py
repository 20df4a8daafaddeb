"""Runs a small part of a loop on constants, for counters that are floats or that do not grow by addition."""

from typing import Final, final

from wavec.analysis.float_rules import ORDINARY, FloatRules
from wavec.analysis.loops.components import Component, component_of, constant_bits, operands_of
from wavec.analysis.loops.nest import Loop, back_edge_value, entry_value
from wavec.ir.arithmetic import NO_RESULT, OPERATIONS, evaluate, operation_of
from wavec.ir.constants import arithmetic_width
from wavec.ir.module import Module
from wavec.ir.types import UNKNOWN, is_op, lane_count, scalar_of
from wavec.spirv import op

_MOST_VALUES: Final = 32


@final
class _Operation:
    def __init__(self, code: int, operands: list[int], width: int, result: int, result_width: int) -> None:
        self.code = code
        self.operands = operands
        self.width = width
        self.result = result
        self.result_width = result_width


@final
class Stepper:
    """Each value has a slot in `_bits`. One that cannot be computed holds `NO_RESULT`, as do all that use it."""

    def __init__(self, module: Module, float_rules: FloatRules, loop: Loop, watched: list[Component]) -> None:
        self._module = module
        self._float_rules = float_rules
        self._loop = loop
        self._slots: dict[Component, int] = {}
        self._bits: list[int] = []
        self._operations: list[_Operation] = []
        self._phis: list[Component] = []
        self._watched = [self._slot(component) for component in watched]
        self._carried: list[tuple[int, int]] = []
        while len(self._carried) < len(self._phis):
            phi, lane = self._phis[len(self._carried)]
            self._carried.append((self._slots[phi, lane], self._slot(component_of(back_edge_value(loop, phi), lane))))
        self._compute()

    def value(self, index: int) -> int:
        """The bits of a watched value in the present trip."""
        return self._bits[self._watched[index]]

    def advance(self) -> bool:
        """Go to the next trip. False if it is the same as this one, and so are all later ones."""
        bits = self._bits
        updates = [(phi, bits[following]) for phi, following in self._carried if bits[phi] != bits[following]]
        for phi, value in updates:
            bits[phi] = value
        self._compute()
        return len(updates) > 0

    def _compute(self) -> None:
        bits = self._bits
        for each in self._operations:
            operands = [bits[slot] for slot in each.operands]
            is_known = NO_RESULT not in operands
            bits[each.result] = evaluate(each.code, operands, each.width, each.result_width) if is_known else NO_RESULT

    def _slot(self, component: Component) -> int:
        slot = self._slots.get(component)
        if slot is not None:
            return slot
        slot = self._slots[component] = len(self._bits)
        self._bits.append(NO_RESULT)
        inst, lane = component
        width = arithmetic_width(inst.result_type())
        if not width or slot >= _MOST_VALUES:
            return slot
        if inst.op == op.Phi and inst.block is self._loop.header:
            first = entry_value(self._loop, inst)
            component = component if first is None else component_of(first, lane)
            if constant_bits(component) != UNKNOWN:
                self._phis.append((inst, lane))
        elif self._can_evaluate(component):
            code, operands = operation_of(self._module, inst), operands_of(component)
            slots = [self._slot(operand) for operand in operands]
            self._operations.append(
                _Operation(code, slots, arithmetic_width(operands[0][0].result_type()), slot, width)
            )
        if constant_bits(component) != UNKNOWN:
            self._bits[slot] = constant_bits(component)
        return slot

    def _can_evaluate(self, component: Component) -> bool:
        inst = component[0]
        if operation_of(self._module, inst) not in OPERATIONS or lane_count(inst.args[-1].type) != lane_count(
            inst.type
        ):
            return False
        uses_floats = is_op(scalar_of(inst.type), op.TypeFloat) or is_op(scalar_of(inst.args[-1].type), op.TypeFloat)
        return not uses_floats or self._float_rules.freedoms(inst) & ORDINARY != 0
