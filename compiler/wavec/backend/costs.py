"""How many machine instructions each operation stands for, on hardware like AMD's. Anything not listed is one."""

from __future__ import annotations

from typing import Final

from wavec.backend import abi
from wavec.backend import program as wave
from wavec.backend.program import Instruction
from wavec.ir.arithmetic import GLSL
from wavec.spirv import op
from wavec.spirv.enums import Glsl, GroupOperation
from wavec.targets.target import Target

# Operation: instructions at 32 bits or fewer, and at 64.
_EXPANSIONS: Final[dict[int, tuple[int, int]]] = {
    # Source modifiers, and views of the same bits.
    op.FNegate: (0, 0),
    GLSL + Glsl.FAbs: (0, 0),
    op.Bitcast: (0, 0),
    # 64-bit integers are handled in halves.
    op.IAdd: (1, 2),
    op.ISub: (1, 2),
    op.SNegate: (1, 2),
    op.IMul: (1, 6),
    op.Not: (1, 2),
    op.BitwiseAnd: (1, 2),
    op.BitwiseOr: (1, 2),
    op.BitwiseXor: (1, 2),
    op.Select: (1, 2),
    op.BitCount: (1, 2),
    op.BitFieldInsert: (3, 8),
    op.ConvertUToF: (1, 4),
    op.ConvertSToF: (1, 4),
    op.ConvertFToU: (1, 4),
    op.ConvertFToS: (1, 4),
    op.QuantizeToF16: (4, 4),
    wave.UNSIGNED_MULTIPLY_HIGH: (1, 14),
    wave.SIGNED_MULTIPLY_HIGH: (1, 20),
    GLSL + Glsl.SAbs: (2, 5),
    GLSL + Glsl.SSign: (1, 4),
    GLSL + Glsl.UMin: (1, 3),
    GLSL + Glsl.UMax: (1, 3),
    GLSL + Glsl.SMin: (1, 3),
    GLSL + Glsl.SMax: (1, 3),
    GLSL + Glsl.UClamp: (1, 6),
    GLSL + Glsl.SClamp: (1, 6),
    GLSL + Glsl.FindUMsb: (3, 6),
    GLSL + Glsl.FindSMsb: (3, 8),
    # There is no divider: a reciprocal, then multiplications and corrections.
    op.UDiv: (18, 120),
    op.UMod: (17, 120),
    op.SDiv: (25, 135),
    op.SRem: (24, 135),
    op.SMod: (27, 140),
    op.FDiv: (2, 10),
    op.FRem: (4, 12),
    op.FMod: (4, 12),
    # The hardware has exp2, log2, rsqrt, sqrt, and sine and cosine of whole turns. The rest is built from them.
    GLSL + Glsl.Sqrt: (1, 12),
    GLSL + Glsl.InverseSqrt: (1, 8),
    GLSL + Glsl.Pow: (3, 3),
    GLSL + Glsl.Exp: (2, 2),
    GLSL + Glsl.Log: (2, 2),
    GLSL + Glsl.Sin: (2, 2),
    GLSL + Glsl.Cos: (2, 2),
    GLSL + Glsl.Tan: (5, 5),
    GLSL + Glsl.Asin: (12, 12),
    GLSL + Glsl.Acos: (10, 10),
    GLSL + Glsl.Atan: (16, 16),
    GLSL + Glsl.Atan2: (28, 28),
    GLSL + Glsl.Sinh: (5, 5),
    GLSL + Glsl.Cosh: (5, 5),
    GLSL + Glsl.Tanh: (8, 8),
    GLSL + Glsl.Asinh: (8, 8),
    GLSL + Glsl.Acosh: (5, 5),
    GLSL + Glsl.Atanh: (6, 6),
    GLSL + Glsl.FSign: (3, 4),
    GLSL + Glsl.FClamp: (1, 2),
    GLSL + Glsl.FMix: (2, 2),
    GLSL + Glsl.Step: (2, 3),
    GLSL + Glsl.SmoothStep: (7, 16),
}
_SINGLE: Final[tuple[int, ...]] = (1, 1)
# By a constant, an integer division is a multiplication and shifts, and a float division is one multiplication.
_BY_CONSTANT: Final[dict[int, int]] = {op.UDiv: 2, op.UMod: 4, op.SDiv: 4, op.SRem: 6, op.SMod: 8, op.FDiv: 1}
_TRANSCENDENTAL: Final = frozenset([op.FDiv, op.FRem, op.FMod, *range(GLSL + Glsl.Sin, GLSL + Glsl.InverseSqrt + 1)])
_BY_DELIVERY: Final = {abi.PRELOADED: 0, abi.INTERPOLATED: 2, abi.FLAT: 1}
"""Vector instructions for each component of an input."""
_ONE: Final = 0x3F800000
_DERIVATIVE: Final = 2  # A move within the quad, and a subtraction.
_REGISTERS_PER_ACCESS: Final = 4
_REGISTERS_PER_SCALAR_LOAD: Final = 16

