"""Simplifies extracts, and the building of structs, arrays and matrices. Vectors are built in `vectors`."""

from typing import Final

from wavec.ir.constants import IS_KNOWN
from wavec.ir.core import Inst
from wavec.ir.handles import is_data
from wavec.ir.operands import composite_of, first_vector, inserted_into, inserted_value, operand_of, second_vector
from wavec.ir.types import is_op, is_scalar, lane_count, lane_of_parts, member_count
from wavec.passes.context import PassContext
from wavec.spirv import op

UNDEFINED_LANE: Final = 0xFFFFFFFF
_MAX_STEPS: Final = 64  # How far one extract looks back, which keeps long chains of inserts linear.
MAX_INDEXES: Final = 255
_MAX_REBUILT_MEMBERS: Final = 16


def _has_members(value: Inst) -> bool:
    return member_count(value.result_type()) > 0


def has_countable_lanes(inst: Inst) -> bool:
    """False for a shuffle or construct that takes a vector whose size is an id, and so may be unknown."""
    for arg in inst.args:
        if is_op(arg.type, op.TypeVectorIdEXT):
            return False
    return True


def simplify_extract(context: PassContext, inst: Inst) -> Inst | None:
    """Follow the path back through whatever put the composite together."""
    source, path = composite_of(inst), inst.literals
    for _ in range(_MAX_STEPS):
        if not path:
            return source
        opcode = source.op
        if opcode == op.CompositeInsert:
            written = source.literals
            common = min(len(written), len(path))
            if written[:common] != path[:common]:
                source = inserted_into(source)
            elif len(written) <= len(path):
                source, path = inserted_value(source), path[common:]
            else:
                break
        elif opcode == op.CompositeExtract and len(source.literals) + len(path) <= MAX_INDEXES:
            source, path = composite_of(source), source.literals + path
        elif opcode == op.VectorShuffle and has_countable_lanes(source):
            lane, first = source.literals[path[0]], lane_count(first_vector(source).type)
            if lane == UNDEFINED_LANE:
                return context.pool().undef(inst.result_type())
            source, path = (first_vector(source), [lane]) if lane < first else (second_vector(source), [lane - first])
        elif opcode == op.CompositeConstruct and source.result_type().op == op.TypeVector:
            if not has_countable_lanes(source):
                break
            source, lane = lane_of_parts(source.args, path[0])
            path = [lane] if source.result_type().op == op.TypeVector else []
        elif opcode == op.CompositeConstruct and _has_members(source):
            source, path = source.args[path[0]], path[1:]
        elif (IS_KNOWN[opcode] or opcode == op.Undef or opcode == op.SpecConstantComposite) and _has_members(source):
            if source.decorations is not None and opcode == op.SpecConstantComposite:
                break
            source, path = context.pool().member(source, path[0]), path[1:]
        elif opcode == op.CopyLogical and _is_same_in_any_layout(inst.result_type()):
            source = operand_of(source)
        else:
            break
    if source is composite_of(inst):
        return None
    if not path:
        return source
    inst.rewrite(op.CompositeExtract, [source], path)
    return inst


def _is_same_in_any_layout(value_type: Inst) -> bool:
    return is_scalar(value_type) or value_type.op == op.TypeVector or value_type.op == op.TypeMatrix


def simplify_construct(context: PassContext, inst: Inst) -> Inst | None:
    """A constant, or the composite that all members were just extracted from."""
    parts, result_type = inst.args, inst.result_type()
    if member_count(result_type) != len(parts) or not parts:
        return None
    if all(IS_KNOWN[part.op] for part in parts):
        return context.pool().composite(result_type, parts)
    first = parts[0]
    if first.op != op.CompositeExtract:
        return None
    source, prefix = composite_of(first), first.literals[:-1]
    for index in range(len(parts)):
        part = parts[index]
        if part.op != op.CompositeExtract or composite_of(part) is not source or part.literals != [*prefix, index]:
            return None
    found = source.result_type()
    for index in prefix:
        found = found.args[index if found.op == op.TypeStruct else 0]
    if found is not result_type:
        return None
    if not prefix:
        return source
    inst.rewrite(op.CompositeExtract, [source], prefix)
    return inst


def simplify_insert(context: PassContext, inst: Inst) -> Inst | None:
    value, target, path = inserted_value(inst), inserted_into(inst), inst.literals
    if value.op == op.CompositeExtract and composite_of(value) is target and value.literals == path:
        return target
    if target.op == op.CompositeInsert and target.literals[: len(path)] == path:
        inst.set_arg(1, inserted_into(target))
        return inst
    result_type = inst.result_type()
    count = member_count(result_type)
    if len(path) > 1 or result_type.op == op.TypeVector or not 0 < count <= _MAX_REBUILT_MEMBERS:
        return None
    if target.op == op.CompositeConstruct:
        parts = list(target.args)
    elif (IS_KNOWN[target.op] or target.op == op.Undef) and is_data(result_type):
        parts = [context.pool().member(target, index) for index in range(count)]
    else:
        return None
    parts[path[0]] = value
    inst.rewrite(op.CompositeConstruct, parts)
    return inst
