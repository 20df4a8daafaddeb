"""What every rule is given: the module, its environment, and a way to report a fault."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from wavec.environment import Environment
from wavec.ir.core import Function, Inst
from wavec.ir.module import Module
from wavec.spirv.grammar import KINDS
from wavec.validate.call_graph import CallGraph

_CAPABILITIES: Final = KINDS["Capability"]


@final
class Fault:
    """A diagnostic before its text is worked out."""

    def __init__(self, inst: Inst | None, code: str, message: str, vuid: str | None) -> None:
        self.inst = inst
        self.code = code
        self.message = message
        self.vuid = vuid


@final
class StageLimit:
    """An instruction that only some entry points may reach."""

    def __init__(self, fault: Fault, models: frozenset[int], needs_mode: frozenset[int] | None) -> None:
        self.fault = fault
        self.models = models
        self.needs_mode = needs_mode


@final
class Context:
    def __init__(self, module: Module, environment: Environment) -> None:
        self.module = module
        self.environment = environment
        self.vulkan = environment.vulkan_version != 0
        self.capabilities = _with_implied(module.capabilities)
        self.call_graph = CallGraph(module)
        self.faults: list[Fault] = []
        self.stage_limits: dict[Function, list[StageLimit]] = {}

    def error(self, inst: Inst | None, code: str, message: str, vuid: str | None = None) -> None:
        self.faults.append(Fault(inst, code, message, vuid))

    def has(self, capability: int) -> bool:
        return capability in self.capabilities

    def limit_models(
        self, inst: Inst, models: frozenset[int], code: str, message: str, vuid: str | None = None
    ) -> None:
        """Report a fault if an entry point whose execution model is not in `models` reaches `inst`."""
        self._limit(inst, StageLimit(Fault(inst, code, message, vuid), models, None))

    def require_mode(self, inst: Inst, models: frozenset[int], modes: frozenset[int], code: str, message: str) -> None:
        """Report a fault if an entry point of one of `models` reaches `inst` and has none of `modes`."""
        self._limit(inst, StageLimit(Fault(inst, code, message, None), models, modes))

    def _limit(self, inst: Inst, limit: StageLimit) -> None:
        block = inst.block
        if block is not None:
            self.stage_limits.setdefault(block.function, []).append(limit)


Rule = Callable[[Context, Inst], None]
"""Checks one instruction. Each topic lists its rules as `RULES: dict[int, Rule]`, by opcode."""


def _with_implied(declared: set[int]) -> set[int]:
    found = set(declared)
    pending = list(declared)
    while pending:
        for name in _CAPABILITIES.by_value[pending.pop()].capabilities:
            implied = _CAPABILITIES.by_name[name].value
            if implied not in found:
                found.add(implied)
                pending.append(implied)
    return found
