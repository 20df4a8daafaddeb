"""Scope and memory-semantics operands."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.types import UNKNOWN, integer_value
from wavec.spirv import op
from wavec.spirv.enums import Capability, MemoryModel, MemorySemantics, Scope
from wavec.spirv.grammar import enumerant_name
from wavec.spirv.opcode_traits import IS_CONSTANT
from wavec.validator.context import Context
from wavec.validator.instructions.allowed_stages import RAY_MODELS, WORKGROUP_MODELS, Stages
from wavec.validator.instructions.shapes import INT32, refuse

_SHARING: Final = WORKGROUP_MODELS + " TessellationControl"
_WORKGROUP_EXECUTION: Final = Stages(_SHARING, "scope.stage", "the Workgroup execution scope", "None-04637")
_WORKGROUP_MEMORY: Final = Stages(_SHARING, "scope.stage", "the Workgroup memory scope", "None-07321")
_GLSL_WORKGROUP_MEMORY: Final = Stages(
    "not TessellationControl", "scope.stage", "the Workgroup memory scope of the GLSL450 model", "ExecutionModel-07320"
)
_SHADER_CALL: Final = Stages(RAY_MODELS, "scope.stage", "the ShaderCallKHR memory scope", "None-04640")
_WIDE_BARRIER: Final = Stages(
    "not Fragment Vertex Geometry TessellationEvaluation " + RAY_MODELS.removesuffix(" CallableKHR"),
    "scope.stage",
    "a control barrier wider than the subgroup",
    "OpControlBarrier-04682",
)

_ACQUIRES: Final = MemorySemantics.Acquire | MemorySemantics.AcquireRelease
_RELEASES: Final = MemorySemantics.Release | MemorySemantics.AcquireRelease
_ORDERS: Final = _ACQUIRES | _RELEASES | MemorySemantics.SequentiallyConsistent
_VULKAN_STORAGE: Final = (
    MemorySemantics.UniformMemory
    | MemorySemantics.WorkgroupMemory
    | MemorySemantics.ImageMemory
    | MemorySemantics.OutputMemory
)
_VULKAN_MODEL_BITS: Final = (
    MemorySemantics.OutputMemory
    | MemorySemantics.MakeAvailable
    | MemorySemantics.MakeVisible
    | MemorySemantics.Volatile
)


def _known_value(context: Context, inst: Inst, operand: Inst, topic: str) -> int:
    """The operand's value. `UNKNOWN` if it is faulty, or may rightly be left open."""
    if not INT32.check(context, inst, operand, topic + ".type", "the " + topic):
        return UNKNOWN
    value = integer_value(operand)
    if value == UNKNOWN and context.has(Capability.Shader):
        cooperative = context.has(Capability.CooperativeMatrixNV) or context.has(Capability.CooperativeMatrixKHR)
        if not (cooperative and IS_CONSTANT[operand.op]):
            refuse(context, inst, topic + ".constant", f"in a shader the {topic} %{operand.id} must be an OpConstant")
    return value


def scope_value(context: Context, inst: Inst, operand: Inst) -> int:
    value = _known_value(context, inst, operand, "scope")
    if value > Scope.ShaderCallKHR:
        refuse(context, inst, "scope.value", f"{value} is not a scope")
        return UNKNOWN
    return value


def check_execution_scope(context: Context, inst: Inst, operand: Inst, non_uniform: bool = False) -> None:
    scope = scope_value(context, inst, operand)
    if scope == UNKNOWN or scope == Scope.Subgroup:
        return
    if non_uniform and context.environment.vulkan_version > 0x10000:
        _refuse_scope(context, inst, "scope.execution", scope, "Subgroup", "None-04642")
    elif scope != Scope.Workgroup:
        if context.vulkan or non_uniform:
            _refuse_scope(context, inst, "scope.execution", scope, "Subgroup or Workgroup", "None-04636")
    elif context.vulkan:
        if inst.op == op.ControlBarrier:
            _WIDE_BARRIER.check(context, inst)
        _WORKGROUP_EXECUTION.check(context, inst)


def _refuse_scope(context: Context, inst: Inst, code: str, scope: int, needed: str, vuid: str) -> None:
    refuse(context, inst, code, f"the scope is {enumerant_name('Scope', scope)}, but must be {needed}", vuid)


def check_memory_scope(context: Context, inst: Inst, operand: Inst) -> None:
    scope = scope_value(context, inst, operand)
    if scope == Scope.QueueFamily:
        if not context.has(Capability.VulkanMemoryModel):
            refuse(context, inst, "scope.capability", "the QueueFamily scope needs the capability VulkanMemoryModel")
    elif scope == Scope.Device:
        if context.has(Capability.VulkanMemoryModel) and not context.has(Capability.VulkanMemoryModelDeviceScope):
            message = "in the Vulkan memory model the Device scope needs the capability VulkanMemoryModelDeviceScope"
            refuse(context, inst, "scope.capability", message)
    elif not context.vulkan:
        return
    elif scope == Scope.CrossDevice:
        _refuse_scope(context, inst, "scope.memory", scope, "Device or narrower", "None-04638")
    elif scope == Scope.Subgroup and context.environment.vulkan_version == 0x10000:
        if not context.has(Capability.SubgroupBallotKHR) and not context.has(Capability.SubgroupVoteKHR):
            message = "in Vulkan 1.0 the Subgroup scope needs the capability SubgroupBallotKHR or SubgroupVoteKHR"
            refuse(context, inst, "scope.capability", message, "SubgroupVoteKHR-07951")
    elif scope == Scope.ShaderCallKHR:
        _SHADER_CALL.check(context, inst)
    elif scope == Scope.Workgroup:
        _WORKGROUP_MEMORY.check(context, inst)
        if context.memory_model == MemoryModel.GLSL450:
            _GLSL_WORKGROUP_MEMORY.check(context, inst)


