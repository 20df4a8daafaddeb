"""Edits that give a module fewer and simpler types."""

from functools import partial
from typing import Final

from wavec.ir.arithmetic import from_float, to_float, to_signed
from wavec.ir.constants import arithmetic_width
from wavec.ir.core import Inst, is_member_decoration
from wavec.ir.operands import base_of, element_type, is_signed, width_of
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import integer_value, is_scalar, member_type, pointee
from wavec.reducer.draft import Change, Draft
from wavec.spirv import op

_COMPOSITES: Final = (op.CompositeConstruct, op.ConstantComposite, op.SpecConstantComposite)
_REPACKING: Final = (*_COMPOSITES, op.CompositeExtract, op.CompositeInsert, op.VectorShuffle, op.Any, op.All)
_CONVERSIONS: Final = (*range(op.ConvertFToU, op.FConvert + 1), op.Bitcast)
_DECLARED_ONCE: Final = (op.TypeVector, op.TypeMatrix, op.TypePointer, op.TypeFunction)
_LARGEST_FLOAT: Final = 3e38


def use_plain_numbers(draft: Draft) -> list[Change]:
    """Everywhere, a float type becomes the one of 32 bits, and that or an integer type the unsigned one of 32 bits."""

    def use(old: Inst) -> None:
        is_odd_float = old.op == op.TypeFloat and width_of(old) != 32
        new = draft.type_of(op.TypeFloat, [], [32]) if is_odd_float else draft.type_of(op.TypeInt, [], [32, 0])
        draft.module.globals = [new, *(inst for inst in draft.module.globals if inst is not new)]
        for inst in draft.module.globals:
            if inst.type is old and inst.op in (op.Constant, op.SpecConstant):
                inst.literals = [_in_32_bits(inst)]
        _substitute(draft, old, new)

    numbers = [
        inst for inst in draft.module.globals if inst.op in (op.TypeInt, op.TypeFloat) and arithmetic_width(inst)
    ]
    return [partial(use, inst) for inst in numbers if inst.literals != [32, 0]]


def _in_32_bits(constant: Inst) -> int:
    number_type = constant.result_type()
    width = width_of(number_type)
    bits = sum(word << 32 * place for place, word in enumerate(constant.literals)) % (1 << width)
    if number_type.op == op.TypeFloat:
        return from_float(max(min(to_float(bits, width), _LARGEST_FLOAT), -_LARGEST_FLOAT), 32)
    return (to_signed(bits, width) if is_signed(number_type) else bits) % (1 << 32)


def use_scalars(draft: Draft) -> list[Change]:
    """Everywhere, a vector type becomes that of its components."""

    def use(vector: Inst) -> None:
        for inst in draft.code():
            if any(whole is vector for whole, _ in _steps(inst)) and is_access_chain(inst):
                inst.set_args(inst.args[:-1])
            elif inst.op in (op.Dot, op.VectorTimesScalar) and inst.args[0].type is vector:
                inst.op = op.FMul
        _substitute(draft, vector, element_type(vector))

    return [partial(use, inst) for inst in draft.module.globals if inst.op == op.TypeVector]


def _substitute(draft: Draft, old: Inst, new: Inst) -> None:
    """Types that are then equal become one, and what then gives its operand back as it is goes."""
    stand_ins, known = {old: new}, dict[tuple[object, ...], Inst]()
    old.replace_uses(new)
    for inst in draft.module.globals:
        if inst.op in _DECLARED_ONCE and inst is not old:
            if (first := known.setdefault((inst.op, *inst.args, *inst.literals), inst)) is not inst:
                stand_ins[inst] = first
                inst.replace_uses(first)
    for inst in draft.module.arena:
        if inst.type in stand_ins:
            inst.type = stand_ins[inst.result_type()]
    for inst in stand_ins:
        inst.remove()
    for inst in draft.module.globals + draft.code():
        is_void = inst.op in _CONVERSIONS or is_access_chain(inst) or (inst.op in _REPACKING and is_scalar(inst.type))
        if is_void and inst.args and inst.args[0].type is inst.type:
            inst.replace_uses(inst.args[0])
            inst.remove()


def drop_members(draft: Draft) -> list[Change]:
    """Of structs, those that no index names. The rest keep their offsets."""
    module = draft.module
    built = {inst: [inst] for inst in module.globals if inst.op == op.TypeStruct}
    named: dict[Inst, list[tuple[Inst, int]]] = {struct: [] for struct in built}
    for inst in module.globals + draft.code():
        if inst.type in built and inst.op in _COMPOSITES:
            built[inst.result_type()].append(inst)
        for whole, step in _steps(inst):
            if whole.op == op.TypeStruct:
                named[whole].append((inst, step))

    def drop(struct: Inst, member: int) -> None:
        for inst in built[struct]:
            inst.set_args(inst.args[:member] + inst.args[member + 1 :])
        for inst, step in named[struct]:
            if (index := _indexes(inst)[step]) > member and is_access_chain(inst):
                inst.set_arg(step + 1, draft.constants.pool.scalar(inst.args[step + 1].result_type(), index - 1))
            elif index > member:
                inst.literals = [*inst.literals[:step], index - 1, *inst.literals[step + 1 :]]
        for note in module.names + module.annotations:
            if (note.op == op.MemberName or is_member_decoration(note)) and note.args[0] is struct:
                number, *rest = note.literals
                note.literals = [number - (number > member), *rest]
                if number == member:
                    note.remove()

    return [
        partial(drop, struct, member)
        for struct, uses in named.items()
        for member in sorted(set(range(len(struct.args))) - {_indexes(inst)[step] for inst, step in uses})
    ]


def _indexes(inst: Inst) -> list[int]:
    return [integer_value(index) for index in inst.args[1:]] if is_access_chain(inst) else inst.literals


def _steps(inst: Inst) -> list[tuple[Inst, int]]:
    """The type that each of its indexes goes into, with the place of that index."""
    if is_access_chain(inst) or inst.op == op.ArrayLength:
        whole = pointee(base_of(inst).type)
    else:
        whole = inst.args[-1].type if inst.op in (op.CompositeExtract, op.CompositeInsert) else None
    steps: list[tuple[Inst, int]] = []
    for step, index in enumerate(_indexes(inst)):
        if whole is not None and whole.args:
            steps.append((whole, step))
            whole = member_type(whole, index)
    return steps
