"""The layouts and views through which a cooperative matrix is loaded from a tensor in memory."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.types import UNKNOWN, integer_value
from wavec.spirv import op
from wavec.spirv.grammar import KINDS
from wavec.validator.context import Context, Rule
from wavec.validator.extensions.operands import check_each, of_type
from wavec.validator.instructions.shapes import BOOL, INT32, refuse, sizes_agree
from wavec.validator.instructions.signatures import each, signatures

LAYOUT: Final = of_type("a tensor layout", op.TypeTensorLayoutNV)
VIEW: Final = of_type("a tensor view", op.TypeTensorViewNV)
_NAMED: Final = {"layout": LAYOUT, "view": VIEW}
_MAX_DIMENSIONS: Final = 5


def _type(context: Context, inst: Inst) -> None:
    code, is_view = "type.tensor-addressing", inst.op == op.TypeTensorViewNV
    count, option, order = inst.args[0], inst.args[1], inst.args[2:]
    if not check_each(context, inst, [count, *order], INT32, code):
        return
    dimensions, positions = integer_value(count), [integer_value(position) for position in order]
    if dimensions == 0 or dimensions > _MAX_DIMENSIONS:
        refuse(context, inst, code, f"a tensor has 1 to {_MAX_DIMENSIONS} dimensions, not {dimensions}")
    elif not (BOOL if is_view else INT32).check(context, inst, option, code, "operand"):
        return
    elif not is_view:
        if integer_value(option) != UNKNOWN and integer_value(option) not in KINDS["TensorClampMode"].by_value:
            refuse(context, inst, code, f"{integer_value(option)} is not a clamp mode")
    elif (
        not sizes_agree(dimensions, len(order))
        or any(position >= len(order) for position in positions)
        or (UNKNOWN not in positions and len(set(positions)) < len(order))
    ):
        refuse(context, inst, code, "the permutation must name each dimension once")


def _per_dimension(context: Context, inst: Inst) -> None:
    dimensions, values = integer_value(inst.result_type().args[0]), inst.args[1:]
    needed = dimensions * (2 if inst.op == op.TensorLayoutSliceNV else 1)
    if dimensions != UNKNOWN and len(values) != needed:
        refuse(context, inst, "tensor.count", f"it has {len(values)} values, but {dimensions} dimensions need {needed}")
    else:
        check_each(context, inst, values, INT32, "tensor.operand")


DECLARATIONS: Final[dict[int, Rule]] = each("TypeTensorLayoutNV TypeTensorViewNV", _type)
RULES: Final[dict[int, Rule]] = {
    **signatures(
        "tensor",
        {
            "CreateTensorLayoutNV TensorLayoutSetClampValueNV": "layout <- result int32",
            "CreateTensorViewNV TensorViewSetClipNV": "view <- result int32 int32 int32 int32",
        },
        None,
        _NAMED,
    ),
    **signatures(
        "tensor",
        {
            "TensorLayoutSetDimensionNV TensorLayoutSetStrideNV": "layout <- result",
            "TensorLayoutSetBlockSizeNV TensorLayoutSliceNV": "layout <- result",
            "TensorViewSetDimensionNV TensorViewSetStrideNV": "view <- result",
        },
        _per_dimension,
        _NAMED,
    ),
}
