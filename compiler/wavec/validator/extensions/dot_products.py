"""Dot products of integers, and of narrow floats with an accumulator."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import is_signed
from wavec.spirv import op
from wavec.spirv.enums import Capability
from wavec.spirv.grammar import enumerant_name
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.shapes import component, is_vector, lanes, refuse, width
from wavec.validator.instructions.signatures import signatures

_OPERANDS: Final = "int* int*/first-width/first-lanes result"
# The operands that must be unsigned, unless they are packed.
_UNSIGNED: Final = {op.UDot: (0, 1), op.UDotAccSat: (0, 1), op.SUDot: (1, 1), op.SUDotAccSat: (1, 1)}


def _need(context: Context, inst: Inst, capability: int) -> None:
    if not context.has(capability):
        message = f"a dot product of these types needs the capability {enumerant_name('Capability', capability)}"
        refuse(context, inst, "feature.capability", message)


def _integers(context: Context, inst: Inst) -> None:
    left, right = [vector.result_type() for vector in inst.args[:2]]
    if not is_vector(left) or not is_vector(right):
        if is_vector(left) or is_vector(right) or width(left) != 32 or not inst.literals:
            message = "the operands must both be vectors, or 32-bit scalars with a packed vector format"
            refuse(context, inst, "dot.operand", message)
        else:
            _need(context, inst, Capability.DotProductInput4x8BitPacked)
    elif width(inst.result_type()) < width(left):
        refuse(context, inst, "dot.result", "the result must be at least as wide as the vectors' components")
    elif any(is_signed(component(inst.args[slot].result_type())) for slot in _UNSIGNED.get(inst.op, ())):
        refuse(context, inst, "dot.operand", "a vector that is read as unsigned must have an unsigned type")
    elif not context.has(Capability.DotProductInputAll):
        bytes_only = lanes(left) == 4 and width(left) == 8
        _need(context, inst, Capability.DotProductInput4x8Bit if bytes_only else Capability.DotProductInputAll)


def _halves(context: Context, inst: Inst) -> None:
    if len(component(inst.args[0].result_type()).literals) > 1:
        _need(context, inst, Capability.DotProductBFloat16AccVALVE)
    elif inst.op == op.FDot2MixAcc32VALVE:
        _need(context, inst, Capability.DotProductFloat16AccFloat32VALVE)
    else:
        _need(context, inst, Capability.DotProductFloat16AccFloat16VALVE)


RULES: Final[dict[int, Rule]] = {
    **signatures(
        "dot",
        {"SDot SUDot SDotAccSat SUDotAccSat": f"int <- {_OPERANDS}", "UDot UDotAccSat": f"uint <- {_OPERANDS}"},
        _integers,
    ),
    **signatures(
        "dot",
        {
            "FDot2MixAcc32VALVE": "float32 <- float16x2 first result",
            "FDot2MixAcc16VALVE": "float16 <- float16x2/component first result",
        },
        _halves,
    ),
    **signatures("dot", {"FDot4MixAcc32VALVE": "float32 <- float8x4 float8x4 result"}),
}
