"""What every rule is given: the module, its environment, and a way to report a fault."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from typing import Final, final

from wavec.ir.core import Function, Inst
from wavec.ir.module import Module
from wavec.ir.operands import addressing_model, memory_model_kind
from wavec.ir.types import UNKNOWN
from wavec.spirv import op
from wavec.spirv.enums import AddressingModel
from wavec.spirv.grammar import KINDS, implied_capabilities
from wavec.targets.environment import Environment
from wavec.validator.call_graph import CallGraph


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
        self.capabilities = set(module.capabilities)
        for declared in module.capabilities:
            self.capabilities.update(_IMPLIED[declared])
        self.addressing_model: int = AddressingModel.Logical
        self.memory_model = UNKNOWN
        for inst in module.preamble:
            if inst.op == op.MemoryModel:
                self.addressing_model, self.memory_model = addressing_model(inst), memory_model_kind(inst)
        self.call_graph = CallGraph(module)
        self.before_legalizing = False  # Whether to let pass what `legalize-hlsl` is there to mend.
        self.faults: list[Fault] = []
        self.stage_limits: dict[Function, list[StageLimit]] = {}

    def error(self, inst: Inst | None, code: str, message: str, vuid: str | None = None) -> None:
        """`vuid` is shown only for Vulkan. One of the standalone section may lack its prefix, as in `None-04633`."""
        if self.before_legalizing and code in _LEGALIZED:
            return
        if vuid and not vuid.startswith("VUID-"):
            vuid = "VUID-StandaloneSpirv-" + vuid
        self.faults.append(Fault(inst, code, message, vuid if vuid and self.vulkan else None))

    def has(self, capability: int) -> bool:
        return capability in self.capabilities

    def has_any(self, capabilities: list[int]) -> bool:
        return any(capability in self.capabilities for capability in capabilities)

    def instruction_at(self, offset: int) -> Inst:
        instructions = self.module.input
        return instructions[bisect_left(instructions, offset, key=lambda inst: inst.offset)]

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


_LEGALIZED: Final = frozenset(
    "call.pointer function.return-pointer memory.handle memory.runtime-array pointer.logical resource.binding "
    "type.opaque-member variable.holds-pointer".split()
)
_IMPLIED: Final = {capability: implied_capabilities(capability) for capability in KINDS["Capability"].by_value}
