"""Faults of the kinds that passes really have. Each edits the module inside a pass and leaves it valid."""

from wavec.ir.pointers import root_of
from wavec.ir.types import integer_value, member_count, pointee, storage_class
from wavec.passes import pipeline, registry
from wavec.spirv import op
from wavec.spirv.enums import StorageClass

FAULTS = {}


def plant(monkeypatch, name):
    """Make the fault part of its pass in the -O pipeline, and return the name of that pass."""
    pass_name, edit, edits_first = FAULTS[name]
    sound = registry.PASSES[pass_name]

    def faulty(context, options):
        if not edits_first:
            sound(context, options)
        edit(context)
        for function in context.module.functions:
            function.control_flow_changed()
        if edits_first:
            sound(context, options)
        return True

    # Its first run only, or a swap would be undone by the second.
    monkeypatch.setattr(next(step for step in pipeline.plan(None) if step.name == pass_name), "_pass", faulty)
    return pass_name


def fault(pass_name, *, edits_first=False):
    def register(edit):
        FAULTS[edit.__name__] = (pass_name, edit, edits_first)

    return register


def blocks(context):
    return [block for function in context.module.functions for block in function.blocks]


def find(context, *opcodes):
    return [inst for block in blocks(context) for inst in block.instructions() if inst.op in opcodes]


def change(context, old, new):
    for inst in find(context, old):
        inst.op = new


def stores_to(context, storage):
    return [store for store in find(context, op.Store) if storage_class(store.args[0].type) == storage]


def merge(inst, earlier):
    inst.replace_uses(earlier)
    inst.remove()


@fault("inline", edits_first=True)
def arguments_in_reverse(context):
    for call in find(context, op.FunctionCall):
        if len({argument.type for argument in call.args[1:]}) == 1:
            call.set_args([call.args[0], *reversed(call.args[1:])])


@fault("inline", edits_first=True)
def early_return_gives_zero(context):
    for inst in find(context, op.ReturnValue):
        if inst.parent() is not inst.parent().function.blocks[-1]:
            inst.set_arg(0, context.pool().null(inst.args[0].type))


@fault("private-to-local", edits_first=True)
def first_value_of_a_private_is_lost(context):
    for store in stores_to(context, StorageClass.Private)[:1]:
        store.remove()


@fault("local-single-block", edits_first=True)
def second_store_is_overlooked(context):
    seen = set()
    for store in stores_to(context, StorageClass.Function):
        place = (store.block, store.args[0])
        if place in seen:
            store.remove()
        seen.add(place)


@fault("local-single-store", edits_first=True)
def partial_store_is_overlooked(context):
    for store in stores_to(context, StorageClass.Function):
        if store.args[0].op == op.AccessChain:
            store.remove()


@fault("sroa", edits_first=True)
def dynamic_index_is_taken_for_zero(context):
    for chain in find(context, op.AccessChain):
        if storage_class(chain.type) == StorageClass.Function and chain.args[1].block is not None:
            chain.set_arg(1, context.pool().uint(0))


@fault("sroa", edits_first=True)
def last_element_is_taken_for_the_first(context):
    for chain in find(context, op.AccessChain):
        whole = pointee(chain.args[0].type)
        is_local = storage_class(chain.type) == StorageClass.Function
        if is_local and whole.op != op.TypeStruct and integer_value(chain.args[1]) == member_count(whole) - 1:
            chain.set_arg(1, context.pool().uint(0))


@fault("ssa")
def back_edge_is_ignored(context):
    for phi in find(context, op.Phi):
        if phi.parent().is_loop_header() and phi.args[0].block is None:
            phi.set_arg(2, phi.args[0])


@fault("ssa")
def value_from_one_side_is_undefined(context):
    for phi in find(context, op.Phi):
        if not phi.parent().is_loop_header():
            phi.set_arg(0, context.pool().undef(phi.type))


@fault("fold")
def arithmetic_shift_becomes_logical(context):
    change(context, op.ShiftRightArithmetic, op.ShiftRightLogical)


@fault("fold")
def signed_comparison_becomes_unsigned(context):
    change(context, op.SLessThan, op.ULessThan)


