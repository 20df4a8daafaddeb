"""Passes that settle specialization constants. They run only when asked for.

%n = OpSpecConstant 4    becomes    %n = OpConstant 8    under `set-spec-defaults<0=8>,freeze-spec-const`
"""

from wavec.errors import UsageError
from wavec.ir.core import Inst
from wavec.ir.operands import is_signed, width_of
from wavec.ir.spec_constants import fix_all, spec_ids
from wavec.passes.context import PassContext
from wavec.passes.options import Options
from wavec.spirv import op
from wavec.spirv.enums import Decoration
from wavec.spirv.grammar import enumerant_name
from wavec.text.floats import FORMATS
from wavec.text.literals import NumberType
from wavec.text.tokens import TokenError


def freeze_spec_constants(context: PassContext) -> bool:
    module = context.module
    changed = fix_all(module, {})
    module.remove_decorations((Decoration.SpecId,))
    return changed


def set_spec_defaults(context: PassContext, options: Options) -> bool:
    """As in Vulkan, an id that the module lacks has no effect."""
    values, changed = dict(options.values), False
    for inst, number in spec_ids(context.module).items():
        if number in values:
            before = inst.op, inst.literals
            try:
                _set_default(inst, values[number])
            except TokenError as error:
                raise UsageError(f"the default of the specialization constant {number} is wrong: {error}") from None
            changed |= before != (inst.op, inst.literals)
    return changed


def _set_default(inst: Inst, text: str) -> None:
    value_type = inst.result_type()
    if value_type.op == op.TypeBool:
        if text not in ("true", "false", "1", "0"):
            raise TokenError(f"expected true or false, found {text!r}")
        inst.op = op.SpecConstantTrue if text in ("true", "1") else op.SpecConstantFalse
        return
    if value_type.op == op.TypeInt:
        number_type = NumberType(width_of(value_type), is_signed(value_type), None)
    elif value_type.op == op.TypeFloat:
        encoding = "".join([enumerant_name("FPEncoding", word) for word in value_type.literals[1:]])
        number_type = NumberType(width_of(value_type), False, FORMATS[width_of(value_type), encoding])
    else:
        raise TokenError("it is not one number")
    bits = number_type.parse(text)
    inst.literals = [bits >> 32 * word & 0xFFFFFFFF for word in range(number_type.word_count)]
