"""Translates one entry point."""

from __future__ import annotations

from wavec.ir.core import Block, Function, Inst
from wavec.ir.module import Module
from wavec.ir.operands import execution_model, function_named, initializer_of, mode_kind, storage_of
from wavec.ir.summary import entry_point_name
from wavec.ir.types import UNKNOWN, decorated_number
from wavec.simulator.code import ZERO, Code
from wavec.simulator.engine import isa
from wavec.simulator.interface import SPEC_BYTES, WORKGROUP_STAGES, Interface
from wavec.simulator.number_types import CannotRunError
from wavec.simulator.reference.constants import KnownValues, spec_id_of
from wavec.simulator.reference.context import Translation
from wavec.simulator.reference.functions import Functions
from wavec.simulator.reference.instructions import translate_instruction
from wavec.simulator.reference.order import reachable_code
from wavec.simulator.reference.variables import declare_variable
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass
from wavec.spirv.opcode_traits import IS_SPEC_CONSTANT, IS_TYPE

_LARGEST_FREE_ID = isa.OFFSET // 2 // SPEC_BYTES


def reference_code(
    module: Module, entry_point: Inst, wave_size: int, spec_values: dict[int, int], interface: Interface
) -> Code:
    """`spec_values` holds the bits of specialization constants by id. The code refers to the module."""
    model = execution_model(entry_point)
    if entry_point.op != op.EntryPoint or model == ExecutionModel.Kernel:
        raise CannotRunError("it is a kernel or a conditional entry point")
    code, known = Code(entry_point_name(entry_point), model, wave_size, interface), KnownValues(spec_values)
    for inst in module.execution_modes:
        if function_named(inst) is function_named(entry_point):
            code.modes[mode_kind(inst)] = inst.literals[1:]
    if model in WORKGROUP_STAGES:
        size = [bits for constant in size_constants(module, entry_point) for bits in known.numbers(constant)]
        x, y, z = [max(extent, 1) for extent in size or code.modes.get(ExecutionMode.LocalSize, [1, 1, 1])]
        code.workgroup_size, code.size_is_specialized = (x, y, z), bool(known.pinned)
    translation = Translation(module, code, known)
    bodies = reachable_code(module, module.function_of[function_named(entry_point)])
    code.begin_block(1)
    code.assign(code.log_length, ZERO)
    _translate_globals(translation, entry_point, bodies)
    Functions(translation, bodies).translate()
    code.free_specs = code.spec_values.keys() - known.pinned
    code.depends_on_waves = code.depends_on_waves or translation.shapes.depends_on_waves
    return code


def size_constants(module: Module, entry_point: Inst) -> list[Inst]:
    """What gives the size of its workgroup: one vector, three scalars, or nothing if literals do."""
    for inst in module.globals:
        if inst.decorations is not None and inst.op != op.Variable:
            if decorated_number(inst, Decoration.BuiltIn) == BuiltIn.WorkgroupSize:
                return [inst]
    for inst in module.execution_modes:
        if mode_kind(inst) == ExecutionMode.LocalSizeId and function_named(inst) is function_named(entry_point):
            return inst.args[1:]
    return []


def _translate_globals(translation: Translation, entry_point: Inst, bodies: dict[Function, list[Block]]) -> None:
    for inst in translation.module.globals:
        translation.code.origin = inst
        if IS_TYPE[inst.op]:
            translation.shapes.declare(inst)
        elif inst.op == op.Variable or inst.op == op.UntypedVariableKHR:
            if _is_needed(inst, entry_point, bodies):
                declare_variable(translation, inst)
        elif IS_SPEC_CONSTANT[inst.op]:
            _specialize(translation, inst)
        elif inst.op == op.ConstantSizeOfEXT:
            translate_instruction(translation, inst)


def _is_needed(variable: Inst, entry_point: Inst, bodies: dict[Function, list[Block]]) -> bool:
    if storage_of(variable) == StorageClass.Output and initializer_of(variable) is not None:
        return variable in entry_point.args
    if storage_of(variable) in (StorageClass.RayPayloadKHR, StorageClass.CallableDataKHR):
        return True  # An instruction may name it by its location.
    return any(
        user.op == op.Variable or (user.block is not None and user.block.function in bodies)
        for user in variable.users()
    )


def _specialize(translation: Translation, constant: Inst) -> None:
    """A specialization constant is read as an input, so that another value needs no new translation."""
    code = translation.code
    if constant.op == op.SpecConstantOp:
        operation = Inst(constant.literals[0], constant.index)
        operation.type, operation.args, operation.literals = constant.type, constant.args, constant.literals[1:]
        translate_instruction(translation, operation)
        translation.values[constant] = translation.rows(operation)
    elif constant.args:
        translate_instruction(translation, constant)
    elif (spec_id := spec_id_of(constant)) == UNKNOWN or spec_id > _LARGEST_FREE_ID:
        translation.values[constant] = [code.constant(translation.known.number(constant))]
    elif code.spec_values.setdefault(spec_id, translation.known.bits(constant)) != translation.known.bits(constant):
        translation.values[constant] = [code.constant(translation.known.number(constant))]  # One id has two defaults.
    else:
        start = code.constant(code.interface.specialization().address)
        row = code.load(start, ZERO, spec_id * SPEC_BYTES, translation.type(constant), isa.IS_PARAMETER)
        translation.values[constant] = [row]
