"""Converts a value to a type that has the same members in another layout."""

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import array_length, element_type, wrapped_type
from wavec.ir.types import member_count, member_type
from wavec.passes.memory.copies.places import is_wrapper
from wavec.spirv import op

MAX_CONVERSION: Final = 256
_COPY_LOGICAL_VERSION: Final = 0x10400


def conversion_cost(module: Module, source: Inst, wanted: Inst) -> int:
    """About how many instructions it takes. Counting stops past `MAX_CONVERSION`."""
    cost, pending = 0, [(source, wanted)]
    while pending and cost <= MAX_CONVERSION:
        source, wanted = pending.pop()
        if source is wanted:
            continue
        cost += 1
        if _can_copy_logically(module, source, wanted):
            continue
        if is_wrapper(source) or is_wrapper(wanted):
            pending.append((_unwrapped(source), _unwrapped(wanted)))
            continue
        count = member_count(wanted)
        if not 0 < count <= MAX_CONVERSION:
            return MAX_CONVERSION + 1
        cost += count
        pending += [(member_type(source, index), member_type(wanted, index)) for index in range(count)]
    return cost


def become_converted(module: Module, result: Inst, value: Inst) -> None:
    """Rewrite `result` to give `value`, which has another type, in its own type."""
    pending = [(result, value)]
    while pending:
        result, value = pending.pop()
        source, wanted = value.result_type(), result.result_type()
        if _can_copy_logically(module, source, wanted):
            result.rewrite(op.CopyLogical, [value])
        elif is_wrapper(source) and wrapped_type(source) is wanted:
            result.rewrite(op.CompositeExtract, [value], [0])
        elif is_wrapper(source) and not is_wrapper(wanted):
            pending.append((result, _extract(module, result, value, 0)))
        else:
            parts: list[Inst] = []
            for index in range(member_count(wanted)):
                adds_wrapper = is_wrapper(wanted) and not is_wrapper(source)
                part = value if adds_wrapper else _extract(module, result, value, index)
                if part.type is not member_type(wanted, index):
                    converted = module.new_before(result, op.Undef, member_type(wanted, index), [])
                    pending.append((converted, part))
                    part = converted
                parts.append(part)
            result.rewrite(op.CompositeConstruct, parts)


def _extract(module: Module, position: Inst, value: Inst, index: int) -> Inst:
    return module.new_before(position, op.CompositeExtract, member_type(value.result_type(), index), [value], [index])


def _unwrapped(value_type: Inst) -> Inst:
    return wrapped_type(value_type) if is_wrapper(value_type) else value_type


def _can_copy_logically(module: Module, source: Inst, wanted: Inst) -> bool:
    if module.version < _COPY_LOGICAL_VERSION:
        return False
    pending = [(source, wanted)]
    compared: set[tuple[int, int]] = set()
    while pending:
        source, wanted = pending.pop()
        if source is wanted or (source.index, wanted.index) in compared:
            continue
        compared.add((source.index, wanted.index))
        if source.op != wanted.op or member_count(source) != member_count(wanted):
            return False
        if source.op == op.TypeStruct:
            pending += [(source.args[index], wanted.args[index]) for index in range(len(source.args))]
        elif source.op == op.TypeArray and (member_count(source) > 0 or array_length(source) is array_length(wanted)):
            pending.append((element_type(source), element_type(wanted)))
        else:
            return False
    return True