@fault("fold")
def bound_is_off_by_one(context):
    change(context, op.ULessThan, op.ULessThanEqual)


@fault("fold")
def float_subtraction_commutes(context):
    for inst in find(context, op.FSub):
        inst.set_args(inst.args[::-1])


@fault("fold")
def matrix_product_commutes(context):
    for inst in find(context, op.MatrixTimesVector):
        if inst.args[1].type is inst.type:
            inst.rewrite(op.VectorTimesMatrix, inst.args[::-1])


@fault("fold")
def shuffle_lanes_in_reverse(context):
    for inst in find(context, op.VectorShuffle):
        inst.literals = inst.literals[::-1]


@fault("fold")
def specialization_default_is_trusted(context):
    for constant in list(context.module.globals):
        if constant.op == op.SpecConstant:
            for user in constant.users():
                if user.block is not None:
                    default = context.pool().scalar(constant.type, constant.literals[0])
                    user.set_args([default if arg is constant else arg for arg in user.args])


@fault("dead-branches")
def branch_targets_change_places(context):
    for branch in find(context, op.BranchConditional):
        if branch.prev is not None and branch.prev.op == op.SelectionMerge:
            branch.set_args([branch.args[0], branch.args[2], branch.args[1]])


@fault("dead-branches")
def switch_is_taken_for_constant(context):
    for switch in find(context, op.Switch):
        if switch.args[0].type.literals[0] == 32:
            switch.set_arg(0, context.pool().scalar(switch.args[0].type, 0))


@fault("value-numbering")
def stored_value_is_forwarded_past_an_alias(context):
    for block in blocks(context):
        stored = {}
        for inst in block.instructions():
            if inst.op == op.Store:
                stored[inst.args[0]] = inst.args[1]
            elif inst.op == op.Load and inst.args[0] in stored:
                merge(inst, stored[inst.args[0]])


@fault("value-numbering")
def samples_are_merged_whatever_their_coordinates(context):
    seen = {}
    for sample in find(context, op.ImageSampleImplicitLod):
        if (earlier := seen.setdefault((sample.block, sample.args[0]), sample)) is not sample:
            merge(sample, earlier)


@fault("value-numbering")
def loads_are_merged_whatever_their_binding(context):
    handles = [load for load in find(context, op.Load) if load.type.op == op.TypeSampledImage]
    for load in handles:
        if load.type is handles[0].type:
            load.set_arg(0, handles[0].args[0])


@fault("value-numbering")
def subgroup_operation_is_reused_by_fewer_lanes(context):
    seen = {}
    for inst in find(context, op.GroupNonUniformIAdd):
        earlier = seen.setdefault((*inst.args, *inst.literals), inst)
        if earlier is not inst and earlier.block is inst.parent().function.blocks[0]:
            merge(inst, earlier)


@fault("adce")
def atomic_with_an_unused_result_is_dead(context):
    for inst in find(context, op.AtomicIAdd):
        if not inst.use_count:
            inst.remove()


@fault("adce")
def last_output_is_dead(context):
    for store in stores_to(context, StorageClass.Output)[-1:]:
        store.remove()


@fault("adce")
def image_write_is_dead(context):
    for inst in find(context, op.ImageWrite):
        inst.remove()


@fault("adce")
def store_to_shared_memory_is_dead(context):
    for store in stores_to(context, StorageClass.Workgroup)[-1:]:
        store.remove()


@fault("adce")
def barrier_is_dead(context):
    for inst in find(context, op.ControlBarrier):
        inst.remove()


@fault("merge-blocks")
def kill_becomes_a_return(context):
    change(context, op.Kill, op.Return)


@fault("merge-blocks")
def stores_to_one_buffer_change_places(context):
    for block in blocks(context):
        stores = [store for store in stores_to(context, StorageClass.StorageBuffer) if store.block is block]
        if len(stores) > 1 and root_of(stores[0].args[0]) is root_of(stores[-1].args[0]):
            stores[0].unlink()
            stores[0].insert_after(stores[-1])


@fault("if-convert")
def arms_change_places(context):
    for inst in find(context, op.Select):
        inst.set_args([inst.args[0], inst.args[2], inst.args[1]])
