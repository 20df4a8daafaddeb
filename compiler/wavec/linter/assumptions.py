"""What the lint takes on trust, though the compiler may not, so that it does not report shaders that are right."""

from __future__ import annotations

from typing import Final

from wavec.analysis.divergence.assumptions import Assumptions
from wavec.analysis.divergence.scopes import QUAD
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import base_of, first_index, image_dimension, image_of, pointer_of
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import integer_value, pointee, storage_class
from wavec.linter.lane_steps import BUFFERS
from wavec.linter.whole_workgroups import deciding_values, without_common_offset
from wavec.spirv import op
from wavec.spirv.enums import Decoration, Dim, StorageClass
from wavec.spirv.opcode_traits import opcode_set, opcodes_ending, opcodes_in

NEEDS_QUAD: Final = opcode_set([*opcodes_in("Derivative"), *opcodes_ending("ImplicitLod"), op.ImageQueryLod])
_SHARED: Final = frozenset([*BUFFERS, StorageClass.Workgroup, StorageClass.TaskPayloadWorkgroupEXT])


def assumptions_for(module: Module, scope: int, workgroup_shape: list[int] | None) -> Assumptions:
    assumed = Assumptions()
    for inst in module.arena:
        if inst.block is None:
            continue
        if _agrees_without_races(inst) or (scope == QUAD and _loads_flat_member(inst)):
            assumed.add(inst, inst.args)
        elif workgroup_shape is not None and (values := deciding_values(inst, workgroup_shape)) is not None:
            assumed.add(inst, values)
        elif (values := without_common_offset(inst)) is not None:
            assumed.add(inst, values)
    return assumed


def _agrees_without_races(inst: Inst) -> bool:
    """Lanes that read or sample one place together get one value, unless the shader has a race.

    A compiler may not count on that, so the analysis does not. A shader may: it is how a workgroup agrees on a flag.
    """
    if inst.op == op.Load:
        return storage_class(pointer_of(inst).type) in _SHARED
    if inst.op == op.ImageRead or inst.op == op.ImageSparseRead:
        dimension = image_dimension(image_of(inst).result_type())
        return dimension != Dim.SubpassData
    is_coarse = op.DPdxCoarse <= inst.op <= op.FwidthCoarse  # Those are uniform in a quad whatever they get.
    return NEEDS_QUAD[inst.op] != 0 and not is_coarse


def _loads_flat_member(inst: Inst) -> bool:
    """The analysis knows that a flat variable is uniform in a quad. So is a flat member of a block."""
    if inst.op != op.Load or storage_class(pointer_of(inst).type) != StorageClass.Input:
        return False
    pointer = pointer_of(inst)
    while is_access_chain(pointer):
        block = pointee(base_of(pointer).type)
        if block is not None and block.op == op.TypeStruct and len(pointer.args) > 1:
            mark = [integer_value(first_index(pointer)), Decoration.Flat]
            if any(annotation.literals == mark for annotation in block.decorations or []):
                return True
        pointer = base_of(pointer)
    return False
