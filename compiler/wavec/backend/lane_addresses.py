"""Decides how affine addresses reach memory: in the vector register that was computed, or as a scalar base plus a lane
offset that is made afresh for each access. The second frees that register in between, and costs a few instructions.
"""

from __future__ import annotations

from typing import Final

from wavec.backend import program as wave
from wavec.backend.demand import demand
from wavec.backend.program import Instruction, Program, Reg
from wavec.backend.select.cleanup import clean_up
from wavec.spirv import op

_FEWEST_SGPRS: Final = 8  # With fewer, an access may have no room for one more operand.
_SHARED_FOR: Final = 8  # Instructions for which a lane offset is kept, for further accesses.


def settle_addresses(program: Program) -> None:
    """Leaves no `AFFINE` instruction."""
    claims = {each.dests[0]: each for each in program.code if each.op == wave.AFFINE}
    if not claims:
        return
    code = [instruction for instruction in program.code if instruction.op != wave.AFFINE]
    forms = [[_with_kept_addresses(instruction, claims) for instruction in code], _recomputed(code, claims)]
    demands: list[tuple[int, int, int]] = []
    for form in forms:
        program.code = form
        clean_up(program, trims=False)  # The two forms share their loads.
        demands.append(demand(program))
    recomputes = demands[1] < demands[0] and program.target.max_sgprs >= _FEWEST_SGPRS
    program.code = forms[1 if recomputes else 0]
    clean_up(program)


def _with_kept_addresses(instruction: Instruction, claims: dict[Reg, Instruction]) -> Instruction:
    for source in instruction.sources:
        if source.file == wave.VECTOR and source in claims:
            return instruction.reading(
                [claims[reg].sources[0] if reg in claims else reg for reg in instruction.sources]
            )
    return instruction


def _recomputed(code: list[Instruction], claims: dict[Reg, Instruction]) -> list[Instruction]:
    rewritten: list[Instruction] = []
    offsets: dict[int, tuple[Reg, int]] = {}  # By stride, with the place of the last access that used it.
    for instruction in code:
        if instruction.op <= wave.TRAP:
            offsets.clear()
        access = instruction.access
        slot = 0 if access is None else wave.ADDRESS_SOURCES[access.space] - 1
        if access is not None and instruction.sources[slot] in claims:
            claim = claims[instruction.sources[slot]]
            stride, base = claim.number, claim.sources[1]
            if stride in offsets and len(rewritten) - offsets[stride][1] <= _SHARED_FOR:
                offset = offsets[stride][0]
            else:
                offset = Reg(wave.VECTOR, 0)
                rewritten.append(Instruction(wave.LANE_OFFSET, wave.VALU, [offset], [], stride))
            offsets[stride] = (offset, len(rewritten))
            data = instruction.sources[access.address_sources() :]
            if access.space == wave.BUFFER:
                base = _add(rewritten, base, instruction.sources[2]) if access.has_base else base
                instruction = instruction.reading([instruction.sources[0], offset, base, *data])
                instruction.access = access.with_base()
            else:  # Shared memory takes no scalar base.
                instruction = instruction.reading([_add(rewritten, offset, base), *data])
        rewritten.append(_with_kept_addresses(instruction, claims))
    return rewritten


def _add(code: list[Instruction], left: Reg, right: Reg) -> Reg:
    is_vector = left.file == wave.VECTOR
    total = Reg(wave.VECTOR if is_vector else wave.SCALAR, 0)
    addition = Instruction(wave.ALU, wave.VALU if is_vector else wave.SALU, [total], [left, right], op.IAdd)
    addition.widths = [32, 32, 32]
    code.append(addition)
    return total
