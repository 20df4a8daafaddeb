"""The order of the work. Unrolling makes indexes constant, and that may give the loop around them its trip count."""

from typing import Final

from wavec.analysis.loops.nest import has_loops
from wavec.ir.module import Module
from wavec.ir.summary import count_instructions
from wavec.passes.as_driver.arrays import lower_arrays
from wavec.passes.as_driver.built_ins import fix_built_ins
from wavec.passes.as_driver.unrolling import unroll_as_driver
from wavec.passes.context import PassContext
from wavec.passes.pipeline import INTO_SSA
from wavec.passes.steps import Step
from wavec.targets.target import Target

_MOST_LEVELS: Final = 8
_MOST_INSTRUCTIONS: Final = 60_000  # No further level is unrolled in a module of this size.
_INTO_REGISTERS: Final = [Step("sroa"), Step("ssa"), Step("fold<after=ssa>"), Step("dead-branches<after=fold>")]
_TIDY: Final = [
    Step("merge-blocks"),
    Step("value-numbering"),
    Step("if-convert"),
    Step("fold<after=merge-blocks+value-numbering+if-convert>"),
    Step("dead-branches<after=fold>"),
    Step("adce"),
]


def compile_as_driver(module: Module, target: Target, has_new_constants: bool) -> None:
    """Its specialization constants must be fixed already. One function without variables counts as optimised."""
    context = PassContext(module, target)
    is_raw = len(module.functions) > 1 or any(function.variables() for function in module.defined_functions())
    if fix_built_ins(context) or has_new_constants or is_raw:
        _run(context, [*INTO_SSA, Step("copy-prop-arrays<copies=dynamic>"), *_TIDY])
    for _ in range(_MOST_LEVELS):
        if not any(has_loops(function) for function in module.functions):
            break
        if count_instructions(module) > _MOST_INSTRUCTIONS or not unroll_as_driver(context):
            break
        context.code_changed()
        _run(context, _INTO_REGISTERS + _TIDY)
    if lower_arrays(context):
        context.code_changed()
        _run(context, _INTO_REGISTERS + _TIDY)


def _run(context: PassContext, steps: list[Step]) -> None:
    for step in steps:
        if step.is_due(context):
            step.run(context)
