"""Gives each variable a home: registers, an offset in some memory, or a descriptor."""

from __future__ import annotations

from typing import Final, final

from wavec.backend import layout as kinds
from wavec.backend import program as wave
from wavec.backend.layout import Layout
from wavec.backend.program import ImageType, Resource, Varying
from wavec.backend.select.builder import ZERO, Builder, constant
from wavec.backend.select.layouts import Layouts
from wavec.backend.select.pointers import HANDLE, REGISTERS, Pointer, space_of
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.device_operands import HEAP_SET
from wavec.ir.handles import IS_HANDLE_TYPE
from wavec.ir.memory_layout import aligned, members_of
from wavec.ir.module import Module
from wavec.ir.operands import (
    base_of,
    callee_of,
    decoration_value,
    element_type,
    initializer_of,
    is_signed,
    sampled_type,
    storage_of,
    stored_value,
    underlying_image,
)
from wavec.ir.pointers import data_type, is_access_chain, without_arrays
from wavec.ir.types import UNKNOWN, integer_value, is_array, is_pointer, member_count, member_type, pointee
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass
from wavec.spirv.grammar import enumerant_name

_MAX_REGISTER_WORDS: Final = 256
# The estimate counts an access to these and no more.
_SIMULATED_SPACES: Final = {
    StorageClass.RayPayloadKHR: wave.SCRATCH,
    StorageClass.CallableDataKHR: wave.SCRATCH,
    StorageClass.IncomingRayPayloadKHR: wave.OUTPUT,
    StorageClass.IncomingCallableDataKHR: wave.OUTPUT,
    StorageClass.HitAttributeKHR: wave.OUTPUT,
    StorageClass.TaskPayloadWorkgroupEXT: wave.OUTPUT,
    StorageClass.ShaderRecordBufferKHR: wave.BUFFER,
}
_UNBOUND_KEYS: Final = {
    StorageClass.PushConstant: wave.PUSH_CONSTANTS,
    StorageClass.ShaderRecordBufferKHR: wave.SHADER_RECORD,
}


