"""Runs the layers of rules over a module."""

from wavec.environment import Environment
from wavec.errors import Diagnostic
from wavec.ir.module import Module
from wavec.spirv import op
from wavec.validate.context import Context
from wavec.validate.instructions.rules import RULES
from wavec.validate.interface.check import check_interface


def check_module(module: Module, environment: Environment) -> list[Diagnostic]:
    """The faults of a module that has been read but not changed."""
    context = Context(module, environment)
    for inst in module.input:
        if inst.op == op.FunctionCall and inst.block is not None and inst.args[0] in module.function_of:
            context.call_graph.add(inst)
        rule = RULES.get(inst.op)
        if rule is not None:
            rule(context, inst)
    if not context.faults:
        check_interface(context)
    return [Diagnostic(code=fault.code, message=fault.message, vuid=fault.vuid) for fault in context.faults]
