"""Names for the operands of instructions. The parameter's name says which instructions a function is for.

They do not check the opcode. To ask about a type of any kind, see `types`.
"""

from wavec.ir.core import Block, Inst
from wavec.spirv import op

# Memory


def pointer_of(access: Inst) -> Inst:
    """What a load, a store or an atomic goes through. For `OpCopyMemory` it is the target."""
    return access.args[0]


def stored_value(store: Inst) -> Inst:
    return store.args[1]


def copy_source(copy_memory: Inst) -> Inst:
    return copy_memory.args[1]


def base_of(access_chain: Inst) -> Inst:
    return access_chain.args[0]


def first_index(access_chain: Inst) -> Inst:
    return access_chain.args[1]


def storage_of(variable_or_pointer_type: Inst) -> int:
    return variable_or_pointer_type.literals[0]


def content_type(pointer: Inst) -> Inst:
    """The type of what a variable, or any other typed pointer, points to."""
    return pointer.result_type().args[0]


def initializer_of(variable: Inst) -> Inst | None:
    slot = 1 if variable.op == op.UntypedVariableKHR else 0  # An untyped variable has its data type first.
    return variable.args[slot] if len(variable.args) > slot else None


def memory_mask(access: Inst) -> int:
    """The bits of `MemoryAccess`, for a load, a store or a copy that has literals."""
    return access.literals[0]


# Control flow


def merge_label(merge: Inst) -> Inst:
    return merge.args[0]


def merge_block(merge: Inst) -> Block:
    return merge.args[0].parent()


def continue_target(loop_merge: Inst) -> Block:
    return loop_merge.args[1].parent()


def control_mask(merge_or_function: Inst) -> int:
    """The bits of `SelectionControl`, `LoopControl` or `FunctionControl`."""
    return merge_or_function.literals[0]


def branch_target(branch: Inst) -> Block:
    return branch.args[0].parent()


def condition_of(branch_or_select: Inst) -> Inst:
    return branch_or_select.args[0]


def true_label(conditional_branch: Inst) -> Inst:
    return conditional_branch.args[1]


def false_label(conditional_branch: Inst) -> Inst:
    return conditional_branch.args[2]


def selector_of(switch: Inst) -> Inst:
    return switch.args[0]


def default_target(switch: Inst) -> Block:
    return switch.args[1].parent()


def first_incoming(phi: Inst) -> Inst:
    """The value from the predecessor that is listed first."""
    return phi.args[0]


def callee_of(call: Inst) -> Inst:
    """The `OpFunction`, which is the key of `Module.function_of`."""
    return call.args[0]


def returned_value(return_value: Inst) -> Inst:
    return return_value.args[0]


def function_type(definition: Inst) -> Inst:
    return definition.args[0]


# Values


def operand_of(unary: Inst) -> Inst:
    """The one operand of a copy, a conversion, a negation or the like."""
    return unary.args[0]


def composite_of(extract: Inst) -> Inst:
    return extract.args[0]


def inserted_value(insert: Inst) -> Inst:
    return insert.args[0]


def inserted_into(insert: Inst) -> Inst:
    return insert.args[1]


def outer_index(extract_or_insert: Inst) -> int:
    """The first index of the path. In a vector it is the component."""
    return extract_or_insert.literals[0]


def first_vector(shuffle: Inst) -> Inst:
    return shuffle.args[0]


def second_vector(shuffle: Inst) -> Inst:
    return shuffle.args[1]


def last_index(chain_or_dynamic_access: Inst) -> Inst:
    return chain_or_dynamic_access.args[-1]


def instruction_set(extended: Inst) -> Inst:
    """The `OpExtInstImport` of an `OpExtInst`."""
    return extended.args[0]


def instruction_number(extended: Inst) -> int:
    """Which instruction of its set an `OpExtInst` is, or which opcode an `OpSpecConstantOp` computes."""
    return extended.literals[0]


