"""Edits to what stands outside the functions."""

import math
from functools import partial

from wavec.ir.core import Inst
from wavec.ir.operands import function_named, mode_kind
from wavec.ir.spec_constants import AT_DEFAULT, become_constant, fold_derived
from wavec.ir.subgroup_size import is_record
from wavec.ir.types import decorated_number, is_scalar
from wavec.reducer.draft import Change, Draft
from wavec.reducer.sweeping import removable
from wavec.spirv import op
from wavec.spirv.enums import AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, MemoryModel


def drop_idle(draft: Draft) -> list[Change]:
    """Unused functions, values, variables and types, and debug information."""
    return [partial(draft.idle.discard, inst.index) for inst in removable(draft.module) if inst.index in draft.idle]


def drop_notes(draft: Draft) -> list[Change]:
    """Names, source text and lines."""
    module = draft.module
    sources = [inst for inst in module.sources if inst.op != op.String and not is_record(inst)]
    changes: list[Change] = [inst.remove for inst in sources + module.names + module.processes]
    return changes + [partial(setattr, inst, "location", None) for inst in module.arena if inst.location is not None]


def drop_declarations(draft: Draft) -> list[Change]:
    """Capabilities, extensions, execution modes and decorations."""
    module = draft.module
    features = [inst for inst in module.preamble if inst.op in (op.Capability, op.Extension)]
    features = [inst for inst in features if inst.literals != [Capability.Shader]]  # Or one that implies it would stay.
    return [inst.remove for inst in features + module.execution_modes + module.annotations]


def use_plain_memory(draft: Draft) -> list[Change]:
    """A model and its capability can only go together."""

    def use(model: Inst, place: int, kind: int, capability: int) -> None:
        model.literals = [*model.literals[:place], kind, *model.literals[place + 1 :]]
        for inst in draft.module.preamble:
            if inst.op == op.Capability and inst.literals == [capability]:
                inst.remove()
        for inst in draft.code():
            if inst.op in (op.Load, op.Store):
                inst.rewrite(inst.op, inst.args[: 1 + (inst.op == op.Store)])

    plain = [
        (AddressingModel.Logical, Capability.PhysicalStorageBufferAddresses),
        (MemoryModel.GLSL450, Capability.VulkanMemoryModel),
    ]
    return [
        partial(use, model, place, kind, capability)
        for model in draft.module.preamble
        for place, (kind, capability) in enumerate(plain)
        if model.op == op.MemoryModel and model.literals[place] != kind
    ]


def fix_workgroups(size: int, draft: Draft) -> list[Change]:
    """A larger workgroup, or one that constants size, gets that many invocations."""
    module = draft.module
    constants = [inst for inst in module.globals if decorated_number(inst, Decoration.BuiltIn) == BuiltIn.WorkgroupSize]

    def fix(mode: Inst) -> None:
        mode.rewrite(op.ExecutionMode, [function_named(mode)], [ExecutionMode.LocalSize, size, 1, 1])
        for constant in constants:
            for annotation in constant.decorations or ():
                annotation.remove()
            constant.decorations = None

    return [
        partial(fix, mode)
        for mode in module.execution_modes
        if mode_kind(mode) == ExecutionMode.LocalSizeId
        or (mode_kind(mode) == ExecutionMode.LocalSize and (constants or math.prod(mode.literals[1:]) > size))
    ]


def fix_spec_constants(draft: Draft) -> list[Change]:
    """One gets its default, and one that is computed gets its value if that is known, or else 1."""

    def fix(constant: Inst) -> None:
        for annotation in constant.decorations or ():
            if annotation.literals[0] == Decoration.SpecId:
                annotation.remove()
        if constant.op in AT_DEFAULT:
            constant.op = AT_DEFAULT[constant.op]
        fold_derived(constant)
        if constant.op == op.SpecConstantOp and is_scalar(constant.type):
            become_constant(constant, 1)

    opcodes = (*AT_DEFAULT, op.SpecConstantOp, op.SpecConstantComposite)
    return [partial(fix, inst) for inst in reversed(draft.module.globals) if inst.op in opcodes]