def check_semantics(context: Context, inst: Inst, operand: Inst, scope: Inst) -> int:
    """Returns the semantics if they are known and sound, else `UNKNOWN`."""
    bits = _known_value(context, inst, operand, "semantics")
    if bits == UNKNOWN:
        return UNKNOWN
    if bits & MemorySemantics.UniformMemory and not context.has(Capability.Shader):
        refuse(context, inst, "semantics.capability", "UniformMemory semantics need the capability Shader")
    elif bits & _VULKAN_MODEL_BITS and not context.has(Capability.VulkanMemoryModel):
        name = enumerant_name("MemorySemantics", 1 << (bits & _VULKAN_MODEL_BITS).bit_length() - 1)
        refuse(context, inst, "semantics.capability", f"{name} semantics need the capability VulkanMemoryModel")
    elif _order_is_sound(context, inst, bits) and (
        not _follows_vulkan(context) or _suit_vulkan(context, inst, bits, scope)
    ):
        return bits
    return UNKNOWN


def _order_is_sound(context: Context, inst: Inst, bits: int) -> bool:
    order = bits & _ORDERS
    if order & (order - 1):
        problem, number = "name more than one memory order", 10865
    elif order & _ACQUIRES and (inst.op == op.AtomicStore or inst.op == op.AtomicFlagClear):
        problem, number = "acquire, which a store cannot do", 10867
    elif order & _RELEASES and inst.op == op.AtomicLoad:
        problem, number = "release, which a load cannot do", 10868
    elif bits & MemorySemantics.MakeAvailable and not order & _RELEASES:
        problem, number = "have MakeAvailable, which needs Release or AcquireRelease", 10872
    elif bits & MemorySemantics.MakeVisible and not order & _ACQUIRES:
        problem, number = "have MakeVisible, which needs Acquire or AcquireRelease", 10873
    elif bits & MemorySemantics.Volatile and (inst.op == op.ControlBarrier or inst.op == op.MemoryBarrier):
        problem, number = "are Volatile, which only atomics can be", 10874
    else:
        return True
    return refuse(context, inst, "semantics.order", f"the semantics {bits:#x} {problem}", f"MemorySemantics-{number}")


def _follows_vulkan(context: Context) -> bool:
    return context.vulkan or context.has(Capability.VulkanMemoryModel)


def _suit_vulkan(context: Context, inst: Inst, bits: int, scope: Inst) -> bool:
    order = bits & _ORDERS
    if order == MemorySemantics.SequentiallyConsistent:
        problem, vuid = "cannot be SequentiallyConsistent", "MemorySemantics-10866"
    elif not order and inst.op == op.MemoryBarrier:
        problem, vuid = "of a memory barrier need a memory order", "MemorySemantics-10869"
    elif order and not bits & _VULKAN_STORAGE:
        problem, vuid = "need a storage class to go with their memory order", "MemorySemantics-10870"
    elif not order and bits & _VULKAN_STORAGE:
        problem, vuid = "need a memory order to go with their storage class", "MemorySemantics-10871"
    elif order and integer_value(scope) == Scope.Invocation:
        problem, vuid = "must be relaxed at Invocation scope", "None-04641"
    else:
        return True
    return refuse(context, inst, "semantics.vulkan", f"in Vulkan the semantics {bits:#x} {problem}", vuid)


def check_unequal_semantics(context: Context, inst: Inst, equal: int, unequal: int) -> None:
    """A failed compare-exchange only loads, and may promise no more than a successful one."""
    strongest = MemorySemantics.SequentiallyConsistent
    if unequal & _RELEASES:
        problem, number = "cannot release", 10875
    elif equal == UNKNOWN:
        return
    elif unequal & _ORDERS and not equal & (strongest if unequal & strongest else _ACQUIRES | strongest):
        problem, number = "have a stronger order than those for success", 10876
    elif _follows_vulkan(context) and unequal & ~equal & _VULKAN_STORAGE:
        problem, number = "name a storage class that those for success lack", 10877
    elif unequal & ~equal & MemorySemantics.MakeVisible:
        problem, number = "have MakeVisible, which those for success lack", 10878
    elif (unequal ^ equal) & MemorySemantics.Volatile:
        problem, number = "must agree with those for success on Volatile", 10879
    else:
        return
    vuid = f"UnequalMemorySemantics-{number}"
    refuse(context, inst, "semantics.unequal", f"the semantics for a failed comparison {problem}", vuid)
