"""Buffer accesses in loops."""

import pytest

import wavec
from tests.lint.shaders import Together, build, cases, check

CODE = "uncoalesced-access"
LOOP = "uint sum = 0;\nfor (uint i = 0; i < count; i++) {{\n{}\n}}\nresult[ID] = sum;"
FOUND = {
    "sum += source[ID * 16 + i];": "strided load from Source in a loop: lanes are 64 bytes apart, and each uses 4",
    "source[(ID << 3) + i] = i;": "strided store to Source in a loop: lanes are 32 bytes apart",
    "sum += source[1000 - int(ID) * 4 - i];": "16 bytes apart",
    "sum += uint(pairs[ID + i].x);": "8 bytes apart",
    "sum += source[ID * count + i];": "known only at run time",
    "sum += far.at[ID * 32 + i];": "128 bytes apart",
    "sum += source[result[ID + i]];": "scattered load from Source",
    "sum = source[sum + ID];": "scattered",
}
SILENT = """
neighbouring elements
sum += source[i * 128 + ID] + source[count - ID - i] + far.at[ID + i];
pairs[ID + i] = vec2(i);

one element for all
sum += source[i * 16] + source[result[i]] + source[subgroupBroadcastFirst(result[ID + i])];

clamped, wrapped or shared
sum += source[min(ID + i, count)] + source[(ID + i) % count] + source[(ID + i) & 255] + source[ID / 4 + i];

every part of an element
sum += source[2 * ID + i * 256] + source[2 * ID + i * 256 + 1] + uint(pairs[ID + i].x + pairs[ID + i].y);

a grid-stride loop
for (uint j = ID; j < count; j += 128 * gl_NumWorkGroups.x) source[j] = i;

shared memory
sum += partial[LOCAL * 16 + i];
"""
BODIES = {statement: f"{statement} // note" for statement in FOUND} | cases(SILENT)
ALL = Together(CODE, "comp", {name: LOOP.format(body) for name, body in BODIES.items()})


@pytest.mark.parametrize("statement", FOUND)
def test_found(statement):
    (finding,) = ALL.check(statement)
    assert FOUND[statement] in finding.message
    assert finding.causes


@pytest.mark.parametrize("name", cases(SILENT))
def test_silent(name):
    assert not ALL.check(name)


def test_outside_a_loop_nothing_is_said():
    assert not check(CODE, "comp", "result[ID] = source[ID * 16]; do { result[ID * 9] = 1; } while (false);")


def test_rows_of_a_tile_are_fine_and_columns_are_not():
    body = "uvec2 at = gl_GlobalInvocationID.xy + i;\nsum += source[at.y * count + at.x];\n"
    check(CODE, "comp", LOOP.format(body + "sum += source[at.x * count + at.y]; // note"), size=(8, 8))


def test_a_wave_of_one_lane_has_no_neighbours():
    spirv = build("comp", LOOP.format("sum += source[ID * 16 + i];"))
    assert [len(wavec.lint(spirv, target=target)) for target in ("simd8", "vec4")] == [1, 0]
