"""Shaders that run many subgroup operations in divergent control flow and partly filled waves, with their models."""

import copy
import functools
import os
from types import SimpleNamespace

import numpy as np

import wavec
from subgroups.model import Waves
from support import tools
from wavec.targets.definitions import target_from_table

FULL = bool(os.environ.get("WAVEMILL_FULL"))
SIZES = (1, 2, 4, 8, 16, 32, 64, 128)
WORKGROUP = 141  # No wave size above 1 divides it.
DENSITIES = (1.0, 0.75, 0.2)  # Of active lanes, for each workgroup.
COUNT = WORKGROUP * len(DENSITIES)
TRIPS = 2
# A scalar's name, the prefix of its vectors, and its NumPy type.
TYPES = {
    **{f"int{bits}_t": (f"i{bits}", f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"uint{bits}_t": (f"u{bits}", f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"float{bits}_t": (f"f{bits}", f"float{bits}") for bits in (16, 32, 64)},
    "bool": ("b", "bool"),
}
_EXTENSIONS = [
    *(f"KHR_shader_subgroup_{name}" for name in ("arithmetic", "ballot", "clustered", "quad", "rotate", "vote")),
    *("KHR_shader_subgroup_shuffle", "KHR_shader_subgroup_shuffle_relative", "EXT_shader_quad_control"),
    *(f"EXT_shader_subgroup_extended_types_{name}" for name in ("int8", "int16", "int64", "float16")),
    *("EXT_shader_explicit_arithmetic_types", "ARB_shader_ballot", "ARB_shader_group_vote", "ARB_gpu_shader_int64"),
]
HEADER = "#version 460\n" + "".join(f"#extension GL_{name} : enable\n" for name in _EXTENSIONS)
_MASKS = {"Eq": np.equal, "Ge": np.greater_equal, "Gt": np.greater, "Le": np.less_equal, "Lt": np.less}
_OPERANDS = ("any", "term", "factor", "alike")


def custom_target(wave_size, lowerings):
    table = {"name": "custom", "base": "wave4", "wave_size": wave_size, "subgroup_lowering": list(lowerings)}
    return target_from_table(table)


def _moves(env):
    rows = {
        "subgroupBroadcastFirst(any)": lambda w, v: w.read(v.any, w.first),
        "subgroupBroadcast(any, 1u)": lambda w, v: w.read(v.any, 1),
        "subgroupShuffle(any, pick % gl_SubgroupSize)": lambda w, v: w.read(v.any, v.pick % w.size),
        "subgroupShuffle(any, 0u)": lambda w, v: w.read(v.any, 0),
        "subgroupShuffleXor(any, pick & 3u)": lambda w, v: w.read(v.any, w.lane ^ v.pick & 3),
        "subgroupShuffleUp(any, pick & 3u)": lambda w, v: w.read(v.any, w.lane - (v.pick & 3)),
        "subgroupShuffleDown(any, trip + 1u)": lambda w, v: w.read(v.any, w.lane + v.trip + 1),
        "subgroupRotate(any, 37u * trip + 1u)": lambda w, v: w.rotate(v.any, 37 * v.trip + 1),
        "subgroupClusteredRotate(any, trip + 3u, 4u)": lambda w, v: w.rotate(v.any, v.trip + 3, 4),
        "subgroupQuadBroadcast(any, 2u)": lambda w, v: w.read(v.any, w.lane // 4 * 4 + 2),
        "subgroupQuadSwapHorizontal(any)": lambda w, v: w.read(v.any, w.lane ^ 1),
        "subgroupQuadSwapVertical(any)": lambda w, v: w.read(v.any, w.lane ^ 2),
        "subgroupQuadSwapDiagonal(any)": lambda w, v: w.read(v.any, w.lane ^ 3),
        "subgroupAllEqual(alike)": lambda w, v: w.all_equal(v.alike),
    }
    if env != "vulkan1.1":
        rows["subgroupBroadcast(any, trip)"] = lambda w, v: w.read(v.any, v.trip)
        rows["subgroupQuadBroadcast(any, trip * 3u)"] = lambda w, v: w.read(v.any, w.lane // 4 * 4 + v.trip * 3)
    return rows


def _reductions(kind):
    bitwise = [("And", np.bitwise_and, "alike"), ("Or", np.bitwise_or, "term"), ("Xor", np.bitwise_xor, "any")]
    numeric = [("Add", np.add, "term"), ("Mul", np.multiply, "factor"), ("Min", np.fmin, "any")]
    numeric.append(("Max", np.fmax, "alike" if kind == "f" else "any"))
    rows = {}
    for number, (name, function, operand) in enumerate({"b": bitwise, "f": numeric}.get(kind, numeric + bitwise)):
        for group in ("", "Inclusive", "Exclusive", *[(4, 64), (2,), (8,), (1, 32), (16,), (128,), (4,)][number]):
            call = f"Clustered{name}({operand}, {group}u)" if isinstance(group, int) else f"{group}{name}({operand})"
            rows[f"subgroup{call}"] = functools.partial(_reduce, function, operand, group)
    return rows


def _reduce(function, operand, group, waves, values):
    return waves.reduce(function, getattr(values, operand), group)


def _flag(values, modulus):
    return (values.pick % modulus == 0)[..., None]


_LANE_ROWS = {
    "subgroupElect()": lambda w, v: (w.lane == w.first)[..., None],
    "subgroupAny(pick % 16u == 0u)": lambda w, v: w.reduce(np.logical_or, _flag(v, 16)),
    "subgroupAll(pick % 16u != 0u)": lambda w, v: w.reduce(np.logical_and, ~_flag(v, 16)),
    "subgroupQuadAny(pick % 4u == 0u)": lambda w, v: w.reduce(np.logical_or, _flag(v, 4), min(w.size, 4)),
    "subgroupQuadAll(pick % 4u != 0u)": lambda w, v: w.reduce(np.logical_and, ~_flag(v, 4), min(w.size, 4)),
    "subgroupBallot(pick % 2u == 0u)": lambda w, v: w.ballot(v.pick % 2 == 0),
    "subgroupInverseBallot(subgroupBallot(pick % 2u == 0u))": lambda w, v: _flag(v, 2),
    "subgroupInverseBallot(uvec4(5u, 9u, ~6u, 3u))": lambda w, v: w.bit(
        np.zeros_like(v.any) + np.array([5, 9, 0xFFFFFFF9, 3], "u4"), w.lane
    ),
    "subgroupBallotBitExtract(any, pick % gl_SubgroupSize)": lambda w, v: w.bit(v.any, v.pick % w.size),
    "subgroupBallotBitCount(any)": lambda w, v: w.count(v.any),
    "subgroupBallotInclusiveBitCount(any)": lambda w, v: w.count(v.any, "Inclusive"),
    "subgroupBallotExclusiveBitCount(any)": lambda w, v: w.count(v.any, "Exclusive"),
    "subgroupBallotFindLSB(term)": lambda w, v: w.find(v.term, False),
    "subgroupBallotFindMSB(term)": lambda w, v: w.find(v.term, True),
    "gl_SubgroupSize": lambda w, v: np.full_like(v.any, w.size),
}
_MASK_ROWS = {
    **{f"gl_Subgroup{name}Mask": lambda w, v, test=test: w.mask(test) for name, test in _MASKS.items()},
    "gl_SubgroupGeMask.y": lambda w, v: w.mask(np.greater_equal)[..., 1:2],
    "gl_SubgroupLeMask[pick & 3u]": lambda w, v: np.take_along_axis(w.mask(np.less_equal), v.pick[..., None] & 3, 2),
}
_OLDER_ROWS = {
    "unpackUint2x32(ballotARB(pick % 2u == 0u))": lambda w, v: w.ballot(v.pick % 2 == 0)[..., :2],
    "readFirstInvocationARB(any)": lambda w, v: w.read(v.any, w.first),
    "readInvocationARB(any, trip)": lambda w, v: w.read(v.any, v.trip),
    "anyInvocationARB(pick % 16u == 0u)": lambda w, v: w.reduce(np.logical_or, _flag(v, 16)),
    "allInvocationsARB(pick % 16u != 0u)": lambda w, v: w.reduce(np.logical_and, ~_flag(v, 16)),
    "allInvocationsEqualARB(pick % 16u == 0u)": lambda w, v: w.all_equal(_flag(v, 16)),
    "unpackUint2x32(gl_SubGroupGtMaskARB)": lambda w, v: w.mask(np.greater)[..., :2],
}


@functools.cache
def typed(scalar, components, env="vulkan1.2", part="", uniform=False):
    """The operations that take this type. `part` is `moves`, `reductions`, or nothing for both."""
    moves, reductions = _moves(env), _reductions(np.dtype(TYPES[scalar][1]).kind)
    rows = {"moves": moves, "reductions": reductions}.get(part, moves | reductions)
    return Suite(scalar, components, rows, env, uniform)


@functools.cache
def lanes(masks=True):
    """Votes, ballots and masks."""
    return Suite("uint32_t", 4, _LANE_ROWS | _MASK_ROWS if masks else _LANE_ROWS, "vulkan1.2")


@functools.cache
def older(env):
    return Suite("uint32_t", 2, _OLDER_ROWS, env)


class Suite:
    """`rows` maps a GLSL expression to its model. Lanes skip trips of a loop, and leave it at different times.

    With `uniform`, all lanes of a workgroup take the operands of its first, in a way that the compiler can see.
    """

    def __init__(self, scalar, components, rows, env, uniform=False):
        self.rows, self.env, self.components = rows, env, components
        self.dtype = np.dtype(TYPES[scalar][1])
        self.stored = np.dtype("u4") if scalar == "bool" else self.dtype
        self.spirv = tools.glslang(self._source(scalar, uniform), env=env)
        rng = np.random.default_rng(components)
        self.operands = _operands(rng, self.dtype, (COUNT, components))
        if uniform:
            self.operands = [operand[::WORKGROUP].repeat(WORKGROUP, axis=0) for operand in self.operands]
        density = np.repeat(DENSITIES, WORKGROUP)
        self.trips = np.where(rng.random(COUNT) < density, TRIPS, rng.integers(0, TRIPS + 1, COUNT))
        self.skips = (rng.random((TRIPS, COUNT)) > density).astype(int)
        self.pick = rng.integers(0, 1 << 16, COUNT)

    @property
    def buffers(self):
        control = np.stack([self.trips, self.skips[0] | self.skips[1] << 1, self.pick], axis=1)
        return {
            (0, 0): control.astype("u4").tobytes(),
            (0, 1): _padded(np.stack(self.operands).astype(self.stored).tobytes()),
            (0, 2): _padded(np.full(TRIPS * len(self.rows) * COUNT * self.components, 77, self.stored).tobytes()),
        }

    def without_nans(self):
        other = copy.copy(self)
        other.operands = [np.nan_to_num(operand, nan=5) for operand in self.operands]
        return other

    def _source(self, scalar, uniform):
        size, stored = self.components, "uint" if scalar == "bool" else scalar
        vector = scalar if size == 1 else f"{TYPES[scalar][0]}vec{size}"
        loads = ", ".join(f"inputs[at + {part}]" for part in range(size))
        parts = [f"v[{at}]" for at in range(size)] if size > 1 else ["v"]
        stores = "".join(f"outputs[at + {at}] = {stored}({part});" for at, part in enumerate(parts))
        own = f"gl_WorkGroupID.x * {WORKGROUP}" if uniform else "id"
        operands = "".join(f"{vector} {name} = get({at * COUNT}u + {own});\n" for at, name in enumerate(_OPERANDS))
        calls = "".join(f"put(base + {at * COUNT}u, {vector}({call}));\n" for at, call in enumerate(self.rows))
        return f"""{HEADER}
            layout(local_size_x = {WORKGROUP}) in;
            layout(binding = 0) buffer Control {{ uint control[]; }};
            layout(binding = 1) readonly buffer Inputs {{ {stored} inputs[]; }};
            layout(binding = 2) buffer Outputs {{ {stored} outputs[]; }};
            {vector} get(uint at) {{ at *= {size}; return {vector}({loads}); }}
            void put(uint at, {vector} v) {{ at *= {size}; {stores} }}
            void run(uint id, uint trip) {{
                uint pick = control[3 * id + 2], base = trip * {len(self.rows) * COUNT}u + id;
                {operands}{calls}
            }}
            void main() {{
                uint id = gl_GlobalInvocationID.x;
                for (uint trip = 0; trip < control[3 * id]; trip++) {{
                    if ((control[3 * id + 1] >> trip & 1) == 0) run(id, trip);
                }}
            }}"""

    def expected(self, wave_size):
        """By trip, row, invocation and component."""
        padding = -WORKGROUP % wave_size

        def in_waves(values):
            groups = values.reshape(len(DENSITIES), WORKGROUP, -1)
            return np.pad(groups, ((0, 0), (0, padding), (0, 0))).reshape(-1, wave_size, *values.shape[1:])

        operands = dict(zip(_OPERANDS, map(in_waves, self.operands), strict=True))
        results = np.ma.zeros((TRIPS, len(self.rows), COUNT, self.components), self.stored)
        for trip in range(TRIPS):
            waves = Waves(in_waves((trip < self.trips) & (self.skips[trip] == 0)))
            values = SimpleNamespace(trip=trip, pick=in_waves(self.pick), **operands)
            for row, model in enumerate(self.rows.values()):
                result = np.ma.zeros((*waves.active.shape, self.components), self.stored)
                result[...] = model(waves, values)
                result[~waves.active] = 77
                groups = result.reshape(len(DENSITIES), -1, self.components)
                results[trip, row] = groups[:, :WORKGROUP].reshape(COUNT, -1)
        return results

    def check(self, buffers, wave_size):
        expected = self.expected(wave_size)
        found = np.frombuffer(buffers[0, 2], self.stored, expected.size).reshape(expected.shape)
        both_nan = (found != found) & (expected.data != expected.data)
        wrong = (found != expected.data) & ~both_nan & ~np.ma.getmaskarray(expected)
        calls = [call for row, call in enumerate(self.rows) if wrong[:, row].any()]
        assert not calls, f"wrong results: {calls}"

    def simulate(self, spirv, target):
        return wavec.simulate(spirv, target=target, groups=len(DENSITIES), buffers=self.buffers, passes=[])

    def check_lowered(self, target, passes):
        """The back end refuses what the target lacks, so this also shows that the lowering is complete."""
        lowered = wavec.optimize(self.spirv, env=self.env, passes=passes, target=target)
        tools.assert_valid(lowered, self.env)
        self.check(self.simulate(lowered, target), target.wave_size)
        return lowered


def _padded(data):
    return data + bytes(-len(data) % 4)


def _operands(rng, dtype, shape):
    """Any values; terms and factors that round nowhere; and values that most lanes share, with zeros and NaNs."""
    rare = rng.random(shape) < 0.04
    if dtype.kind == "b":
        return [rng.random(shape) < 0.5, rare, rare, rng.random(shape) > 0.03]
    if dtype.kind == "f":
        zeros = rng.choice([0.0, -0.0], shape)
        alike = np.where(rare, rng.choice([np.nan, np.nan, 3.0, -1.0], shape), zeros)
        factors = rng.choice([1, -1], shape) * np.where(rare, rng.choice([2, 0.5], shape), 1)
        return [each.astype(dtype) for each in (rng.normal(0, 99, shape), rng.integers(-8, 8, shape), factors, alike)]
    anything, sparse = (rng.integers(0, 1 << 64, shape, "u8").astype(dtype) for _ in range(2))
    one_bit = dtype.type(1) << rng.integers(0, 8 * dtype.itemsize, shape).astype(dtype)
    return [anything, sparse * (rng.random(shape) < 0.4), anything | 1, ~(one_bit * rare)]
