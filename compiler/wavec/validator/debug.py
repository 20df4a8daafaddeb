"""Names, strings and source lines."""

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import decorated_member, target_of
from wavec.spirv import op
from wavec.validator.context import Context, Rule


def _check_member_name(context: Context, inst: Inst) -> None:
    target = target_of(inst)
    if target.op != op.TypeStruct:
        context.error(inst, "debug.member-name", f"%{target.id} is not a structure type")
    elif decorated_member(inst) >= len(target.args):
        context.error(inst, "debug.member-name", f"%{target.id} has only {len(target.args)} members")


def _check_file(context: Context, inst: Inst) -> None:
    file = inst.args[0]
    if file.op != op.String:
        context.error(inst, "debug.file", f"the file %{file.id} is not an OpString")


RULES: Final[dict[int, Rule]] = {op.MemberName: _check_member_name, op.Line: _check_file}
