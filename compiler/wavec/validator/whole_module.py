"""Runs the layers of rules over a module. A layer runs only if what it relies on has been found sound."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.types import is_pointer
from wavec.spirv import op
from wavec.spirv.enums import Capability
from wavec.spirv.grammar import KINDS, OPCODE_LIMIT
from wavec.spirv.opcode_traits import IS_CONSTANT, IS_TYPE
from wavec.targets.environment import Environment
from wavec.validator import control_flow, debug, features, functions
from wavec.validator.constants import check_constant, check_operation
from wavec.validator.context import Context, Rule
from wavec.validator.ids import check_ids
from wavec.validator.instructions.rules import RULES
from wavec.validator.interface.check import check_interface
from wavec.validator.non_semantic import check_describing_sets
from wavec.validator.sections import check_layout
from wavec.validator.stage_limits import check_stage_limits
from wavec.validator.storage_only import check_storage_only_types
from wavec.validator.structure import check_maximal_reconvergence
from wavec.validator.types import Types

if TYPE_CHECKING:
    from wavec.records.diagnostic import Diagnostic

_OWN_RULES: Final[dict[int, Rule]] = {op.SpecConstantOp: check_operation}
# The capabilities that `extensions/` has rules for.
_FAMILIES: Final = ("Cooperative", "Tensor", "Graph", "LongVector", "UntypedPointers", "DescriptorHeap", "DotProduct")
_EXTENSIONS: Final = frozenset(
    [entry.value for entry in KINDS["Capability"].by_value.values() if entry.name.startswith(_FAMILIES)]
)


def _rule_table() -> list[Rule | None]:
    table: list[Rule | None] = [None] * OPCODE_LIMIT
    for rules in (RULES, control_flow.RULES, functions.RULES, debug.RULES, _OWN_RULES):
        for opcode, rule in rules.items():
            assert table[opcode] is None, f"opcode {opcode} has two rules"
            table[opcode] = rule
    return table


_RULES: Final = _rule_table()


def check_module(module: Module, environment: Environment, before_legalizing: bool = False) -> list[Diagnostic]:
    """The faults of a module that has been read but not changed."""
    context = Context(module, environment)
    context.before_legalizing = before_legalizing
    if context.vulkan and Capability.Kernel in module.capabilities and Capability.Shader not in module.capabilities:
        message = "this is an OpenCL kernel, not a Vulkan shader: only the environments spv1.0 to spv1.6 take it"
        context.error(None, "feature.environment", message)
    _run_layers(context)
    if not context.faults:
        return []
    from wavec.validator.diagnostics import describe_faults  # It loads `dataclasses`: see errors.py.

    return describe_faults(module, context.faults)


def _run_layers(context: Context) -> None:
    features.check_features(context)
    check_layout(context)
    check_ids(context)
    if not _only_features_are_missing(context):
        return
    types = _check_declarations(context)
    has_extensions = not _EXTENSIONS.isdisjoint(context.capabilities)
    if has_extensions and _only_features_are_missing(context):
        from wavec.validator.extensions.check import check_declarations  # Most modules are spared the import.

        check_declarations(context)
    if not _only_features_are_missing(context):
        return
    _check_code(context, types)
    if has_extensions:
        from wavec.validator.extensions.check import check_code

        check_code(context)
    if all(_spares_interface(fault.inst) or _is_feature(fault.code) for fault in context.faults):
        check_interface(context)
    check_stage_limits(context)


def _check_declarations(context: Context) -> Types:
    types = Types(context)
    for inst in context.module.globals:
        if IS_TYPE[inst.op]:
            types.check(inst)
        elif IS_CONSTANT[inst.op]:
            check_constant(context, types, inst)
    for function in context.module.functions:
        functions.check_signature(context, function)
    return types


def _check_code(context: Context, types: Types) -> None:
    module = context.module
    for inst in module.input:
        rule = _RULES[inst.op]
        if rule is not None:
            rule(context, inst)
    for function in module.functions:
        if function.blocks:
            control_flow.check_control_flow(context, function)
    functions.check_calls(context)
    check_maximal_reconvergence(context)
    if types.has_storage_only:
        check_storage_only_types(context, types)
    check_describing_sets(context)


def _only_features_are_missing(context: Context) -> bool:
    """An undeclared feature misleads no other rule."""
    return all(_is_feature(fault.code) for fault in context.faults)


def _is_feature(code: str) -> bool:
    return code.startswith(("feature.", "header."))


def _spares_interface(inst: Inst | None) -> bool:
    """The interface rules follow variables and pointers, and rely on nothing else in a function."""
    if inst is None or inst.block is None or inst.op == op.Variable or inst.op == op.FunctionCall:
        return False
    return not is_pointer(inst.type) and not any(is_pointer(arg.type) for arg in inst.args)
