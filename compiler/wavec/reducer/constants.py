"""The constants that take the place of computed values."""

from dataclasses import dataclass
from typing import Final

from wavec.ir.arithmetic import from_float
from wavec.ir.constants import arithmetic_width
from wavec.ir.core import Inst
from wavec.ir.handles import is_data
from wavec.ir.module import Module
from wavec.ir.operands import element_count, element_type
from wavec.ir.pool import Pool
from wavec.ir.types import is_pointer, is_scalar
from wavec.spirv import op


@dataclass(frozen=True)
class Filling:
    numbers: tuple[int, ...]
    """Values and the components of a vector take turns among these."""
    is_opaque: bool = False
    """Whether they are specialization constants, which an optimiser cannot fold."""


ZEROS: Final = Filling((0,))
ONES: Final = Filling((1,))


class Constants:
    def __init__(self, module: Module) -> None:
        self._module = module
        self.pool = Pool(module)
        self._opaque: dict[tuple[object, ...], Inst] = {
            (inst.op, inst.type, *inst.args, *inst.literals): inst
            for inst in module.globals
            if inst.op in _OPAQUE.values() and inst.decorations is None
        }

    def of(self, value_type: Inst | None, filling: Filling, turn: int = 0) -> Inst | None:
        """None for a type that can have no constant."""
        if value_type is None or is_pointer(value_type) or not is_data(value_type):
            return None
        if not self.pool.can_hold(value_type):
            return None
        if is_scalar(value_type) and (width := arithmetic_width(value_type)):
            number = filling.numbers[turn % len(filling.numbers)]
            bits = from_float(number, width) if value_type.op == op.TypeFloat else number % (1 << width)
            constant = self.pool.scalar(value_type, bits)
        elif filling != ZEROS and (parts := self._parts(value_type, filling, turn)):
            if filling.is_opaque:
                return self._opaque_form(op.ConstantComposite, value_type, parts, [])
            return self.pool.composite(value_type, parts)
        else:
            return self.pool.null(value_type)
        return self._opaque_form(constant.op, value_type, [], constant.literals) if filling.is_opaque else constant

    def _parts(self, composite: Inst, filling: Filling, turn: int) -> list[Inst]:
        if composite.op in (op.TypeVector, op.TypeMatrix):
            turns = range(turn, turn + element_count(composite))
        else:
            turns = range(turn, turn + (composite.op == op.TypeCooperativeMatrixKHR))
        return [part for each in turns if (part := self.of(element_type(composite), filling, each))]

    def _opaque_form(self, opcode: int, value_type: Inst, parts: list[Inst], literals: list[int]) -> Inst:
        key = (_OPAQUE[opcode], value_type, *parts, *literals)
        if key not in self._opaque:
            self._opaque[key] = self._module.new(_OPAQUE[opcode], value_type, parts, literals)
            self._module.globals.append(self._opaque[key])
        return self._opaque[key]


_OPAQUE: Final = {
    op.Constant: op.SpecConstant,
    op.ConstantTrue: op.SpecConstantTrue,
    op.ConstantFalse: op.SpecConstantFalse,
    op.ConstantComposite: op.SpecConstantComposite,
}
