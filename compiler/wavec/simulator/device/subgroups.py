"""Writes subgroup operations on one number, or on one ballot."""

from __future__ import annotations

from wavec.simulator.code import ZERO, Code
from wavec.simulator.engine import isa
from wavec.spirv import op


def subgroup(code: Code, opcode: int, operation: int, cluster: int, number_type: int, rows: list[int]) -> list[int]:
    """`rows` has any value or the four words of a ballot, and then any index."""
    code.depends_on_waves = True
    form = operation | min(cluster, 1 << 20) << 3
    if opcode == op.GroupNonUniformBallot:
        return [code.value(isa.SUBGROUP, rows[0], code.constant(word), x=opcode) for word in range(4)]
    if op.GroupNonUniformInverseBallot <= opcode <= op.GroupNonUniformBallotFindMSB:
        ballot = code.listed([code.use(row) for row in rows[:4]])
        return [code.value(isa.SUBGROUP, ZERO, [*rows, ZERO][4], x=opcode, y=ballot, z=form)]
    value, index = [*rows, ZERO, ZERO][:2]
    return [code.value(isa.SUBGROUP, value, index, x=opcode, y=number_type, z=form)]
