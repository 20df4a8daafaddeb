"""Which liberties the optimiser may take with a floating-point instruction."""

from typing import Final, final

from wavec.analysis.invariance import Feeders, invariant_outputs
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import decoration_value, mode_kind
from wavec.spirv.enums import Capability, Decoration, ExecutionMode, FPFastMathMode

NO_NAN: Final[int] = FPFastMathMode.NotNaN
NO_INF: Final[int] = FPFastMathMode.NotInf
NO_SIGNED_ZERO: Final[int] = FPFastMathMode.NSZ
REASSOCIATE: Final[int] = FPFastMathMode.AllowReassoc
ORDINARY: Final = 1 << 24
"""Rounding is to nearest even and denormals need not be flushed. Even `x * 1.0 = x` relies on this."""

_FAST: Final = NO_NAN | NO_INF | NO_SIGNED_ZERO | REASSOCIATE


@final
class FloatRules:
    """Vulkan grants every freedom unless the module withholds it. One entry point's modes bind the whole module."""

    def __init__(self, module: Module, exact: bool) -> None:
        self._granted = 0 if exact else _FAST
        freedoms = ORDINARY if Capability.Kernel in module.capabilities else ORDINARY | self._granted
        for inst in module.execution_modes:
            mode = mode_kind(inst)
            if mode == ExecutionMode.DenormFlushToZero or mode == ExecutionMode.RoundingModeRTZ:
                freedoms = 0
            elif mode in (
                ExecutionMode.SignedZeroInfNanPreserve,
                ExecutionMode.DenormPreserve,
                ExecutionMode.FPFastMathDefault,
                ExecutionMode.ContractionOff,
            ):
                freedoms &= ORDINARY
        self._default = freedoms
        self._module = module
        self._invariant_outputs = invariant_outputs(module)
        self._feeders: Feeders | None = None

    def code_changed(self) -> None:
        self._feeders = None

    def feeds_invariant(self, inst: Inst) -> bool:
        """Such code must give the same bits in another shader, where the same rewrite might not apply."""
        if not self._invariant_outputs:
            return False
        if self._feeders is None:
            self._feeders = Feeders(self._module, self._invariant_outputs)
        return self._feeders.has(inst)

    def freedoms(self, inst: Inst) -> int:
        if self.feeds_invariant(inst):
            return 0
        if inst.decorations is None:
            return self._default
        if inst.has_decoration(Decoration.FPRoundingMode) or inst.has_decoration(Decoration.SaturatedConversion):
            return 0
        if inst.has_decoration(Decoration.NoContraction):
            return self._default & ORDINARY
        fast_math = inst.decoration(Decoration.FPFastMathMode)
        if fast_math is None:
            return self._default
        return self._default & ORDINARY | decoration_value(fast_math) & self._granted
