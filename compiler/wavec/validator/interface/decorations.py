"""What single decorations ask of the values and types that carry them."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst, is_member_decoration
from wavec.ir.debug_info import is_non_semantic
from wavec.ir.operands import (
    decorated_member,
    decoration_value,
    element_type,
    image_usage,
    pointer_of,
    storage_of,
    target_of,
)
from wavec.ir.pointers import data_type, without_array
from wavec.ir.types import (
    UNKNOWN,
    bit_width,
    integer_value,
    is_array,
    is_op,
    lane_count,
    pointee,
    scalar_of,
    storage_class,
)
from wavec.spirv import op
from wavec.spirv.enums import Capability, Decoration, FPFastMathMode, FPRoundingMode, LinkageType, Scope, StorageClass
from wavec.spirv.grammar import enumerant_name, opcode_name
from wavec.spirv.opcode_traits import IS_CONSTANT, IS_TYPE, opcode_set
from wavec.validator.interface.survey import InterfaceSurvey, is_input_or_output, is_variable
from wavec.validator.interface.type_layouts import HAS_BLOCK

_MAY_WRAP: Final = opcode_set(
    [op.IAdd, op.ISub, op.IMul, op.ShiftLeftLogical, op.SNegate, op.ExtInst, op.ExtInstWithForwardRefsKHR]
)
_ROUNDED_STORAGE: Final = (
    StorageClass.StorageBuffer,
    StorageClass.PhysicalStorageBuffer,
    StorageClass.Uniform,
    StorageClass.PushConstant,
    StorageClass.Input,
    StorageClass.Output,
)


def check_meaning(survey: InterfaceSurvey, inst: Inst) -> None:
    """`inst` gives a decoration, itself or through a group, to a target or to a member that exists."""
    target = target_of(inst)
    on_member = is_member_decoration(inst)
    kind = inst.literals[1 if on_member else 0]
    if kind == Decoration.Offset or kind == Decoration.Binding or kind == Decoration.DescriptorSet:
        return
    if kind == Decoration.GLSLShared or kind == Decoration.GLSLPacked:
        if survey.vulkan:
            survey.error(inst, "decoration.environment", f"Vulkan has no {_name(kind)} layout", "GLSLShared-04669")
    elif kind == Decoration.FPFastMathMode:
        check_fast_math_flags(survey, inst, inst.literals[-1])
    elif target.op == op.DecorationGroup:
        return
    elif kind == Decoration.BuiltIn:
        survey.builtins.append(inst)
    elif kind == Decoration.Component:
        _check_component(survey, inst, on_member)
    elif kind == Decoration.Coherent or kind == Decoration.Volatile:
        if survey.context.has(Capability.VulkanMemoryModel):
            message = f"the Vulkan memory model replaces the {_name(kind)} decoration with operands of each access"
            survey.error(inst, "decoration.memory-model", message)
    elif not on_member:
        needed = _unmet_need(survey, inst, kind)
        if needed:
            survey.error(
                inst, "decoration.target", f"{_name(kind)} must go on {needed}, not on this {opcode_name(target.op)}"
            )


def check_fast_math_flags(survey: InterfaceSurvey, inst: Inst, flags: int) -> None:
    implied = FPFastMathMode.AllowContract | FPFastMathMode.AllowReassoc
    if flags & FPFastMathMode.AllowTransform and flags & implied != implied:
        survey.error(inst, "decoration.fast-math", "AllowTransform needs both AllowContract and AllowReassoc")


def _unmet_need(survey: InterfaceSurvey, inst: Inst, kind: int) -> str:
    target = target_of(inst)
    if kind == Decoration.Location:
        return "" if is_variable(target) else "a variable or a struct member"
    if kind == Decoration.RelaxedPrecision:
        return "a value or a struct member" if IS_TYPE[target.op] else ""
    if kind == Decoration.Block or kind == Decoration.BufferBlock:
        return "" if target.op == op.TypeStruct else "a struct type"
    if kind == Decoration.ArrayStride or kind == Decoration.ArrayStrideIdEXT:
        struct = survey.struct_of(element_type(target)) if is_array(target) else None
        if struct is not None and (struct.block or struct.buffer_block) and survey.context.has(Capability.Shader):
            return "an array of something other than blocks"
    elif kind == Decoration.NonReadable:
        return "" if _is_image_or_buffer(survey, target) else "a storage image or a buffer"
    elif kind == Decoration.UTFEncodedKHR:
        is_text = is_array(target) and is_op(element_type(target), op.TypeInt) and bit_width(element_type(target)) == 8
        return "" if is_text else "an array of 8-bit integers"
    elif kind == Decoration.NonWritable:
        if target.op == op.BufferPointerEXT and storage_class(target.type) == StorageClass.Uniform:
            return "a pointer to a storage buffer"
        is_local = is_variable(target) and storage_of(target) in (StorageClass.Function, StorageClass.Private)
        if not (is_local and survey.module.version >= 0x10400) and not _is_image_or_buffer(survey, target):
            return "a storage image, a buffer or, from SPIR-V 1.4, a Private or Function variable"
    elif kind == Decoration.NoSignedWrap or kind == Decoration.NoUnsignedWrap:
        return "" if _MAY_WRAP[target.op] else "integer arithmetic that can wrap"
    elif kind == Decoration.Uniform or kind == Decoration.UniformId:
        if target.type is None or is_op(target.type, op.TypeVoid):
            return "a value"
        if len(inst.args) > 1:
            _check_uniform_scope(survey, inst, inst.args[1])
    elif kind == Decoration.FPRoundingMode and survey.context.has(Capability.Shader):
        if target.op != op.FConvert:
            return "an OpFConvert"
        _check_rounding(survey, inst, target)
    elif kind == Decoration.LinkageAttributes and inst.literals[-1] == LinkageType.Import:
        if target.op == op.Variable and target.args and target.block is None:
            survey.error(target, "linkage.initializer", "an imported variable cannot have an initializer")
    return ""


def _is_image_or_buffer(survey: InterfaceSurvey, target: Inst) -> bool:
    if target.op == op.RawAccessChainNV or is_op(target.type, op.TypeUntypedPointerKHR):
        return True
    if target.op != op.Variable and target.op != op.FunctionParameter and target.op != op.BufferPointerEXT:
        return False
    content = pointee(target.type)
    if content is None:
        return False
    storage, data = storage_class(target.type), without_array(content)
    if storage == StorageClass.TileAttachmentQCOM:
        return True
    if storage == StorageClass.UniformConstant:
        return data.op == op.TypeTensorARM or (data.op == op.TypeImage and image_usage(data) == 2)
    struct = survey.struct_of(data)
    if storage == StorageClass.Uniform:
        return struct is not None and (struct.block or struct.buffer_block)
    in_buffer = storage == StorageClass.StorageBuffer or storage == StorageClass.PhysicalStorageBuffer
    return target.op == op.BufferPointerEXT or (in_buffer and struct is not None and struct.block)


def _check_uniform_scope(survey: InterfaceSurvey, inst: Inst, scope: Inst) -> None:
    value = integer_value(scope)
    if not is_op(scope.type, op.TypeInt) or bit_width(scope.type) != 32:
        survey.error(inst, "decoration.scope", "the scope must be a 32-bit integer")
    elif value == UNKNOWN:
        cooperative = survey.context.has(Capability.CooperativeMatrixNV) and IS_CONSTANT[scope.op] != 0
        if survey.context.has(Capability.Shader) and not cooperative:
            survey.error(inst, "decoration.scope", "the scope must be an OpConstant")
    elif value > Scope.ShaderCallKHR:
        survey.error(inst, "decoration.scope", f"{value} is not a scope")
    elif survey.vulkan and value != Scope.Workgroup and value != Scope.Subgroup:
        survey.error(inst, "decoration.scope", "the scope must be Workgroup or Subgroup", "None-04636")


def _check_rounding(survey: InterfaceSurvey, inst: Inst, conversion: Inst) -> None:
    if survey.vulkan and decoration_value(inst) != FPRoundingMode.RTE and decoration_value(inst) != FPRoundingMode.RTZ:
        survey.error(inst, "decoration.rounding", "Vulkan rounds only with RTE or RTZ", "FPRoundingMode-04675")
        return
    for user in reversed(conversion.users()):
        if user.op == op.FConvert or (user.op == op.ExtInst and is_non_semantic(survey.module, user)):
            continue
        stored = user.op == op.Store and storage_class(pointer_of(user).type) in _ROUNDED_STORAGE
        if not stored or bit_width(conversion.type) != 16:
            message = "a value with FPRoundingMode can only be stored, as 16-bit floats, to a buffer or an interface"
            survey.error(user, "decoration.rounding", message)
            return


def _check_component(survey: InterfaceSurvey, inst: Inst, on_member: bool) -> None:
    target, first = target_of(inst), inst.literals[-1]
    if on_member:
        data: Inst | None = target.args[decorated_member(inst)]
    elif target.op == op.FunctionParameter:
        data = pointee(target.type)
    elif is_variable(target) and is_input_or_output(storage_of(target)):
        data = data_type(target)
    else:
        survey.error(inst, "decoration.target", "Component must go on an Input or Output variable, or on a member")
        return
    if data is None or not survey.vulkan:
        return
    data = survey.layouts.leaf(data) if data.op == op.TypeArray else data
    width, lanes = bit_width(data), lane_count(data)
    end = first + (2 * lanes if width == 64 else lanes)
    if not is_op(scalar_of(data), op.TypeInt) and not is_op(scalar_of(data), op.TypeFloat):
        problem, rule = "Component must go on numbers, vectors of them, or arrays of either", "10583"
    elif first > 3:
        problem, rule = f"a location has components 0 to 3, not {first}", "04920"
    elif width == 64 and lanes > 2:
        problem, rule = "a vector of more than two 64-bit numbers cannot have a Component", "07703"
    elif width == 64 and first % 2:
        problem, rule = "a 64-bit number must start at component 0 or 2", "04923"
    elif end > 4 and width >= 16:
        problem, rule = f"components {first} to {end - 1} do not fit in a location", "04922" if width == 64 else "04921"
    else:
        return
    survey.error(inst, "decoration.component", problem, f"Component-{rule}")


def check_structs(survey: InterfaceSurvey) -> None:
    for struct in survey.layouts.structs:
        if 0 < struct.builtin_count < len(struct.members):
            survey.error(struct.inst, "builtin.mixed-struct", "either every member of a struct is a built-in, or none")
        for member in struct.members:
            if member.type.op == op.TypeStruct and survey.layouts.of(member.type).builtin_count:
                survey.error(struct.inst, "builtin.nested-struct", f"member {member.index} is a struct of built-ins")
            elif (struct.block or struct.buffer_block) and survey.layouts.traits(member.type) & HAS_BLOCK:
                survey.error(struct.inst, "decoration.nested-block", f"member {member.index} of a block holds a block")


def check_function_linkage(survey: InterfaceSurvey) -> None:
    for function in survey.module.functions:
        linkage = function.definition.decoration(Decoration.LinkageAttributes)
        imported = linkage is not None and linkage.literals[-1] == LinkageType.Import
        if imported and function.blocks:
            survey.error(function.definition, "linkage.import-body", "an imported function cannot have a body")
        elif not imported and not function.blocks:
            survey.error(function.definition, "linkage.missing-body", "a function with no body needs Import linkage")


def _name(kind: int) -> str:
    return enumerant_name("Decoration", kind)
