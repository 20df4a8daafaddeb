"""Lowers each entry point of a valid module to a wave program on virtual registers."""

from __future__ import annotations

from typing import Final

from wavec.analysis.calls import inlined_size
from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.subgroup_forms import MASK_BUILT_INS
from wavec.backend.program import Program
from wavec.backend.select.builder import CannotSelectError
from wavec.backend.select.cleanup import clean_up
from wavec.backend.select.constants import evaluate_globals, select_constant, workgroup_size
from wavec.backend.select.context import CHECKING as CHECKING
from wavec.backend.select.context import OPTIMISED as OPTIMISED
from wavec.backend.select.context import Selection, Shared
from wavec.backend.select.control_flow import EntryPointWalk
from wavec.backend.select.memory import initialise
from wavec.backend.select.subgroups import lacking
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import execution_model, function_named, initializer_of, mode_kind, storage_of
from wavec.ir.reader import read_into
from wavec.ir.summary import entry_point_name
from wavec.spirv import op
from wavec.spirv.enums import ExecutionModel, StorageClass
from wavec.spirv.grammar import enumerant_name
from wavec.targets.target import Target

# Calls can multiply exponentially, and a copy of a large aggregate is many instructions.
_INSTRUCTION_ALLOWANCE: Final = 500_000
_INSTRUCTIONS_PER_INSTRUCTION: Final = 32


def lower(
    spirv: bytes, target: Target, mode: int = OPTIMISED, spec_values: dict[int, int] | None = None
) -> list[Program]:
    """`spec_values` holds the bits of specialization constants by their id. The others keep their defaults."""
    module = Module()
    try:
        read_into(module, spirv)
        module.forget_input()
        shared = Shared(module, mode, Divergence(module, target.wave_size), False)
        evaluate_globals(shared, target, spec_values or {})
        return [_lower_entry_point(shared, entry_point, target) for entry_point in module.entry_points]
    finally:
        module.release()


def lower_to_measure(module: Module, target: Target) -> list[Program]:
    """Programs for `estimate` alone."""
    shared = Shared(module, OPTIMISED, Divergence(module, target.wave_size, ignores_races=True), True)
    evaluate_globals(shared, target, {})
    return [_lower_entry_point(shared, entry_point, target) for entry_point in module.entry_points]


def shared_bytes(module: Module, target: Target) -> int:
    """Of all the shared variables that any code names."""
    variables = [inst for inst in module.globals if inst.op == op.Variable]
    used = [
        inst
        for inst in variables
        if storage_of(inst) == StorageClass.Workgroup and any(user.block for user in inst.users())
    ]
    if not used:
        return 0
    shared, program = Shared(module, OPTIMISED, None, True), Program("", 0, target)
    evaluate_globals(shared, target, {})
    selection = Selection(shared, program, folds=False)
    for variable in used:
        selection.pointer(variable)
    return program.shared_bytes


def _lower_entry_point(shared: Shared, entry_point: Inst, target: Target) -> Program:
    name, model = entry_point_name(entry_point), execution_model(entry_point)
    if entry_point.op != op.EntryPoint:
        return Program.refused(name, model, target, "it is a conditional entry point")
    program = Program(name, model, target)
    selection = Selection(shared, program, folds=shared.mode == OPTIMISED)
    try:
        _read_modes(selection, function_named(entry_point))
        _select_code(selection, entry_point)
        if shared.mode == OPTIMISED:
            _refuse_missing_masks(program)
    except CannotSelectError as reason:
        return Program.refused(name, model, target, str(reason))
    return program


def _refuse_missing_masks(program: Program) -> None:
    if "subgroup_masks" in program.target.subgroup_lowering:
        for varying in program.inputs:
            if varying.built_in in MASK_BUILT_INS:
                name = enumerant_name("BuiltIn", varying.built_in)
                raise lacking(program.target, f"the built-in {name}", "subgroup_masks")


def _read_modes(selection: Selection, function: Inst) -> None:
    program = selection.builder.program
    for inst in selection.module.execution_modes:
        if function_named(inst) is function:
            program.modes[mode_kind(inst)] = inst.literals[1:] + [
                selection.number(arg).bits() for arg in inst.args[1:] if arg.type is not None
            ]
    if program.model != ExecutionModel.Vertex and program.model != ExecutionModel.Fragment:
        program.workgroup_size = workgroup_size(selection, function)


def _select_code(selection: Selection, entry_point: Inst) -> None:
    builder, module = selection.builder, selection.module
    limit = _INSTRUCTION_ALLOWANCE + _INSTRUCTIONS_PER_INSTRUCTION * module.input_size
    function = module.function_of[function_named(entry_point)]
    if len(module.functions) > 1 and inlined_size(module, function, limit + 1) > limit:
        raise CannotSelectError(f"with its calls inlined it has over {limit} instructions")
    for constant in selection.shared.unfolded:
        select_constant(selection, constant)
    constants, builder.code = builder.code, []
    EntryPointWalk(selection, limit).select(function)
    for variable in entry_point.args[1:]:
        if storage_of(variable) == StorageClass.Output and initializer_of(variable) is not None:
            selection.pointer(variable)
    # Only now is it known which variables are in use, so their initializers are selected last and placed first.
    body, builder.code = builder.code, []
    selection.block, selection.in_loop = None, False
    for variable in selection.variables.initialised:
        initialise(selection, variable)
    builder.program.code = constants + builder.code + body
    clean_up(builder.program)
