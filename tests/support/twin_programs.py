"""Seeded compute shaders whose branches have similar arms, and whose addresses are affine and often adjacent.

Each invocation writes only words of its own, so there are no races.
"""

import random
import struct

import numpy as np

GROUPS = 2
INVOCATIONS = 32 * GROUPS
PUSH_CONSTANTS = struct.pack("<2I", INVOCATIONS, 5)

_HEADER = """#version 460
#extension GL_KHR_shader_subgroup_arithmetic : enable
layout(local_size_x = {width}, local_size_y = {height}) in;
layout(binding = 0) buffer Rows {{ uint rows[]; }};
layout(binding = 1) buffer Columns {{ uint columns[]; }};
layout(binding = 2) readonly buffer Source {{ uint source[]; }};
layout(binding = 3) uniform Table {{ uvec4 table[8]; }};
layout(push_constant) uniform Push {{ uint pitch; uint salt; }};
shared uint tile[32 * 4];
void main() {{
uint local = gl_LocalInvocationIndex, id = gl_WorkGroupID.x * 32u + local;
uint a = source[id], b = source[id + 64u], c = salt, d = gl_GlobalInvocationID.x + 7u * gl_GlobalInvocationID.y;
uint walker = id, steps = 1u, stack[4] = uint[](a, b, c, d);
uvec2 pair = uvec2(b, a);
for (uint k = 0u; k < 4u; k++) tile[local * 4u + k] = k;
"""
_FOOTER = "rows[id * 8u + 6u] = a ^ b * 3u ^ pair.x ^ stack[a & 3u]; rows[id * 8u + 7u] = c ^ d * 5u ^ pair.y;\n}\n"
# In a template, V is a variable, E an expression, P a place that the invocation owns, I any index, and K is 0 to 3.
_CHOICES = {
    "V": ["a", "b", "c", "d"],
    "K": ["0u", "1u", "2u", "3u"],
    "P": [
        *("rows[id * 8u + K]", "rows[(id << 3) + 5u - K]", "rows[(id + 1u) * 8u - 8u + (V & 3u)]"),
        *("columns[id + K * pitch]", "columns[(63u - id) + (4u + K) * pitch]", "tile[local * 4u + K]", "stack[K]"),
    ],
    "I": [
        *("id + K", "id * 3u + salt + K", "walker + K", "walker + steps", "200u - id - K", "(V & 63u) + salt + K"),
        *("gl_GlobalInvocationID.x + pitch * gl_GlobalInvocationID.y", "salt + K", "int(id) - int(salt) + 9"),
    ],
    "E": [
        *("V", "V + K", "V * V", "V / (V | 1u)", "V % (V | 1u)", "V / 7u", "source[I]", "source[I] + source[I]", "P"),
        *("table[K].y * salt", "table[V & 7u].x", "table[salt][K]", "salt * pitch", "pair.x", "findMSB(V) + V"),
    ],
}
_STATEMENTS = [
    *("V = E;", "V += E;", "V ^= E * E;", "P = E;", "P += V;", "pair = pair.yx / (uvec2(V, E) | 1u);"),
    *("rows[id * 8u + 1u] = V; rows[id * 8u + K] = V;", "V += rows[id * 8u + K] * rows[id * 8u + K];"),
]
_CONDITIONS = ["V < V", "(V & 1u) == 0u", "(id & 2u) != 0u", "salt > K + 3u"]


def buffers():
    words = np.random.default_rng(1).integers(0, 1 << 32, 1024, np.uint32).tobytes()
    return {(0, 0): words[: 32 * INVOCATIONS], (0, 1): words[-32 * INVOCATIONS :], (0, 2): words, (0, 3): words[:128]}


def generate(seed):
    rng = random.Random(seed)
    width = rng.choice([32, 32, 8, 4])
    return _HEADER.format(width=width, height=32 // width) + _block(rng, 6, 2) + _FOOTER


def _expand(rng, text, letters="EPIVK"):
    """The capitals that stand alone."""
    for letter in letters:
        padded = f" {text} "
        text = "".join(
            rng.choice(_CHOICES[letter]) if own == letter and not (before.isalpha() or after.isalpha()) else own
            for before, own, after in zip(padded, text, padded[2:], strict=False)
        )
    return text


def _twin_arms(rng):
    arms = ["", ""]
    for _ in range(rng.randint(1, 4)):
        common = _expand(rng, rng.choice(_STATEMENTS), rng.choice(["EPI", "EPIK", "EPIVK"]))
        for side in range(2):
            arms[side] += _expand(rng, common + (rng.choice(_STATEMENTS) if rng.random() < 0.25 else ""))
    return arms


def _block(rng, length, depth):
    lines = []
    for _ in range(length):
        kind = rng.random() if depth else 1
        condition = _expand(rng, rng.choice(_CONDITIONS))
        if kind < 0.35:
            lines.append("if ({}) {{ {} }} else {{ {} }}".format(condition, *_twin_arms(rng)))
        elif kind < 0.5:
            lines.append(f"if ({condition}) {{ {_block(rng, 2, depth - 1)} }}")
        elif kind < 0.62 and depth == 2:
            step = f"walker += {rng.choice(['1u', 'salt', 'local'])}; steps++;"
            body = f"{step} {_block(rng, 2, 1)} if ({condition}) break; {_block(rng, 1, 0)}"
            lines.append(f"walker = id; for (uint trip = 0u; trip < salt; trip++) {{ {body} }}")
        elif kind < 0.7:
            lines.append(_expand(rng, f"if ({condition}) V += V * pitch;"))
        elif kind < 0.74:
            lines.append(_expand(rng, "V += subgroupAdd(V);"))
        else:
            lines.append(_expand(rng, rng.choice(_STATEMENTS)))
    return "\n".join(lines)
