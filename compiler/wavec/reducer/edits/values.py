"""Edits to the instructions inside blocks."""

from functools import partial
from itertools import islice
from typing import Final

from wavec.analysis.dominators import dominators_of
from wavec.ir.core import Inst
from wavec.ir.effects import WRITES, effect_of
from wavec.ir.module import Module
from wavec.ir.operands import initializer_of, pointer_of, storage_of, stored_value
from wavec.ir.pointers import is_access_chain, root_of
from wavec.ir.types import integer_value, is_pointer, storage_class
from wavec.reducer.constants import Filling
from wavec.reducer.draft import Change, Draft
from wavec.spirv import op
from wavec.spirv.enums import StorageClass
from wavec.spirv.opcode_traits import IS_TERMINATOR

OWN_STORAGE: Final = (StorageClass.Function, StorageClass.Private, StorageClass.Workgroup)
_NOT_OUTPUTS: Final = (op.FunctionCall, op.ControlBarrier, op.MemoryBarrier)
_OPERANDS_SEARCHED: Final = 32


def has_effect(module: Module, inst: Inst) -> bool:
    is_control = IS_TERMINATOR[inst.op] or inst.op in (op.SelectionMerge, op.LoopMerge)
    return not is_control and effect_of(module, inst) == WRITES


def is_output(module: Module, inst: Inst) -> bool:
    """Whether it has an effect outside the shader."""
    if inst.op in _NOT_OUTPUTS or not has_effect(module, inst):
        return False
    return not any(storage_class(arg.type) in OWN_STORAGE for arg in inst.args[:1])


def drop_outputs(draft: Draft) -> list[Change]:
    return [partial(draft.discard, inst) for inst in draft.code() if is_output(draft.module, inst)]


def drop_effects(draft: Draft) -> list[Change]:
    return [partial(draft.discard, inst) for inst in draft.code() if has_effect(draft.module, inst)]


def drop_users(draft: Draft) -> list[Change]:
    """An effect goes and its operands stay, since a test may need a value but not its use."""

    def drop(inst: Inst) -> None:
        draft.idle.update(arg.index for arg in inst.args if arg.block is not None)
        draft.discard(inst)

    return [partial(drop, inst) for inst in draft.code() if has_effect(draft.module, inst)]


def _values(draft: Draft) -> list[Inst]:
    parameters = [parameter for function in draft.module.functions for parameter in function.parameters]
    return [inst for inst in parameters + draft.code() if inst.use_count and inst.type is not None]


def _replace(inst: Inst, value: Inst | None) -> None:
    if value is not None and value is not inst:
        inst.replace_uses(value)
        if inst.op != op.FunctionParameter:
            inst.remove()


def use_constants(filling: Filling, draft: Draft) -> list[Change]:
    def fill(inst: Inst) -> None:
        _replace(inst, draft.constants.of(inst.type, filling, inst.index))

    return [partial(fill, inst) for inst in _values(draft) if not is_pointer(inst.type)]


def use_operands(choice: int, draft: Draft) -> list[Change]:
    """A value gives way to one of its type that it is computed from: the nearest, or for a `choice` of 1 the next."""

    def bypass(inst: Inst) -> None:
        sources = list(dict.fromkeys(inst.args))
        for source in islice(sources, _OPERANDS_SEARCHED):  # The list grows as it is walked.
            sources += [arg for arg in source.args if source.block is not None and arg not in sources]
        fitting = [each for each in sources if each.type is inst.type and _is_available(each, inst)]
        _replace(inst, fitting[choice] if choice < len(fitting) else None)

    return [partial(bypass, inst) for inst in _values(draft) if inst.args]


def _is_available(value: Inst, position: Inst) -> bool:
    """As the module was read."""
    if value.block is None or value.block is position.block:
        return value.op not in (op.Function, op.Nop) and value.offset < position.offset
    return dominators_of(value.block.function).dominates(value.block, position.parent())


def use_earlier_values(draft: Draft) -> list[Change]:
    """A value, a constant or a variable gives way to an earlier one of its type."""
    changes: list[Change] = []
    scopes = [[inst for block in each.blocks for inst in block.instructions()] for each in draft.module.functions]
    for scope in [draft.module.globals, *scopes]:
        latest: dict[Inst, Inst] = {}
        for inst in scope:
            if inst.type is not None and inst.use_count and not inst.is_debug_global:
                if (earlier := latest.get(inst.type)) is not None and _is_available(earlier, inst):
                    changes.append(partial(_merge, inst, earlier))
                latest[inst.type] = inst
    return changes


def _merge(inst: Inst, earlier: Inst) -> None:
    for user in inst.users():
        if user.op == op.EntryPoint and earlier in user.args:
            user.set_args([arg for arg in user.args if arg is not inst])
    _replace(inst, earlier)


def forward_stores(draft: Draft) -> list[Change]:
    """A load gives way to what was last stored there on every path. All computed indexes count as equal."""

    def forward(load: Inst, source: Inst) -> None:
        _replace(load, stored_value(source) if source.op == op.Store else initializer_of(source))

    changes: list[Change] = []
    for function in draft.module.functions:
        stores: dict[tuple[object, ...], list[Inst]] = {}
        for inst in (inst for block in function.blocks for inst in block.instructions()):
            if inst.op == op.Store:
                stores.setdefault(_place(pointer_of(inst)), []).append(inst)
            elif inst.op == op.Load:
                pointer = pointer_of(inst)
                earlier = (store for store in reversed(stores.get(_place(pointer), ())) if _is_available(store, inst))
                is_set = pointer.op == op.Variable and pointer.args and storage_of(pointer) in OWN_STORAGE
                if (source := next(earlier, pointer if is_set else None)) is not None:
                    changes.append(partial(forward, inst, source))
    return changes


def _place(pointer: Inst) -> tuple[object, ...]:
    indexes = pointer.args[1:] if is_access_chain(pointer) else []
    return (root_of(pointer), pointer.type, *map(integer_value, indexes))
