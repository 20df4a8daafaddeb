"""Buffer accesses in loops."""

import pytest

import wavec
from tests.lint.shaders import Together, build, cases, check

CODE = "uncoalesced-access"
LOOP = "uint sum = 0;\nfor (uint i = 0; i < count; i++) {{\n{}\n}}\nresult[ID] = sum;"
FOUND = {
    "sum += source[ID * 16 + i];": "strided load from Source in a loop: lanes are 64 bytes apart, and each uses 4",
    "source[(ID << 6) + i] = i;": "strided store to Source in a loop: lanes are 256 bytes apart",
    "sum += source[100000 - int(ID) * 24 - i];": "96 bytes apart",
    "sum += uint(pairs[ID * 50 + 2 * i].x);": "400 bytes apart",
    "sum += source[ID * count + i];": "known only at run time",
    "source[ID * which + i] = i;": "known only at run time",
    "sum += far.at[ID * 32 + i];": "128 bytes apart",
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

a stride from a push constant, which may be 1
sum += source[ID * which + i] + source[ID * count + i * which];
source[(ID + i * 128) * count] = i;

a stride from a specialization constant
layout(constant_id = 0) const uint EACH = 4;
void main() { for (uint i = 0; i < EACH; i++) result[ID * EACH + i] = i; }

a wide stride with no row to walk along
sum += source[ID * 64 + i * 8192] + source[ID * 32];

a few words for each lane
for (uint j = 0; j < 8; j++) sum += source[ID * 8 + j] + uint(pairs[ID + j].x);

a gather
sum += source[result[ID + i]];
sum = source[sum + ID];

shared memory
sum += partial[LOCAL * 16 + i];
"""
BODIES = {statement: f"{statement} // note" for statement in FOUND} | cases(SILENT)
ALL = Together(
    CODE, "comp", {name: body if "void main" in body else LOOP.format(body) for name, body in BODIES.items()}
)


@pytest.mark.parametrize("statement", FOUND)
def test_found(statement):
    (finding,) = ALL.check(statement)
    assert FOUND[statement] in finding.message
    assert finding.causes


@pytest.mark.parametrize("name", cases(SILENT))
def test_silent(name):
    assert not ALL.check(name)


def test_rows_of_one_length_have_one_cause():
    body = (
        "sum += far.at[count * ID + i]; // note\n}\nfor (uint i = 0; i < count; i++) {\nsource[ID * count + i] = sum;"
    )
    (finding,) = check(CODE, "comp", LOOP.format(body))
    assert finding.message.endswith("(and 1 more for the same cause)")


def test_outside_a_loop_nothing_is_said():
    assert not check(CODE, "comp", "result[ID] = source[ID * 16]; do { result[ID * 9] = 1; } while (false);")


def test_only_the_first_axis_of_a_wide_workgroup_parts_neighbours():
    body = "uvec2 at = gl_GlobalInvocationID.xy;\nsum += source[at.y * count + i];\n"
    check(CODE, "comp", LOOP.format(body + "sum += source[at.x * count + i]; // note"), size=(8, 8))


def test_a_wave_of_one_lane_has_no_neighbours():
    spirv = build("comp", LOOP.format("sum += source[ID * 16 + i];"))
    assert [len(wavec.lint(spirv, target=target)) for target in ("simd8", "vec4")] == [1, 0]
