"""What an instruction does besides giving a result. Every pass asks here, and unknown means "anything"."""

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import image_mask, instruction_number, instruction_set
from wavec.spirv import op
from wavec.spirv.enums import Glsl, ImageOperands
from wavec.spirv.opcode_traits import IS_IMAGE, opcode_set, opcode_table, opcodes_ending, opcodes_in, opcodes_named

# Each level allows a pass less than the one before.
SPECULATABLE: Final = 0  # A function of its operands that may be run where the program would not have run it.
PURE: Final = 1  # A function of its operands, but some operands make its behaviour undefined, or it is costly.
DERIVATIVE: Final = 2  # Also reads neighbouring lanes, so it is tied to its block.
READS: Final = 3  # Depends on memory or other state. It may be removed when unused.
CONVERGENT: Final = 4  # Depends on which lanes run it. It may be removed when unused.
DESCRIBES: Final = 5  # Debug information: no effect, and no claim on its operands.
WRITES: Final = 6  # Must run exactly where and as often as it does.

_UNDEFINED_FOR_SOME_OPERANDS: Final = [
    op.UDiv,
    op.SDiv,
    op.UMod,
    op.SRem,
    op.SMod,
    op.ConvertFToU,
    op.ConvertFToS,
    op.VectorExtractDynamic,
    op.VectorInsertDynamic,
]
_ADDRESSES: Final = [
    op.AccessChain,
    op.InBoundsAccessChain,
    op.PtrAccessChain,
    op.InBoundsPtrAccessChain,
    op.UntypedAccessChainKHR,
    op.UntypedInBoundsAccessChainKHR,
    op.UntypedPtrAccessChainKHR,
    op.UntypedInBoundsPtrAccessChainKHR,
    op.ImageTexelPointer,
    op.ArrayLength,
    op.PtrEqual,
    op.PtrNotEqual,
    op.PtrDiff,
]
_SAMPLED_READS: Final = [
    op.SampledImage,
    op.Image,
    op.ImageFetch,
    op.ImageSparseFetch,
    op.ImageQuerySizeLod,
    op.ImageQuerySize,
    op.ImageQueryLevels,
    op.ImageQuerySamples,
    op.ImageSparseTexelsResident,
]
_GATHERS: Final = [op.ImageGather, op.ImageDrefGather, op.ImageSparseGather, op.ImageSparseDrefGather]


def _effect_table() -> bytes:
    arithmetic = opcodes_in("Arithmetic", "Bit", "Relational_and_Logical", "Conversion", "Composite")
    levels = [  # A later row overrides an earlier one.
        (SPECULATABLE, [*arithmetic, op.Undef, op.Nop]),
        (PURE, [*_UNDEFINED_FOR_SOME_OPERANDS, *_ADDRESSES, *_SAMPLED_READS, *opcodes_ending("ExplicitLod")]),
        (DERIVATIVE, [*opcodes_in("Derivative"), *opcodes_ending("ImplicitLod"), *_GATHERS, op.ImageQueryLod]),
        (READS, [op.Load, op.ImageRead, op.ImageSparseRead, op.IsHelperInvocationEXT, *opcodes_named("OpRayQueryGet")]),
        (READS, [op.Phi, op.Variable]),
        (CONVERGENT, [*opcodes_in("Non-Uniform"), op.GroupNonUniformRotateKHR]),
        (CONVERGENT, sorted({*opcodes_named("OpSubgroup")} & {*opcodes_in("Group")})),
        (WRITES, opcodes_named("OpSubgroupBlock", "OpSubgroupImage", "OpSubgroup2DBlock")),
        (WRITES, [*opcodes_named("OpCooperative"), *opcodes_ending("QCOM")]),
        (CONVERGENT, [op.CooperativeMatrixMulAddKHR, op.CooperativeMatrixMulAddNV]),
        (PURE, [op.CooperativeMatrixLengthKHR, op.CooperativeMatrixLengthNV]),
        (PURE, opcodes_named("OpCreateTensor", "OpTensorLayout", "OpTensorView")),
    ]
    return opcode_table(WRITES, levels)


_EFFECTS: Final = _effect_table()
_ORDERED_TEXEL: Final = (
    ImageOperands.MakeTexelAvailable
    | ImageOperands.MakeTexelVisible
    | ImageOperands.NonPrivateTexel
    | ImageOperands.VolatileTexel
)

ACTS_ALONE: Final = opcode_set(
    [
        *[op.Store, op.CopyMemory, op.ImageWrite, *opcodes_in("Atomic"), op.SelectionMerge, op.LoopMerge],
        *[op.Branch, op.BranchConditional, op.Switch, op.Return, op.ReturnValue, op.Unreachable],
    ]
)
"""Of the level `WRITES`, those that do the same whichever other lanes run them too."""

IS_COMMUTING_ATOMIC: Final = opcode_set(
    [*opcodes_named("OpAtomicI", "OpAtomicSM", "OpAtomicUM"), op.AtomicAnd, op.AtomicOr, op.AtomicXor]
)
"""Lanes leave the same in memory in whichever order they run one of these."""

IS_COMMUTATIVE: Final = opcode_set(
    [
        op.IAdd,
        op.IMul,
        op.FAdd,
        op.FMul,
        op.Dot,
        op.BitwiseAnd,
        op.BitwiseOr,
        op.BitwiseXor,
        op.LogicalAnd,
        op.LogicalOr,
        op.LogicalEqual,
        op.LogicalNotEqual,
        op.IEqual,
        op.INotEqual,
        op.FOrdEqual,
        op.FOrdNotEqual,
        op.FUnordEqual,
        op.FUnordNotEqual,
    ]
)


def has_ordered_texels(inst: Inst) -> bool:
    """Whether it is an image instruction with memory-model operands."""
    return IS_IMAGE[inst.op] != 0 and image_mask(inst) & _ORDERED_TEXEL != 0


def effect_of(module: Module, inst: Inst) -> int:
    """Volatile loads, and reads of an image declared so, are `READS` here; `MemoryFacts` knows which they are."""
    if inst.op != op.ExtInst:
        return WRITES if has_ordered_texels(inst) else _EFFECTS[inst.op]
    imported = instruction_set(inst)
    if imported.is_debug_global:
        return DESCRIBES
    if imported is not module.glsl and (name := module.imports[imported].name) != "GLSL.std.450":
        return SPECULATABLE if name == "SPV_AMD_shader_trinary_minmax" else WRITES
    number = instruction_number(inst)
    if number == Glsl.Modf or number == Glsl.Frexp:
        return WRITES
    return READS if Glsl.InterpolateAtCentroid <= number <= Glsl.InterpolateAtOffset else SPECULATABLE