@final
class Variables:
    def __init__(self, module: Module, layouts: Layouts, builder: Builder) -> None:
        self.module = module
        self.layouts = layouts
        self.builder = builder
        self.program = builder.program
        self.initialised: list[Inst] = []  # Global variables in use that have an initializer.
        self._heaps: dict[Inst, int] = {}  # The number of the resource for each type of descriptor.

    def place(self, variable: Inst) -> Pointer:
        storage, program = storage_of(variable), self.program
        content = data_type(variable)
        space = space_of(storage) if self.layouts.is_measured else _SIMULATED_SPACES.get(storage, space_of(storage))
        if content is not None and (space == wave.BUFFER or storage == StorageClass.UniformConstant):
            pointer = self._bind(variable, content)
            if pointer is not None:
                return pointer
        if content is None or space == wave.OTHER or space == wave.BUFFER:
            self.builder.cannot_simulate(
                f"it uses {enumerant_name('StorageClass', storage)} memory that is not modelled"
            )
            return Pointer(wave.OTHER, None if content is None else self.layouts.of[content], [ZERO])
        layout = self.layouts.of[content]
        if initializer_of(variable) is not None:
            if space == wave.SHARED:
                program.shared_is_zeroed = True
            elif variable.block is None:
                self.initialised.append(variable)
        if space == wave.SCRATCH and layout.words <= _MAX_REGISTER_WORDS and self._is_indexed_statically(variable):
            words = self.layouts.word_kinds(content)
            regs = [self.builder.reg(wave.MASK if kind == kinds.BOOL else wave.VECTOR) for kind in words]
            for reg in regs:
                reg.is_variable = True
            return Pointer(REGISTERS, layout, regs)
        return Pointer(space, layout, [ZERO], self._reserve(variable, content, space, layout))

    def heap(self, content: Inst, binding: int) -> Pointer:
        """To all the descriptors of that type."""
        resources, layout = self.program.resources, self.layouts.of[content]
        if content not in self._heaps:
            self._heaps[content] = len(resources)
            resource = Resource("heap", (HEAP_SET, binding), 0)
            image = underlying_image(content) if content.op == op.TypeSampledImage else content
            if content.op == op.TypeBufferEXT:
                resource.layout, resource.is_writable = layout, content.literals[0] == StorageClass.StorageBuffer
            elif image.op == op.TypeImage:
                resource.image_type = image_type(image)
                resource.is_writable = resource.image_type.storage
            resources.append(resource)
        pointer = Pointer(HANDLE, layout, constant(self._heaps[content] << wave.DESCRIPTOR_SHIFT).regs)
        pointer.levels = [0]
        return pointer

    def _reserve(self, variable: Inst, content: Inst, space: int, layout: Layout) -> int:
        program, size = self.program, aligned(layout.size, 4)
        alignment = max(layout.alignment, 4)
        if space == wave.SCRATCH:
            offset = aligned(program.scratch_bytes, alignment)
            program.scratch_bytes = offset + size
        elif space == wave.SHARED:
            # Workgroup variables that are blocks all alias one another.
            offset = 0 if content.has_decoration(Decoration.Block) else aligned(program.shared_bytes, alignment)
            program.shared_bytes = max(program.shared_bytes, offset + size)
        elif space == wave.INPUT:
            offset = aligned(program.input_bytes, alignment)
            program.input_bytes = offset + size
            program.inputs.append(self._varying(variable, content, offset))
        else:
            offset = aligned(program.output_bytes, alignment)
            program.output_bytes = offset + size
            program.outputs.append(self._varying(variable, content, offset))
        return offset

    def _varying(self, variable: Inst, content: Inst, offset: int) -> Varying:
        varying = Varying(self.layouts.name_of(variable), self.layouts.of[content], offset)
        varying.built_in = _decorated(variable, Decoration.BuiltIn, -1)
        varying.storage, block = storage_of(variable), without_arrays(content)
        members = members_of(block) if block.op == op.TypeStruct else []
        locations = [member.location for member in members if member.location != UNKNOWN]
        location = _decorated(variable, Decoration.Location, min(locations) if locations else -1)
        varying.slot = (
            location,
            _decorated(variable, Decoration.Component, 0),
            _decorated(variable, Decoration.Index, 0),
        )
        varying.is_flat = variable.has_decoration(Decoration.Flat)
        return varying

    def _bind(self, variable: Inst, content: Inst) -> Pointer | None:
        storage, levels, count = storage_of(variable), list[int](), 1
        while is_array(content) and storage != StorageClass.PushConstant:  # The measured copy has tables there.
            levels.append(self.layouts.of[content].count)
            count *= levels[-1]
            content = element_type(content)
        is_handle = IS_HANDLE_TYPE[content.op] != 0
        if is_handle != (storage == StorageClass.UniformConstant) or count >> wave.DESCRIPTOR_SHIFT:
            return None
        if len(self.program.resources) >> (32 - wave.DESCRIPTOR_SHIFT):
            return None
        key = (_decorated(variable, Decoration.DescriptorSet, 0), _decorated(variable, Decoration.Binding, 0))
        resource = Resource(self.layouts.name_of(variable), _UNBOUND_KEYS.get(storage, key), count)
        descriptor = constant(len(self.program.resources) << wave.DESCRIPTOR_SHIFT).regs
        self.program.resources.append(resource)
        layout = self.layouts.of[content]
        if is_handle:
            image = underlying_image(content) if content.op == op.TypeSampledImage else content
            if image.op == op.TypeImage:
                resource.image_type = image_type(image)
                resource.is_writable = resource.image_type.storage and not variable.has_decoration(
                    Decoration.NonWritable
                )
        else:
            resource.layout = layout
            resource.is_writable = storage == StorageClass.StorageBuffer or content.has_decoration(
                Decoration.BufferBlock
            )
        pointer = (
            Pointer(HANDLE, layout, descriptor) if is_handle else Pointer(wave.BUFFER, layout, [*descriptor, ZERO])
        )
        pointer.levels = levels
        return pointer

    def _is_indexed_statically(self, variable: Inst) -> bool:
        pending = [variable]
        seen = {variable}
        while pending:
            pointer = pending.pop()
            for user in pointer.users():
                derived: list[Inst] = []
                if user.op == op.FunctionCall:
                    parameters = self.module.function_of[callee_of(user)].parameters
                    derived = [parameters[slot] for slot in range(len(parameters)) if user.args[slot + 1] is pointer]
                elif user.op == op.CopyObject or (is_access_chain(user) and _has_static_path(user)):
                    derived = [user]
                elif user.op == op.Store:
                    if is_pointer(stored_value(user).type) and stored_value(user) is pointer:
                        return False
                elif user.op not in (op.Load, op.CopyMemory, op.EntryPoint) and not is_debug(self.module, user):
                    return False
                pending += [inst for inst in derived if inst not in seen]
                seen.update(derived)
        return variable.op == op.Variable


def image_type(declaration: Inst) -> ImageType:
    dim, _, arrayed, multisampled, sampled, texel_format = declaration.literals[:6]
    texel = sampled_type(declaration)
    kind = kinds.FLOAT if texel.op != op.TypeInt else kinds.SINT if is_signed(texel) else kinds.UINT
    return ImageType(dim, arrayed == 1, multisampled == 1, sampled == 2, texel_format, kind)


def _has_static_path(chain: Inst) -> bool:
    content = pointee(base_of(chain).type)
    for index in chain.args[1:]:
        if content is None or not 0 <= integer_value(index) < member_count(content):
            return False
        content = member_type(content, integer_value(index))
    return True


def _decorated(inst: Inst, decoration: int, default: int) -> int:
    annotation = inst.decoration(decoration)
    return default if annotation is None else decoration_value(annotation)