TRANSCENDENTAL_PASSES: Final = 4
LATENCY: Final = {wave.SMEM: 30, wave.VMEM: 320, wave.LDS: 40}
"""Cycles from a load's issue to its result."""


def arithmetic_cost(instruction: Instruction) -> int:
    operation = instruction.number
    is_wide = False
    for width in instruction.widths:
        is_wide = is_wide or width == 64
    if not is_wide and instruction.sources[-1].file == wave.CONSTANT and operation in _BY_CONSTANT:
        divisor = instruction.sources[-1].number
        is_shift = operation in (op.UDiv, op.UMod) and divisor & (divisor - 1) == 0
        return 1 if is_shift else _BY_CONSTANT[operation]
    if operation == op.FDiv and instruction.sources[0].file == wave.CONSTANT and instruction.sources[0].number == _ONE:
        return 1
    narrow, wide = _EXPANSIONS.get(operation, _SINGLE)
    return wide if is_wide else narrow


def machine_instructions(operation: int, is_wide: bool, by_constant: bool) -> int:
    """For passes, which know only whether the last operand is a constant. Extra passes of the unit count too."""
    narrow, wide = _EXPANSIONS.get(operation, _SINGLE)
    if by_constant and not is_wide and operation in _BY_CONSTANT:
        return _BY_CONSTANT[operation]
    return (wide if is_wide else narrow) + (TRANSCENDENTAL_PASSES - 1 if operation in _TRANSCENDENTAL else 0)


def operand_moves(instruction: Instruction) -> int:
    """Stored data and image operands must be in vector registers, so each that is not takes a move."""
    sources, access, image = instruction.sources, instruction.access, instruction.image
    if image is not None:
        sources = sources[2:] if "sampler" in image.operands else sources[1:]
    elif access is not None:
        sources = sources[access.address_sources() :]
    else:
        return 0
    return len([reg for reg in sources if reg.file == wave.SCALAR or reg.file == wave.CONSTANT])


def registers_per_access(unit: int) -> int:
    return _REGISTERS_PER_SCALAR_LOAD if unit == wave.SMEM else _REGISTERS_PER_ACCESS


def is_transcendental(instruction: Instruction) -> bool:
    return instruction.op == wave.ALU and instruction.number in _TRANSCENDENTAL


def expansion(instruction: Instruction, target: Target, inputs: abi.InputDelivery) -> tuple[int, int]:
    """The unit that does the work, and how many instructions it takes."""
    kind, unit = instruction.op, instruction.unit
    if kind == wave.ALU:
        return unit, arithmetic_cost(instruction)
    if kind == wave.MOVE and instruction.sources[0].file == wave.UNDEFINED:
        return unit, 0
    if kind == wave.DERIVATIVE:
        return unit, _DERIVATIVE
    if kind == wave.LANE_OFFSET:  # Counts the lanes below, 32 at a time, and multiplies.
        return unit, target.sgprs_per_mask + (0 if instruction.number == 1 else 1)
    if kind == wave.KEEP_LANES:
        return unit, 2
    if kind == wave.SUBGROUP and op.GroupNonUniformIAdd <= instruction.number <= op.GroupNonUniformLogicalXor:
        group = instruction.group
        clustered = group is not None and group.operation == GroupOperation.ClusteredReduce
        lanes = group.cluster_size if group is not None and clustered else target.wave_size
        return unit, lanes.bit_length() + 1  # A step for each doubling, after inactive lanes get the identity.
    if (offset := abi.input_offset(instruction)) >= 0 and (delivery := inputs.delivery(offset)) != abi.FETCHED:
        return wave.VALU, _BY_DELIVERY[delivery] * len(instruction.dests)
    if (kind == wave.LOAD or kind == wave.STORE) and (access := instruction.access) is not None:
        registers = len(instruction.dests or instruction.sources[access.address_sources() :])
        return unit, 1 if access.is_combined else -(-registers // registers_per_access(unit))
    return unit, 1
