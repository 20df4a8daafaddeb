"""Access chains, array lengths and pointer comparisons."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import element_type, is_signed, pointee_type, storage_of, width_of
from wavec.ir.types import UNKNOWN, integer_value, is_pointer, pointee, storage_class
from wavec.spirv import op
from wavec.spirv.enums import Capability, Decoration, RawAccessChainOperands, StorageClass
from wavec.spirv.opcode_traits import opcode_set
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.composite import HAS_ELEMENTS, MAX_INDEXES
from wavec.validator.instructions.memory_survey import IS_UNTYPED_CHAIN, LOGICAL_POINTER, MemorySurvey, is_block
from wavec.validator.instructions.shapes import INT, OperandShape, describe, mismatch, refuse
from wavec.validator.instructions.signatures import signatures

HAS_ELEMENT_OPERAND: Final = opcode_set(
    [op.PtrAccessChain, op.InBoundsPtrAccessChain, op.UntypedPtrAccessChainKHR, op.UntypedInBoundsPtrAccessChainKHR]
)
_BUFFERS: Final = (StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer, StorageClass.Uniform)
_NAMED: Final = {"pointer": OperandShape("a pointer", lambda value: is_pointer(value.type))}


def check_access_chain(survey: MemorySurvey, inst: Inst) -> None:
    context, args = survey.context, inst.args
    result, base = inst.result_type(), args[0].result_type()
    if result.op != op.TypePointer:
        mismatch(context, inst, inst, "chain.result", "the result", "a typed pointer")
    elif base.op != op.TypePointer:
        mismatch(context, inst, args[0], "chain.base", "the base", "a typed pointer")
    else:
        reached = check_indexes(survey, inst, pointee_type(base), 0)
        if reached is not None and reached is not pointee_type(result):
            message = (
                f"the indexes lead to {describe(reached)}, but the result points to {describe(pointee_type(result))}"
            )
            refuse(context, inst, "chain.result", message)


def check_indexes(survey: MemorySurvey, inst: Inst, data: Inst, base_slot: int) -> Inst | None:
    """The type that a chain, typed or not, leads to when its base points to `data`. None after a fault."""
    context, args = survey.context, inst.args
    base, has_element = args[base_slot].result_type(), HAS_ELEMENT_OPERAND[inst.op]
    first = base_slot + 1 + has_element
    if storage_of(inst.result_type()) != storage_of(base):
        refuse(context, inst, "chain.storage-class", "the result and the base must have the same storage class")
    elif len(args) - first > MAX_INDEXES:
        refuse(context, inst, "chain.index-count", f"it has {len(args) - first} indexes, of at most {MAX_INDEXES}")
    else:
        if has_element:
            _check_element(context, inst, base, data, args[first - 1])
        return _follow(context, inst, data, first, survey.contents(base) & LOGICAL_POINTER != 0)
    return None


def _follow(context: Context, inst: Inst, current: Inst, first: int, logical: bool) -> Inst | None:
    args = inst.args
    for slot in range(first, len(args)):
        index = args[slot]
        index_type = index.result_type()
        if index_type.op != op.TypeInt:
            mismatch(context, inst, index, "chain.index-type", "index", INT.description)
            return None
        value = integer_value(index)
        if current.op == op.TypeStruct:
            if value == UNKNOWN:
                refuse(context, inst, "chain.member", f"%{index.id} selects a member, so it must be an OpConstant")
                return None
            if value >= len(current.args):
                refuse(context, inst, "chain.member", f"index {value} is outside a structure of {len(current.args)}")
                return None
            current = current.args[value]
        elif not HAS_ELEMENTS[current.op]:
            refuse(context, inst, "chain.index-depth", f"index %{index.id} is applied to {describe(current)}")
            return None
        else:
            if value > 127 and logical and is_signed(index_type) and value >> width_of(index_type) - 1:
                refuse(context, inst, "chain.negative-index", f"index %{index.id} is negative")
            current = element_type(current)
    return current


def _check_element(context: Context, inst: Inst, base: Inst, data: Inst, element: Inst) -> None:
    storage = storage_of(base)
    laid_out = storage in _BUFFERS or storage == StorageClass.PushConstant
    if storage == StorageClass.Workgroup:
        laid_out = context.has(Capability.WorkgroupMemoryExplicitLayoutKHR)
    strided = base.has_decoration(Decoration.ArrayStride) or base.has_decoration(Decoration.ArrayStrideIdEXT)
    if not INT.check(context, inst, element, "chain.index-type", "the element"):
        return
    if integer_value(element) > 0 and is_block(data):
        refuse(context, inst, "chain.element", "the base points to a block, so the element must be 0")
    elif laid_out and not strided and context.has(Capability.Shader):
        refuse(context, inst, "chain.stride", "the base's pointer type needs an ArrayStride")
    elif not context.vulkan or IS_UNTYPED_CHAIN[inst.op] or storage == StorageClass.PhysicalStorageBuffer:
        return
    elif storage == StorageClass.Workgroup:
        if not context.has(Capability.VariablePointers):
            refuse(context, inst, "chain.base", "a Workgroup base needs the capability VariablePointers", "Base-07651")
    elif storage != StorageClass.StorageBuffer:
        message = "the base must be a Workgroup, StorageBuffer or PhysicalStorageBuffer pointer"
        refuse(context, inst, "chain.base", message, "Base-07650")
    elif not context.has(Capability.VariablePointersStorageBuffer):
        message = "a StorageBuffer base needs the capability VariablePointersStorageBuffer"
        refuse(context, inst, "chain.base", message, "Base-07652")


def _array_length(context: Context, inst: Inst) -> None:
    pointer = inst.args[0]
    block = pointee(pointer.type)
    if block is None or block.op != op.TypeStruct:
        mismatch(context, inst, pointer, "length.operand", "operand", "a pointer to a structure")
    else:
        check_array_length(context, inst, block, pointer)


def check_array_length(context: Context, inst: Inst, block: Inst, pointer: Inst) -> None:
    if inst.literals[0] != len(block.args) - 1 or block.args[-1].op != op.TypeRuntimeArray:
        refuse(context, inst, "length.member", f"member {inst.literals[0]} must be the last one, and a runtime array")
    elif context.vulkan and storage_class(pointer.type) == StorageClass.Uniform:
        if block.has_decoration(Decoration.Block):
            message = "an array in a uniform block has no length to ask for"
            refuse(context, inst, "length.operand", message, "OpArrayLength-11805")


def _comparison(context: Context, inst: Inst) -> None:
    first, second = inst.args
    left, right = first.result_type(), second.result_type()
    storage = storage_of(left)
    untyped = left.op == op.TypeUntypedPointerKHR or right.op == op.TypeUntypedPointerKHR
    if left is not right and (inst.op == op.PtrDiff or not untyped or storage != storage_of(right)):
        refuse(context, inst, "pointer.comparison", "both pointers must have the same type")
    elif storage == StorageClass.PhysicalStorageBuffer:
        refuse(context, inst, "pointer.comparison", "PhysicalStorageBuffer pointers are compared as integers")


def _raw_access_chain(context: Context, inst: Inst) -> None:
    storage, target, stride = storage_class(inst.type), pointee(inst.type), inst.args[1]
    robustness = inst.literals[0] if inst.literals else 0
    if target is None or target.op in (op.TypeArray, op.TypeMatrix, op.TypeStruct) or storage not in _BUFFERS:
        mismatch(context, inst, inst, "chain.result", "the result", "a buffer pointer to a scalar or vector")
    elif stride.op != op.Constant:
        refuse(context, inst, "chain.stride", "the stride must be an OpConstant")
    elif robustness & RawAccessChainOperands.RobustnessPerElementNV and not integer_value(stride):
        refuse(context, inst, "chain.stride", "robustness per element needs a stride other than 0")
    elif robustness & (robustness - 1) or (robustness and storage == StorageClass.PhysicalStorageBuffer):
        refuse(context, inst, "chain.robustness", "at most one kind of robustness applies, and only to a bound buffer")


RULES: Final[dict[int, Rule]] = {
    **signatures("length", {"ArrayLength": "uint32|64"}, _array_length),
    **signatures(
        "pointer",
        {"PtrEqual PtrNotEqual": "bool <- pointer pointer", "PtrDiff": "int <- pointer pointer"},
        _comparison,
        _NAMED,
    ),
    **signatures("chain", {"RawAccessChainNV": "pointer <- pointer int int32 int32"}, _raw_access_chain, _NAMED),
}
