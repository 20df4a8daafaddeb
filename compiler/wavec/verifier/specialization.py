"""Sensible values for the constants that give a workgroup's size. Their defaults are often 1, and never used."""

import math
from typing import Final

from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.types import UNKNOWN
from wavec.simulator.reference.constants import KnownValues, literal_bits, spec_id_of
from wavec.simulator.reference.translate import size_constants
from wavec.spirv import op

# By the number of axes that constants give.
_SHAPES: Final = {
    1: ((64,), (32,), (256,), (128,)),
    2: ((8, 8), (32, 1), (16, 16)),
    3: ((32, 2, 1), (32, 1, 1), (8, 8, 1)),
}


def sizings(module: Module, entry_point: Inst, fixed: dict[int, int]) -> list[dict[int, int]]:
    """Bits by id, with those that are `fixed`, in the order in which to try them."""
    constants = size_constants(module, entry_point)
    axes = constants[0].args if len(constants) == 1 else constants
    ids = list(dict.fromkeys(spec_id_of(axis) for axis in axes if spec_id_of(axis) not in (UNKNOWN, *fixed)))
    if not ids:
        return [fixed]
    # A constant of the same id, which the code uses as the size, tends to have a default that is meant.
    twins = [inst for inst in module.globals if inst.op == op.SpecConstant and spec_id_of(inst) in ids]
    meant = {
        spec_id: max([1, *(literal_bits(twin) for twin in twins if spec_id_of(twin) == spec_id)]) for spec_id in ids
    }
    guesses = [dict(zip(ids, shape, strict=True)) for shape in _SHAPES[len(ids)]]
    known = KnownValues(fixed | meant)
    is_meant = math.prod(max(known.number(axis), 1) for axis in axes) > 1
    choices = [meant, *guesses] if is_meant else [*guesses, meant]
    if is_meant and all(bits == 1 for bits in meant.values()):
        choices = [meant]  # The other axes are fixed, and make a workgroup already.
    return [fixed | choice for at, choice in enumerate(choices) if choice not in choices[:at]]
