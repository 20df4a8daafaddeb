"""Arithmetic on sets of lanes. A set is as many 32-bit words as the wave needs, and has no bits beyond the wave."""

from wavec.ir.core import Inst
from wavec.ir.operands import element_type
from wavec.ir.types import UNKNOWN, integer_value
from wavec.passes.subgroups.emitter import Emitter
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Glsl, GroupOperation


def word_count(code: Emitter) -> int:
    return (code.wave_size + 31) // 32


def words_of(code: Emitter, vector: Inst) -> list[Inst]:
    """The words of a vector that the shader supplies. They must be `trimmed` to be a set."""
    return [code.part(vector, index) for index in range(word_count(code))]


def trimmed(code: Emitter, words: list[Inst]) -> list[Inst]:
    spare = -code.wave_size % 32
    return [*words[:-1], code.with_number(op.BitwiseAnd, words[-1], 0xFFFFFFFF >> spare)] if spare else words


def as_vector(code: Emitter, words: list[Inst], vector_type: Inst) -> Inst:
    word_type = element_type(vector_type)
    zeros = [code.pool.scalar(word_type, 0)] * (4 - len(words))
    return code.join(vector_type, [code.convert(word, word_type) for word in words] + zeros)


def ballot(code: Emitter, condition: Inst) -> list[Inst]:
    vector_type = code.pool.vector_type(code.uint_type(), 4)
    return words_of(code, code.group(op.GroupNonUniformBallot, vector_type, [condition]))


def active_lanes(code: Emitter) -> list[Inst]:
    return ballot(code, code.pool.boolean(True))


def intersect(code: Emitter, left: list[Inst], right: list[Inst]) -> list[Inst]:
    return [code.binary(op.BitwiseAnd, left[index], right[index]) for index in range(len(left))]


def complement(code: Emitter, words: list[Inst]) -> list[Inst]:
    size = code.wave_size
    return [
        code.with_number(op.BitwiseXor, words[index], (1 << min(size - 32 * index, 32)) - 1)
        for index in range(len(words))
    ]


def built_in_mask(code: Emitter, built_in: int) -> list[Inst]:
    lane = code.lane()
    if built_in == BuiltIn.SubgroupEqMask:
        return _in_word_of(code, lane, _shifted(code, 1, lane), False)
    lower = below(code, lane, built_in == BuiltIn.SubgroupLeMask or built_in == BuiltIn.SubgroupGtMask)
    is_upper = built_in == BuiltIn.SubgroupGeMask or built_in == BuiltIn.SubgroupGtMask
    return complement(code, lower) if is_upper else lower


def below(code: Emitter, lane: Inst, inclusive: bool) -> list[Inst]:
    """Shifting 2 rather than 1 includes the lane, and wraps to the right value in the last place of a word."""
    return _in_word_of(code, lane, code.with_number(op.ISub, _shifted(code, 2 if inclusive else 1, lane), 1), True)


def scanned(code: Emitter, words: list[Inst], operation: int) -> list[Inst]:
    """The lanes of a set that a scan takes in."""
    if operation != GroupOperation.InclusiveScan and operation != GroupOperation.ExclusiveScan:
        return words
    return intersect(code, words, below(code, code.lane(), operation == GroupOperation.InclusiveScan))


def in_cluster(code: Emitter, words: list[Inst], cluster: Inst | None) -> list[Inst]:
    """The lanes of a set that are in each lane's own cluster."""
    if cluster is None or integer_value(cluster) >= code.wave_size:
        return words
    size = integer_value(cluster)
    last_place = code.with_number(op.ISub, code.as_uint(cluster), 1)
    first = code.binary(op.BitwiseAnd, code.lane(), code.with_number(op.BitwiseXor, last_place, -1))
    if size != UNKNOWN and size <= 32:
        return intersect(code, words, _in_word_of(code, first, _shifted(code, (1 << size) - 1, first), False))
    words = intersect(code, words, below(code, code.binary(op.BitwiseOr, first, last_place), True))
    return intersect(code, words, complement(code, below(code, first, False)))


def _shifted(code: Emitter, bits: int, lane: Inst) -> Inst:
    return code.binary(op.ShiftLeftLogical, code.uint(bits), _place_in_word(code, lane))


def _place_in_word(code: Emitter, lane: Inst) -> Inst:
    return lane if code.wave_size <= 32 else code.with_number(op.BitwiseAnd, lane, 31)


def _in_word_of(code: Emitter, lane: Inst, bits: Inst, fill_below: bool) -> list[Inst]:
    """A set with `bits` in the word that holds `lane`."""
    last = word_count(code) - 1
    if last == 0:
        return [bits]
    own = code.with_number(op.ShiftRightLogical, lane, 5)
    words: list[Inst] = []
    for index in range(last + 1):
        other = code.uint(0)
        if fill_below and index < last:
            other = code.select(code.compare(op.UGreaterThan, own, code.uint(index)), code.uint(-1), other)
        words.append(code.select(code.compare(op.IEqual, own, code.uint(index)), bits, other))
    return words


def contains(code: Emitter, words: list[Inst], lane: Inst) -> Inst:
    word = words[0]
    for index in range(1, len(words)):
        word = code.select(code.compare(op.UGreaterThanEqual, lane, code.uint(32 * index)), words[index], word)
    shifted = code.binary(op.ShiftRightLogical, word, _place_in_word(code, lane))
    return code.compare(op.INotEqual, code.with_number(op.BitwiseAnd, shifted, 1), code.uint(0))


def has_lanes(code: Emitter, words: list[Inst], expected: bool) -> Inst:
    """Whether the set has any lanes, or with `expected` False, whether it has none."""
    return code.compare(op.INotEqual if expected else op.IEqual, _chain(code, op.BitwiseOr, words), code.uint(0))


def count(code: Emitter, words: list[Inst]) -> Inst:
    return _chain(code, op.IAdd, [code.emit(op.BitCount, code.uint_type(), [word]) for word in words])


def _chain(code: Emitter, opcode: int, words: list[Inst]) -> Inst:
    result = words[0]
    for word in words[1:]:
        result = code.binary(opcode, result, word)
    return result


def extreme_lane(code: Emitter, words: list[Inst], highest: bool) -> Inst:
    """The highest or lowest lane of a set, and all ones for an empty one."""
    find = Glsl.FindUMsb if highest else Glsl.FindILsb
    result = code.glsl(find, [words[0]])
    for index in range(1, len(words)):
        # An empty word gives all ones, which survives the `or`, and is the least if signed and the greatest if not.
        lane = code.with_number(op.BitwiseOr, code.glsl(find, [words[index]]), 32 * index)
        result = code.glsl(Glsl.SMax if highest else Glsl.UMin, [result, lane])
    return result
