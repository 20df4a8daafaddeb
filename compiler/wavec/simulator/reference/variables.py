"""Gives each variable its place: rows of its own, or a region of memory."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import NO_ARGS, Inst, is_member_decoration
from wavec.ir.device_operands import HEAP_SET
from wavec.ir.handles import IS_HANDLE_TYPE
from wavec.ir.memory_layout import aligned, members_of
from wavec.ir.operands import initializer_of, member_decoration_kind, storage_of, underlying_image
from wavec.ir.pointers import data_type, without_arrays
from wavec.ir.types import UNKNOWN, decorated_number, is_array
from wavec.simulator.engine import isa
from wavec.simulator.interface import PUSH_CONSTANTS, SHADER_RECORD, VARYING_CLASSES, Binding, Interface, Region, Slot
from wavec.simulator.number_types import CannotRunError
from wavec.simulator.reference.context import IN_ROWS, Pointer, Translation
from wavec.simulator.reference.memory import store
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Decoration, StorageClass
from wavec.spirv.grammar import enumerant_name

_BOUND_CLASSES: Final = (StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.UniformConstant)
_UNBOUND_BUFFERS: Final = {StorageClass.PushConstant: PUSH_CONSTANTS, StorageClass.ShaderRecordBufferKHR: SHADER_RECORD}
_OF_WAVES: Final = frozenset(
    [
        *(BuiltIn.SubgroupSize, BuiltIn.NumSubgroups, BuiltIn.SubgroupId, BuiltIn.SubgroupLocalInvocationId),
        *range(BuiltIn.SubgroupEqMask, BuiltIn.SubgroupLtMask + 1),
    ]
)


def declare_variable(translation: Translation, variable: Inst) -> None:
    """It gets its first value here too. One that cannot be modelled is refused only where it is used."""
    try:
        pointer = translation.pointers[variable] = _place(translation, variable)
    except CannotRunError as reason:
        translation.refusals[variable] = str(reason)
        return
    pointer.is_ordered = variable.has_decoration(Decoration.Coherent) or variable.has_decoration(Decoration.Volatile)
    code, shape, initializer = translation.code, pointer.shape, initializer_of(variable)
    if shape is None:
        return
    if initializer is None:
        if pointer.storage in IN_ROWS:
            code.emit(isa.FORGET, code.bits_of(pointer.base), x=shape.rows)
    elif pointer.storage == StorageClass.Workgroup:
        code.shared_is_zeroed = True
    else:
        store(translation, pointer, shape, translation.rows(initializer), False)


def _place(translation: Translation, variable: Inst) -> Pointer:
    code, storage, content = translation.code, storage_of(variable), data_type(variable)
    refusal = f"it uses {enumerant_name('StorageClass', storage)} memory that is not modelled"
    if content is None:
        raise CannotRunError(refusal)
    shape = translation.shapes.of[content]
    if storage in IN_ROWS:
        return Pointer(storage, shape, code.constant(code.rows(shape.rows)))
    if storage == StorageClass.Workgroup:
        pointer = Pointer(storage, shape, code.constant(isa.BOUND | isa.SHARED_REGION << isa.REGION_SHIFT))
        # Blocks all alias one another.
        pointer.offset = 0 if content.has_decoration(Decoration.Block) else aligned(code.shared_bytes, 8)
        code.shared_bytes = max(code.shared_bytes, pointer.offset + shape.size)
        return pointer
    levels: list[int] = []
    if storage in VARYING_CLASSES:
        slot = _slot(variable, without_arrays(content))
        region = code.interface.varying(code.model, slot, shape.size)
        code.note_varying(region)
        code.depends_on_waves = code.depends_on_waves or slot.built_in in _OF_WAVES
    elif storage in _UNBOUND_BUFFERS:
        region = code.interface.buffer(_UNBOUND_BUFFERS[storage], 1, False)
    elif storage in _BOUND_CLASSES and (storage == StorageClass.UniformConstant) == bool(
        IS_HANDLE_TYPE[without_arrays(content).op]
    ):
        count = 1
        while is_array(content):
            levels.append(shape.count)
            count, content, shape = count * shape.count, content.args[0], shape.members[0]
        if count >= isa.ELEMENTS:
            raise CannotRunError(f"it has an array of {count} descriptors")
        region = _bound_region(translation, variable, content, count)
    else:
        raise CannotRunError(refusal)
    pointer = Pointer(storage, shape, code.constant(region.address))
    pointer.levels, pointer.region = levels, region
    return pointer


def heap_pointer(translation: Translation, descriptor: Inst, binding: int) -> Pointer:
    """To all the descriptors of that type."""
    interface = translation.code.interface
    if descriptor.op == op.TypeBufferEXT:
        region = interface.buffer((HEAP_SET, binding), 0, descriptor.literals[0] == StorageClass.StorageBuffer)
    else:
        region = _handle_region(interface, (HEAP_SET, binding), descriptor, 0)
    pointer = Pointer(
        StorageClass.UniformConstant, translation.shapes.of[descriptor], translation.code.constant(region.address)
    )
    pointer.levels, pointer.region = [0], region
    return pointer


def _number(variable: Inst, decoration: int) -> int:
    return max(decorated_number(variable, decoration), 0)


def _slot(variable: Inst, block: Inst) -> Slot:
    members = members_of(block) if block.op == op.TypeStruct else []
    built_ins = [member.builtin for member in members if member.builtin != UNKNOWN]
    locations = [member.location for member in members if member.location != UNKNOWN]
    location = decorated_number(variable, Decoration.Location)
    return Slot(
        storage=storage_of(variable),
        built_in=built_ins[0] if built_ins else decorated_number(variable, Decoration.BuiltIn),
        is_block=bool(built_ins),
        location=min(locations) if location == UNKNOWN and locations else location,
        component=_number(variable, Decoration.Component),
        index=_number(variable, Decoration.Index),
        is_flat=variable.has_decoration(Decoration.Flat),
    )


def _bound_region(translation: Translation, variable: Inst, content: Inst, count: int) -> Region:
    interface = translation.code.interface
    binding = (_number(variable, Decoration.DescriptorSet), _number(variable, Decoration.Binding))
    if not IS_HANDLE_TYPE[content.op]:
        is_storage = storage_of(variable) == StorageClass.StorageBuffer or content.has_decoration(
            Decoration.BufferBlock
        )
        region = interface.buffer(binding, count, False)
        if is_storage and not _is_read_only(variable, content):
            region.traits |= isa.CAN_RACE
        elif not is_storage:
            region.is_uniform = True
        return region
    return _handle_region(interface, binding, content, count)


def _handle_region(interface: Interface, binding: Binding, content: Inst, count: int) -> Region:
    image = underlying_image(content) if content.op == op.TypeSampledImage else content
    if image.op != op.TypeImage:
        return interface.sampler(binding)
    dim, _, arrayed, multisampled, sampled = image.literals[:5]
    return interface.image(binding, count, dim, arrayed == 1, multisampled == 1, sampled == 2)


def _is_read_only(variable: Inst, block: Inst) -> bool:
    marks = [
        annotation
        for annotation in block.decorations or NO_ARGS
        if is_member_decoration(annotation) and member_decoration_kind(annotation) == Decoration.NonWritable
    ]
    return variable.has_decoration(Decoration.NonWritable) or len(marks) == len(block.args)
