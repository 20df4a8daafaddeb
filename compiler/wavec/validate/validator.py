"""Runs the layers of rules over a module."""

from wavec.environment import Environment
from wavec.errors import Diagnostic
from wavec.ir.module import Module
from wavec.validate.context import Context


def check_module(module: Module, environment: Environment) -> list[Diagnostic]:
    """The faults of a module that has been read but not changed."""
    context = Context(module, environment)
    return [Diagnostic(code=fault.code, message=fault.message, vuid=fault.vuid) for fault in context.faults]
