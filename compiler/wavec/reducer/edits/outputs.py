"""Shows values from the middle of a shader in place of its outputs, so that all that follows them can go."""

from functools import partial
from typing import Final

from wavec.analysis.constructs import constructs_of
from wavec.ir.core import Function, Inst
from wavec.ir.edit import first_after_phis, split_before
from wavec.ir.operands import callee_of, content_type, execution_model, function_named
from wavec.ir.types import bit_width, decorated_number, is_op, is_scalar, lane_count, scalar_of
from wavec.reducer.constants import ONES, ZEROS
from wavec.reducer.draft import Change, Draft
from wavec.reducer.edits.variables import decorate, new_buffer, new_global, new_varying
from wavec.simulator.interface import WORKGROUP_STAGES
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Decoration, ExecutionModel, StorageClass

_HAVE_OWN_OUTPUTS: Final = (
    ExecutionModel.Vertex,
    ExecutionModel.TessellationEvaluation,
    ExecutionModel.Geometry,
    ExecutionModel.Fragment,
)
_LONGEST_ROW: Final = 4096


def show_values(draft: Draft) -> list[Change]:
    return [partial(_show, draft, value) for value in _values_in_order(draft)]


def return_after_values(draft: Draft) -> list[Change]:
    """The same values as `show_values` has."""
    return [partial(_return_after, draft, value) for value in _values_in_order(draft)]


def _values_in_order(draft: Draft) -> list[Inst]:
    """Roughly in the order in which they are computed, so that the first that is wrong is close to the fault."""
    module, shown = draft.module, list[Inst]()
    seen: set[Function] = set()
    pending = [function_named(entry_point) for entry_point in module.entry_points[:1]]
    while pending:
        inst = pending.pop()
        function = module.function_of.get(callee_of(inst) if inst.op == op.FunctionCall else inst)
        if function is not None and function not in seen:
            seen.add(function)
            pending += [inst, *reversed([each for block in function.blocks for each in block.instructions()])]
        elif inst.block is not None and is_scalar(scalar_of(inst.type)):
            shown.append(inst)
    return shown


def _after(value: Inst) -> Inst:
    position = first_after_phis(value.parent()) if value.op == op.Phi else value.next
    assert position is not None
    return position


def _return_after(draft: Draft, value: Inst) -> None:
    block = value.parent()
    function = block.function
    if not constructs_of(function).in_continue(block) and not block.is_loop_header():
        function.blocks.append(split_before(draft.module, _after(value)))
        result = draft.constants.of(function.definition.type, ONES)
        block.append(draft.module.new(op.ReturnValue if result else op.Return, None, [result] if result else []))
        draft.reshaped(function)


def _show(draft: Draft, value: Inst) -> None:
    position = _after(value)
    value = _storable(draft, value, position)
    stage = execution_model(draft.module.entry_points[0])
    if stage in _HAVE_OWN_OUTPUTS:
        pointer = new_varying(draft, StorageClass.Output, value.result_type())
    else:
        pointer = new_buffer(draft, value.result_type(), _invocation(draft, stage, position), position)
    draft.module.new_before(position, op.Store, None, [pointer, value])
    if stage == ExecutionModel.Geometry:
        draft.module.new_before(position, op.EmitVertex, None, [])


def _storable(draft: Draft, value: Inst, position: Inst) -> Inst:
    """Booleans and narrow numbers are widened to 32 bits."""
    if bit_width(value.type) >= 32:
        return value
    pool, is_float = draft.constants.pool, is_op(scalar_of(value.type), op.TypeFloat)
    wide = draft.type_of(op.TypeFloat, [], [32]) if is_float else pool.unsigned_type(32)
    wide = pool.vector_type(wide, lane_count(value.type)) if lane_count(value.type) > 1 else wide
    if bit_width(value.type):
        return draft.module.new_before(position, op.FConvert if is_float else op.UConvert, wide, [value])
    choices = [draft.constants.of(wide, filling) for filling in (ONES, ZEROS)]
    return draft.module.new_before(position, op.Select, wide, [value, *filter(None, choices)])


def _invocation(draft: Draft, stage: int, position: Inst) -> Inst | None:
    """An index that keeps the invocations' stores from racing, if the stage has one."""
    if ExecutionModel.RayGenerationKHR <= stage <= ExecutionModel.CallableKHR:
        row, column = (_built_in(draft, BuiltIn.LaunchIdKHR, axis, position) for axis in (1, 0))
    elif stage in WORKGROUP_STAGES:
        row = _built_in(draft, BuiltIn.WorkgroupId, 0, position)
        column = _built_in(draft, BuiltIn.LocalInvocationIndex, None, position)
    else:
        return None
    width = draft.constants.pool.uint(_LONGEST_ROW)
    first = draft.module.new_before(position, op.IMul, width.type, [row, width])
    return draft.module.new_before(position, op.IAdd, width.type, [first, column])


def _built_in(draft: Draft, built_in: int, axis: int | None, position: Inst) -> Inst:
    module, pool = draft.module, draft.constants.pool
    variable = next((inst for inst in module.globals if decorated_number(inst, Decoration.BuiltIn) == built_in), None)
    if variable is None:
        word = pool.unsigned_type(32)
        variable = new_global(draft, StorageClass.Input, word if axis is None else pool.vector_type(word, 3))
        decorate(draft, variable, Decoration.BuiltIn, built_in)
    elif variable not in module.entry_points[0].args:
        module.entry_points[0].append_arg(variable)
    value = module.new_before(position, op.Load, content_type(variable), [variable])
    if axis is None:
        return value
    return module.new_before(position, op.CompositeExtract, scalar_of(value.type), [value], [axis])
