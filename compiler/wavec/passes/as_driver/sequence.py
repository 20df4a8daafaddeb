"""The order of the work. Unrolling makes indexes constant, and that may give the loop around them its trip count."""

from typing import Final

from wavec.analysis.loops.nest import has_loops
from wavec.ir.module import Module
from wavec.ir.summary import count_instructions
from wavec.passes.as_driver.arrays import lower_arrays
from wavec.passes.as_driver.built_ins import fix_built_ins
from wavec.passes.as_driver.conditions import settle_conditions
from wavec.passes.as_driver.unrolling import unroll_as_driver
from wavec.passes.context import PassContext
from wavec.passes.pipeline import INTO_SSA
from wavec.passes.steps import Step
from wavec.spirv.enums import Capability
from wavec.spirv.opcode_traits import opcode_set, opcodes_named
from wavec.targets.target import Target

_MOST_LEVELS: Final = 8
_MOST_INSTRUCTIONS: Final = 60_000  # No further level is unrolled in a module of this size.
_IS_COOPERATIVE: Final = opcode_set(opcodes_named("OpCooperativeMatrix"))
# Unrolling has folded and removed dead branches once.
_AFTER_UNROLLING: Final = [Step("fold"), Step("dead-branches<after=fold>"), Step("merge-blocks")]
_INTO_REGISTERS: Final = [Step("sroa"), Step("ssa")]
_TIDY: Final = [
    Step("merge-blocks"),
    Step("value-numbering"),
    Step("if-convert"),
    Step("fold<after=ssa+merge-blocks+value-numbering+if-convert>"),
    Step("dead-branches<after=fold>"),
    Step("adce"),
]


def compile_as_driver(module: Module, target: Target, is_changed: bool) -> None:
    """Its specialization constants must be fixed already. One function without variables counts as optimised."""
    context = PassContext(module, target)
    is_untidy = fix_built_ins(context) or is_changed or len(module.functions) > 1 or _has_variables(module)
    if is_untidy:
        _run(context, [*INTO_SSA, Step("copy-prop-arrays<copies=dynamic>")])
    for _ in range(0 if _has_cooperative_matrices(module) else _MOST_LEVELS):
        if not any(has_loops(function) for function in module.functions):
            break
        if count_instructions(module) > _MOST_INSTRUCTIONS or not unroll_as_driver(context):
            break
        is_untidy = True
        context.code_changed()
        _run(context, _AFTER_UNROLLING)
    if is_untidy:
        _into_registers(context)
    if lower_arrays(context):
        is_untidy = True
        _into_registers(context)
    if is_untidy:
        _run(context, _TIDY)
    settled = [settle_conditions(context, function) for function in module.defined_functions()]
    if any(settled):
        context.code_changed()
        _run(context, [Step("dead-branches"), Step("merge-blocks"), Step("adce")])


def _has_variables(module: Module) -> bool:
    return any(function.variables() for function in module.defined_functions())


def _has_cooperative_matrices(module: Module) -> bool:
    """Then the figures are guesses that do not gate, and are not worth the time that such kernels take to unroll."""
    return Capability.CooperativeMatrixKHR in module.capabilities and any(
        _IS_COOPERATIVE[inst.op]
        for function in module.functions
        for block in function.blocks
        for inst in block.instructions()
    )


def _into_registers(context: PassContext) -> None:
    context.code_changed()
    if _has_variables(context.module):
        _run(context, _INTO_REGISTERS)


def _run(context: PassContext, steps: list[Step]) -> None:
    for step in steps:
        if step.is_due(context):
            step.run(context)
