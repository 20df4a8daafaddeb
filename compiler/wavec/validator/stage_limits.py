"""Holds each entry point to the stage limits that rules recorded on the functions it reaches."""

from __future__ import annotations

from wavec.ir.core import Function, Inst
from wavec.ir.operands import execution_model, function_named, mode_kind
from wavec.spirv.grammar import enumerant_name
from wavec.validator.context import Context, StageLimit


def check_stage_limits(context: Context) -> None:
    """The calls are walked once for each execution model, however many entry points have it."""
    if not context.stage_limits:
        return
    module = context.module
    roots_by_model: dict[int, list[Function]] = {}
    for entry_point in module.entry_points:
        root = module.function_of.get(function_named(entry_point))
        if root is not None:
            roots_by_model.setdefault(execution_model(entry_point), []).append(root)
    for model, roots in roots_by_model.items():
        reached_without: dict[frozenset[int], set[Function]] = {}
        for function in context.call_graph.reached_from(roots):
            for limit in context.stage_limits.get(function, []):
                modes = limit.needs_mode
                if modes is None:
                    if model not in limit.models:
                        _report(context, limit, model)
                elif model in limit.models:
                    if modes not in reached_without:
                        having = functions_with_mode(context, modes)
                        lacking = [root for root in roots if root.definition not in having]
                        reached_without[modes] = set(context.call_graph.reached_from(lacking))
                    if function in reached_without[modes]:
                        _report(context, limit, model)


def functions_with_mode(context: Context, modes: frozenset[int]) -> set[Inst]:
    return {function_named(inst) for inst in context.module.execution_modes if mode_kind(inst) in modes}


def _report(context: Context, limit: StageLimit, model: int) -> None:
    fault = limit.fault
    message = f"{fault.message} (reached from a {enumerant_name('ExecutionModel', model)} entry point)"
    context.error(fault.inst, fault.code, message, fault.vuid)
