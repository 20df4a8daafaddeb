"""Numbers the components of a type, and says which instructions treat each component on its own."""

from typing import Final, final

from wavec.ir.arithmetic import GLSL, OPERATIONS, operation_of
from wavec.ir.core import Inst
from wavec.ir.handles import is_data
from wavec.ir.module import Module
from wavec.ir.operands import element_count, element_type, operand_of
from wavec.ir.types import lane_count, member_count
from wavec.spirv import op
from wavec.spirv.enums import Glsl
from wavec.spirv.opcode_traits import opcode_set, opcodes_in

ALL: Final = -1
"""The mask of every component, however many there are."""

MAX_COMPONENTS: Final = 256

# An undefined lane in an operand of these would make the behaviour undefined, and not only that lane of the result.
_NEED_EVERY_LANE: Final = [op.UDiv, op.SDiv, op.UMod, op.SRem, op.SMod, op.ConvertFToU, op.ConvertFToS]
_UNFOLDED: Final = [
    op.Phi,
    op.Select,
    op.CopyObject,
    op.CopyLogical,
    op.VectorTimesScalar,
    op.VectorInsertDynamic,
    op.FRem,
    op.FMod,
    op.QuantizeToF16,
    op.BitReverse,
    op.BitFieldInsert,
    op.BitFieldSExtract,
    op.BitFieldUExtract,
]
_UNFOLDED_GLSL: Final = [
    Glsl.Round,
    Glsl.FSign,
    Glsl.Sinh,
    Glsl.Cosh,
    Glsl.Tanh,
    Glsl.Asinh,
    Glsl.Acosh,
    Glsl.Atanh,
    Glsl.Atan2,
    Glsl.FMix,
    Glsl.SmoothStep,
    Glsl.Fma,
    Glsl.Ldexp,
    Glsl.NMin,
    Glsl.NMax,
    Glsl.NClamp,
]
# What `arithmetic` evaluates, it evaluates lane by lane.
_COMPONENT_WISE: Final = frozenset(
    [
        operation
        for operation in [*OPERATIONS, *_UNFOLDED, *opcodes_in("Derivative"), *[GLSL + n for n in _UNFOLDED_GLSL]]
        if operation not in _NEED_EVERY_LANE
    ]
)

ASSEMBLES: Final = opcode_set([op.CompositeConstruct, op.CompositeInsert, op.VectorShuffle])
IS_COMPOSITE: Final = opcode_set([op.TypeVector, op.TypeMatrix, op.TypeArray, op.TypeStruct])


def is_component_wise(module: Module, inst: Inst) -> bool:
    """Whether each component of the result depends only on that component of the operands, and on their scalars."""
    if inst.op == op.Bitcast:
        return lane_count(inst.type) == lane_count(operand_of(inst).type)
    return operation_of(module, inst) in _COMPONENT_WISE


@final
class Components:
    """The scalars of a value are numbered depth first, each a bit of a mask.

    An aggregate is one component if it is too large or of unknown length, or holds a handle, which cannot be undefined.
    """

    def __init__(self) -> None:
        self._counts: dict[Inst, int] = {}
        self._offsets: dict[Inst, list[int]] = {}  # Of the members of a struct.
        self._with_handles: set[Inst] = set()

    def count(self, value_type: Inst) -> int:
        if value_type.op == op.TypeVector:
            return element_count(value_type)
        if not IS_COMPOSITE[value_type.op]:
            return 1
        if value_type not in self._counts:
            self._measure(value_type)
        return self._counts[value_type]

    def locate(self, whole: Inst, path: list[int]) -> tuple[int, int, bool]:
        """The first component of a member, how many it has, and False if it is only a part of that component."""
        first = 0
        for index in path:
            if self.count(whole) == 1:
                return first, 1, False
            if whole.op == op.TypeStruct:
                first += self._offsets[whole][index]
                whole = whole.args[index]
            else:
                whole = element_type(whole)
                first += index * self.count(whole)
        return first, self.count(whole), True

    def _measure(self, outermost: Inst) -> None:
        pending = [outermost]
        while pending:
            aggregate = pending[-1]
            members = aggregate.args if aggregate.op == op.TypeStruct else aggregate.args[:1]
            unmeasured = [m for m in members if IS_COMPOSITE[m.op] and m.op != op.TypeVector and m not in self._counts]
            if aggregate in self._counts:
                pending.pop()
            elif unmeasured:
                pending += unmeasured
            else:
                self._counts[aggregate] = self._total(aggregate, members)

    def _total(self, aggregate: Inst, members: list[Inst]) -> int:
        total = 0
        offsets: list[int] = []
        for member in members:
            offsets.append(total)
            total += self.count(member)
            if member in self._with_handles or not (IS_COMPOSITE[member.op] or is_data(member)):
                self._with_handles.add(aggregate)
        if aggregate.op == op.TypeStruct:
            self._offsets[aggregate] = offsets
        else:
            total *= member_count(aggregate)
        return total if 0 < total <= MAX_COMPONENTS and aggregate not in self._with_handles else 1
