"""Which liberties the optimiser may take with a floating-point instruction."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.core import Inst, is_member_decoration
from wavec.ir.module import Module
from wavec.spirv import op
from wavec.spirv.enums import Capability, Decoration, ExecutionMode, FPFastMathMode

NO_NAN: Final = FPFastMathMode.NotNaN
NO_INF: Final = FPFastMathMode.NotInf
NO_SIGNED_ZERO: Final = FPFastMathMode.NSZ
REASSOCIATE: Final = FPFastMathMode.AllowReassoc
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
            mode = inst.literals[0]
            if mode == ExecutionMode.DenormFlushToZero or mode == ExecutionMode.RoundingModeRTZ:
                freedoms = 0
            elif mode in (
                ExecutionMode.SignedZeroInfNanPreserve,
                ExecutionMode.DenormPreserve,
                ExecutionMode.FPFastMathDefault,
                ExecutionMode.ContractionOff,
            ):
                freedoms &= ORDINARY
        for annotation in module.annotations:
            # An invariant output must round as it does in other shaders, where the same rewrite may not apply.
            is_plain = annotation.op == op.Decorate or annotation.op == op.MemberDecorate
            if is_plain and annotation.literals[1 if is_member_decoration(annotation) else 0] == Decoration.Invariant:
                freedoms &= ~REASSOCIATE
        self._default = freedoms

    def freedoms(self, inst: Inst) -> int:
        if inst.decorations is None:
            return self._default
        if inst.has_decoration(Decoration.FPRoundingMode) or inst.has_decoration(Decoration.SaturatedConversion):
            return 0
        if inst.has_decoration(Decoration.NoContraction):
            return self._default & ORDINARY
        fast_math = inst.decoration(Decoration.FPFastMathMode)
        if fast_math is None:
            return self._default
        return self._default & ORDINARY | fast_math.literals[1] & self._granted
