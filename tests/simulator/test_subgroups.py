"""Subgroup operations against a lane-by-lane model, with inactive lanes and a partly filled wave."""

import functools
import operator
import random

import pytest

from support.simulation import shader, words

SIZE = 100
WORD = 1 << 32


def fold(function, values, start):
    return functools.reduce(function, values, start) % WORD


def signed(value):
    return value - WORD if value >> 31 else value


def ballot(wave):
    return sum((value & 1) << lane for lane, value in wave.items())


def below(wave, limit):
    return [value for lane, value in wave.items() if lane < limit]


# `wave` maps each active lane to its `v`. A model gives None where the result is undefined.
MODELS = {
    "uint(subgroupElect())": lambda wave, lane, size: lane == min(wave),
    "uint(subgroupAll(v % 8u != 1u))": lambda wave, lane, size: all(v % 8 != 1 for v in wave.values()),
    "uint(subgroupAny(v % 32u == 1u))": lambda wave, lane, size: any(v % 32 == 1 for v in wave.values()),
    "uint(subgroupAllEqual(v % 32u == 2u))": lambda wave, lane, size: len({v % 32 == 2 for v in wave.values()}) == 1,
    "uint(subgroupAllEqual(uintBitsToFloat(v & 0x80000000u)))": lambda wave, lane, size: True,
    "subgroupBroadcastFirst(v)": lambda wave, lane, size: wave[min(wave)],
    "subgroupBroadcast(v, 2u)": lambda wave, lane, size: wave.get(2),
    "subgroupShuffle(v, v % 9u)": lambda wave, lane, size: wave.get(wave[lane] % 9),
    "subgroupShuffleXor(v, 1u)": lambda wave, lane, size: wave.get(lane ^ 1),
    "subgroupShuffleUp(v, 2u)": lambda wave, lane, size: wave.get(lane - 2),
    "subgroupShuffleDown(v, 1u)": lambda wave, lane, size: wave.get(lane + 1),
    "subgroupRotate(v, 3u)": lambda wave, lane, size: wave.get((lane + 3) % size),
    "uint(subgroupShuffleXor(uint64_t(v) << 8, 2u) >> 8)": lambda wave, lane, size: wave.get(lane ^ 2),
    "odd.x": lambda wave, lane, size: ballot(wave) % WORD,
    "odd.y + odd.z + odd.w": lambda wave, lane, size: ballot(wave) // WORD,
    "subgroupBallotBitCount(uvec4(~0u))": lambda wave, lane, size: size,
    "subgroupBallotInclusiveBitCount(odd)": lambda wave, lane, size: (ballot(wave) % (2 << lane)).bit_count(),
    "subgroupBallotExclusiveBitCount(odd)": lambda wave, lane, size: (ballot(wave) % (1 << lane)).bit_count(),
    "subgroupBallotFindLSB(subgroupBallot(true))": lambda wave, lane, size: min(wave),
    "subgroupBallotFindMSB(odd)": lambda wave, lane, size: max((at for at in wave if wave[at] & 1), default=None),
    "uint(subgroupInverseBallot(odd))": lambda wave, lane, size: wave[lane] & 1,
    "uint(subgroupBallotBitExtract(odd, gl_SubgroupSize - 1u))": lambda wave, lane, size: wave.get(size - 1, 0) & 1,
    "bitCount(gl_SubgroupGeMask.x) + bitCount(gl_SubgroupGeMask.y)": lambda wave, lane, size: size - lane,
    "gl_SubgroupLtMask.y": lambda wave, lane, size: (1 << lane) - 1 >> 32,
    "gl_NumSubgroups": lambda wave, lane, size: -(-SIZE // size),
    "subgroupAdd(v)": lambda wave, lane, size: sum(wave.values()) % WORD,
    "uint(subgroupAdd(uint8_t(v)))": lambda wave, lane, size: sum(wave.values()) % 256,
    "subgroupInclusiveMul(v | 1u)": lambda wave, lane, size: fold(lambda a, v: a * (v | 1), below(wave, lane + 1), 1),
    "subgroupExclusiveAnd(v)": lambda wave, lane, size: fold(operator.and_, below(wave, lane), -1),
    "subgroupExclusiveMin(int(v))": lambda wave, lane, size: fold(min, map(signed, below(wave, lane)), WORD // 2 - 1),
    "subgroupMax(v)": lambda wave, lane, size: max(wave.values()),
    "uint(subgroupInclusiveXor((v & 1u) != 0u))": lambda wave, lane, size: sum(below(wave, lane + 1)) & 1,
    "uint(subgroupExclusiveAdd(float(v & 255u)))": lambda wave, lane, size: sum(v & 255 for v in below(wave, lane)),
    "uint(min(subgroupExclusiveMin(float(v & 255u)), 999.0))": (
        lambda wave, lane, size: min((v & 255 for v in below(wave, lane)), default=999)
    ),
}
QUAD_MODELS = {
    "subgroupQuadBroadcast(v, 1u)": lambda wave, lane, size: wave.get(lane & ~3 | 1),
    "subgroupQuadSwapVertical(v)": lambda wave, lane, size: wave.get(lane ^ 2),
    "subgroupQuadSwapDiagonal(v)": lambda wave, lane, size: wave.get(lane ^ 3),
    "subgroupClusteredRotate(v, 1u, 4u)": lambda wave, lane, size: wave.get(lane & ~3 | (lane + 1) % 4),
    "subgroupClusteredOr(v, 2u)": lambda wave, lane, size: wave[lane] | wave.get(lane ^ 1, 0),
}


@pytest.mark.parametrize(
    ("models", "wave_size"),
    [pytest.param(MODELS, size, id=f"wave{size}") for size in (1, 2, 4, 7, 16, 32, 33, 64)]
    + [pytest.param(QUAD_MODELS, size, id=f"quads-wave{size}") for size in (4, 32, 64)],
)
def test_operations_match_the_model(run, models, wave_size):
    stores = "".join(f"data[{SIZE * row}u + id] = {call};\n" for row, call in enumerate(models, 1))
    body = f"uint v = data[id]; if (v % 5u != 0u) {{ uvec4 odd = subgroupBallot((v & 1u) != 0u); {stores} }}"
    rng = random.Random(wave_size)
    inputs = [rng.getrandbits(32) for _ in range(SIZE)]
    outcome = run(shader(body, size=SIZE), inputs + [7] * SIZE * len(models), wave_size=wave_size)
    assert not outcome.faults
    found = words(outcome)
    for row, (call, model) in enumerate(models.items(), 1):
        expected = []
        for first in range(0, SIZE, wave_size):
            lanes = inputs[first : first + wave_size]
            wave = {lane: value for lane, value in enumerate(lanes) if value % 5}
            expected += [model(wave, lane, wave_size) if lane in wave else 7 for lane in range(len(lanes))]
        assert found[SIZE * row : SIZE * (row + 1)] == expected, call