def image_of(image_access: Inst) -> Inst:
    """The image or sampled image that is sampled, read, written or queried."""
    return image_access.args[0]


def coordinate_of(image_access: Inst) -> Inst:
    return image_access.args[1]


def image_mask(image_access: Inst) -> int:
    """The bits of `ImageOperands`, or 0 if there are none."""
    return image_access.literals[0] if image_access.literals else 0


def execution_scope(group_inst: Inst) -> Inst:
    return group_inst.args[0]


def group_value(group_inst: Inst) -> Inst:
    """What each lane puts into a vote, a ballot, a shuffle or a reduction that has a scope."""
    return group_inst.args[1]


def group_index(group_inst: Inst) -> Inst:
    """The operand after `group_value`: a lane, a distance, a mask, a direction or a cluster size."""
    return group_inst.args[2]


def voted_value(vote: Inst) -> Inst:
    """The operand of a vote, a ballot or a read of the first lane, in a form with or without a scope."""
    return vote.args[-1]


def group_operation(reduction: Inst) -> int:
    return reduction.literals[0]


# Types


def element_type(composite_type: Inst) -> Inst:
    """An array's element, a vector's component or a matrix's column."""
    return composite_type.args[0]


def element_count(vector_or_matrix_type: Inst) -> int:
    return vector_or_matrix_type.literals[0]


def array_length(array_type: Inst) -> Inst:
    """The constant, which may be a specialization constant."""
    return array_type.args[1]


def pointee_type(pointer_type: Inst) -> Inst:
    return pointer_type.args[0]


def width_of(number_type: Inst) -> int:
    return number_type.literals[0]


def is_signed(integer_type: Inst) -> bool:
    return integer_type.literals[1] != 0


def wrapped_type(struct_of_one: Inst) -> Inst:
    return struct_of_one.args[0]


def return_type(signature: Inst) -> Inst:
    return signature.args[0]


def announced_type(forward_pointer: Inst) -> Inst:
    return forward_pointer.args[0]


def underlying_image(sampled_image_type: Inst) -> Inst:
    return sampled_image_type.args[0]


def image_dimension(image_type: Inst) -> int:
    return image_type.literals[0]


def image_usage(image_type: Inst) -> int:
    """The operand `Sampled`: 1 with a sampler, 2 without one, and 0 if that is known only at run time."""
    return image_type.literals[4]


def sampled_type(image_type: Inst) -> Inst:
    return image_type.args[0]


# Entry points, modes and annotations


def addressing_model(memory_model: Inst) -> int:
    return memory_model.literals[0]


def memory_model_kind(memory_model: Inst) -> int:
    return memory_model.literals[1]


def function_named(entry_point_or_mode: Inst) -> Inst:
    """The `OpFunction`, which is the key of `Module.function_of`."""
    return entry_point_or_mode.args[0]


def capability_of(declaration: Inst) -> int:
    return declaration.literals[0]


def execution_model(entry_point: Inst) -> int:
    return entry_point.literals[0]


def mode_kind(execution_mode: Inst) -> int:
    return execution_mode.literals[0]


def mode_value(execution_mode: Inst) -> int:
    """The first literal parameter."""
    return execution_mode.literals[1]


def target_of(annotation_or_name: Inst) -> Inst:
    return annotation_or_name.args[0]


def decoration_kind(decoration: Inst) -> int:
    """Not for a member's decoration, which has the member first."""
    return decoration.literals[0]


def decoration_value(decoration: Inst) -> int:
    """The first literal parameter. Not for a member's decoration."""
    return decoration.literals[1]


def decorated_member(member_decoration: Inst) -> int:
    return member_decoration.literals[0]


def member_decoration_kind(member_decoration: Inst) -> int:
    return member_decoration.literals[1]


def member_decoration_value(member_decoration: Inst) -> int:
    return member_decoration.literals[2]
