"""Seeded compute shaders around one divergent branch, for the passes that take whole arms.

The arms are alike, need values of their own from before the branch, and have loops and branches. Bounds checks and
uniform loops stand around them. Each invocation writes only words of its own, and the last workgroup is often idle.
"""

import random
import re
import struct

import numpy as np

SIZE = 16
GROUPS = 3
PUSH_CONSTANTS = struct.pack("<7I", 27, 3, 1, 5, 9, 2, 77)

_HEADER = """#version 460
layout(local_size_x = {width}, local_size_y = {height}) in;
layout(binding = 0) buffer Rows {{ uint rows[]; }};
layout(binding = 1) buffer Tally {{ uint tally[]; }};
struct Item {{ uvec2 pair; uint tag; }};
layout(binding = 2) readonly buffer Source {{ uint source[256]; Item items[]; }};
layout(push_constant) uniform Push {{ uint count; uint trips; uint mode; uint factors[4]; }};
shared uint tile[16];
uint stir(inout uint x, uint y) {{ x = x * 29u + y; if (x > y) return x >> 3; return x / (y | 1u); }}
void main() {{
uint id = gl_WorkGroupID.x * 16u + gl_LocalInvocationIndex;
uint a = source[id], b = source[id + 64u], c = trips, d = id;
uvec2 pair = uvec2(b, a);
bool flag = a > b;
tile[gl_LocalInvocationIndex] = a;
"""
_RESULTS = "rows[id * 8u + 6u] = a ^ b * 3u ^ pair.x ^ uint(flag); rows[id * 8u + 7u] += c ^ d * 5u ^ pair.y;"
# A capital that stands alone is a statement, condition, expression, place, limit, variable or number.
_CHOICES = {
    "S": [
        *("V = E;", "V += E;", "V ^= E * E;", "V = V * 7u + E % (V | 1u);", "V += V / (E | 1u);", "P = E;", "P += V;"),
        *("pair = pair.yx / (uvec2(V, E) | 1u);", "flag = C;", "{ uint t = V; V = stir(t, E); }"),
        "V += uint[](3u, 5u, 7u, 11u)[V & 3u];",
    ],
    "C": ["V < V", "(V & 4u) == 0u", "(V & 2u) != 0u", "flag", "trips > K", "mode == 1u"],
    "E": [
        *(
            "V",
            "V + K",
            "V * V",
            "V / 7u",
            "source[V & 255u]",
            "source[trips + K]",
            "P",
            "trips * count",
            "factors[K]",
            "pair.x",
        ),
        *("gl_GlobalInvocationID.x", "gl_LocalInvocationID.y", "gl_WorkGroupID.x", "item.tag", "item.pair.y"),
    ],
    "P": ["rows[id * 8u + K]", "rows[id * 8u + (V & 3u)]", "tile[gl_LocalInvocationIndex]"],
    "L": ["3u", "trips", "trips", "(V & 3u)", "K + 1u"],
    "V": ["a", "b", "c", "d"],
    "K": ["0u", "1u", "2u", "3u"],
}
_NESTS = [
    *("for (uint # = 0u; # < L; #++) { V += #; @ }", "for (uint # = 0u; # < L; #++) { @ if (C) break; @ }"),
    *("for (uint # = 0u; # < L; #++) { if (C) continue; @ }", "{ uint # = 0u; do { @ } while (++# < L); }"),
    *("if (C) { @ }", "if (C) { @ } else { @ }", "switch (V & 3u) { case 0u: @ case 2u: @ break; default: @ }"),
]
_BRANCHES = [
    *("if ((a & 8u) == 0u) { @1 } else { @2 }", "if (a % 3u == 1u) { @1 } else { @2 }"),
    *("if (mode == K && (a & 8u) == 0u) { @1 } else { @2 }", "if ((b & 8u) == 0u || trips > K) { @1 } else { @2 }"),
    *("if (trips > 2u && source[b & 255u] > a) { @1 } else { @2 }", "if (!(flag && mode == K)) { @1 } else { @2 }"),
    "if (a % 3u == 0u) { @1 } else if (a % 3u == 1u) { @2 } else { @3 }",
]
_OTHER_BRANCHES = [
    "switch (a % 5u) { case 0u: case 3u: @1 break; case 1u: @2 default: @3 }",
    "if (mode != 0u && (a & 8u) == 0u) { @1 atomicAdd(tally[b & 7u], a); }",
]
_SURROUNDINGS = [
    *("if (id < count) { S @ S }", "if ((d & 5u) != 1u) { @ S } else { S }", "if (id + K >= count) { S } else { S @ }"),
    *("for (uint # = 0u; # < trips; #++) { S @ V += #; }", "for (uint # = 0u; # < (source[255] & 3u); #++) { @ S }"),
    *("for (uint # = 0u; # < 4u; #++) { @ if (# == trips) break; S }", "if (mode == 1u) { S @ } else { S }"),
    "for (uint # = 0u; # < (mode == 1u ? trips : 2u); #++) { S if (C) { S continue; } @ }",
]


def buffers():
    words = np.random.default_rng(1).integers(0, 1 << 32, 1024, np.uint32)
    words[255] = 2
    return {(0, 0): words[: 8 * SIZE * GROUPS].tobytes(), (0, 1): bytes(32), (0, 2): words.tobytes()}


def generate(seed, *, two_arms=False):
    """Without `two_arms` the branch may also be a switch, or have no `else`."""
    rng = random.Random(seed)
    common = _expand(rng, _block(rng, 2, 2) + " V += V % (V | 1u);", "SCEPL")
    common = re.sub(r"\b[VK]\b", lambda own: own[0] if rng.random() < 0.1 else rng.choice(_CHOICES[own[0]]), common)
    code = rng.choice(_BRANCHES + ([] if two_arms else _OTHER_BRANCHES))
    ahead = "Item item = items[id];"
    for arm in "123":
        ahead += f"uvec4 own{arm} = uvec4({', '.join(f'source[id + {rng.randrange(200)}u]' for _ in range(4))});\n"
        uses = f"V += own{arm}.x * own{arm}.y ^ own{arm}.z * own{arm}.w;"
        own = [_block(rng, rng.randrange(2), 1) for _ in range(2)]
        code = code.replace(f"@{arm}", f"\n{own[0]}\n{common}\n{own[1]} {uses}\n")
    code = ahead + rng.choice(["", "", "V ^= E;", "tile[gl_LocalInvocationIndex] += a;"]) + code
    for level in range(rng.randrange(3)):
        code = rng.choice(_SURROUNDINGS).replace("#", f"outer{level}").replace("@", f"\n{{ {code} }}\n")
    guard = rng.choice(["", "if (id >= count) return;", "if (id >= count || b < a / 8u) { P = 1u; return; }"])
    width = rng.choice([16, 4])
    body = _expand(rng, f"{guard}\nItem item = items[id + 1u];\n{{ {code} }}\n{_RESULTS}", "SCEPLVK")
    return _HEADER.format(width=width, height=SIZE // width) + body + "\n}\n"


def _expand(rng, text, letters):
    for letter in letters:
        text = re.sub(rf"\b{letter}\b", lambda own: rng.choice(_CHOICES[own[0]]), text)
    return text


def _block(rng, length, depth):
    parts = []
    for _ in range(length):
        nest = rng.choice(_NESTS).replace("#", f"k{depth}") if depth and rng.random() < 0.3 * depth else "S"
        parts.append(re.sub("@", lambda _: _block(rng, rng.randint(1, 2), depth - 1), nest))
    return "\n".join(parts)
