"""Derivatives need a whole quad."""

import re

import pytest

import wavec
from tests.lint.shaders import Together, build, cases, check

CODE = "divergent-derivative"

FOUND = """
in a branch
if (uv.x > cutoff)
    color = texture(image, uv); // warning
color += dFdx(uv.x);

each kind
if (uv.x > cutoff)
    color.x = fwidth(uv.x); // warning
if (uv.x > 1)
    color.y = dFdyCoarse(uv.x); // warning
if (uv.x > 2)
    color.z = textureQueryLod(image, uv).x; // warning
if (uv.x > 3)
    color = textureProj(image, uv.xyx); // warning

one finding for one cause
if (uv.x > cutoff) {
    color.x = fwidth(uv.x); // warning
    color.y = dFdyCoarse(uv.x);
} else {
    color = texture(image, uv);
}

with an unused result
if (uv.x > cutoff)
    dFdx(uv.x); // warning

after a kill
vec4 base = texture(image, uv);
if (base.a < cutoff) discard;
color = texture(images[0], uv); // warning

after a return
if (count > 0) { if (uv.x < cutoff) return; }
color = texture(image, uv); // warning

before a break
for (int i = 0; i < count; i++) {
    color += texture(image, uv); // warning
    if (color.a > 1) break;
}
color += texture(image, uv);

on the only way out of a loop
for (float x = uv.x;; x += 1) {
    if (x > 9) {
        color = texture(image, uv); // warning
        break;
    }
}

after a continue
for (int i = 0; i < count; i++) {
    color += texture(image, uv);
    if (uv.x < i) continue;
    color += texture(image, uv); // warning
}

in a case that others fall into
switch (int(uv.x)) {
case 0: color.x = 1;
default: color += texture(image, uv); // warning
}

under a flag that a branch set
bool far = false;
if (uv.x > cutoff) far = true;
if (far)
    color = texture(image, uv); // warning

in a function that is called twice
vec4 look() {
    return texture(image, uv); // warning
}
void main() { if (uv.x > 0) color = look(); if (uv.y > 0) color += look(); color += look(); }

after a kill in a call that cannot be inlined
void clip() { if (uv.x < cutoff) discard; }
void main() {
    color = texture(image, uv);
    for (int i = 0; i < count; i++, clip(),
        color += dFdx(uv.x)) {} // warning
    color += texture(image, uv);
}

in a call that cannot be inlined
void stop() {
    color += dFdx(uv.x); // warning
    if (count > 3) discard;
}
void main() { for (int i = 0; i < uv.x; i++, stop()) {} }

after a kill two such calls deep
void inner() { if (uv.x < cutoff) discard; }
void outer() { for (int i = 0; i < count; i++, inner()) {} }
void main() {
    for (int i = 0; i < count; i++, outer()) {}
    color = texture(image, uv); // warning
}

under a smooth member of a block
if (extra.weight > 0)
    color = texture(image, uv); // warning
"""

SILENT = """
uniform branches and loops
for (int i = 0; i < count; i++) { if (i == 3) continue; if (i * cutoff > 4) break; color += texture(image, uv); }

after lanes meet again
if (uv.x > cutoff) color.x = 1;
for (int i = 0; i < uv.y; i++) if (uv.x > i) break;
color += texture(image, uv);

before a break out of a loop that runs once
do { color = texture(image, uv); if (uv.x > 0) break; color.x = 1; } while (false);

after a demote
if (uv.x < cutoff) demote;
color = texture(image, uv);

after a uniform kill
if (count == 0) discard;
color = texture(image, uv);

beside a kill in the other arm of a uniform branch
if (count > 0) { if (uv.x < cutoff) discard; } else { color = texture(image, uv); }
if (count > 1) { color.x = 1; }

per-primitive conditions
if (material == 1 && gl_FrontFacing && extra.kind == 2 && gl_PrimitiveID > 0) color = texture(image, uv);

a vote
if (subgroupAny(uv.x > cutoff) && subgroupQuadBroadcast(uv.y, 0) > 0) color = texture(image, uv);

a sample at one place
if (texture(image, vec2(0.5)).a > cutoff) color = texture(image, uv);

explicit levels
if (uv.x > cutoff) color = textureLod(image, uv, 0) + textureGrad(image, uv, uv, uv) + textureGather(image, uv);

a variable that is used twice
float x = uv.x;
color.x = x;
x = cutoff;
if (x > 0) color = texture(image, uv);

a function with a uniform and a divergent call
float twice(float x) { if (x < 0) return 0; return x * 2; }
void main() { color.x = twice(uv.x); if (twice(cutoff) > 1) color = texture(image, uv); }

a uniform member of a mixed struct
struct Both { float near; float far; };
Both both;
void main() { both = Both(uv.x, cutoff); if (both.far > 1) color = texture(image, vec2(both.near)); }

code that cannot run
bool wanted = false;
if (wanted) { if (uv.x > 0) color = texture(image, uv); }
"""
ALL = Together(CODE, "frag", cases(FOUND) | cases(SILENT))


@pytest.mark.parametrize("name", cases(FOUND))
def test_found(name):
    assert ALL.check(name)


@pytest.mark.parametrize("name", cases(SILENT))
def test_silent(name):
    assert not ALL.check(name)


def test_a_request_not_to_inline_costs_no_precision():
    def without_inlining(text):
        return re.sub(r"(%twice\w+ = OpFunction \S+) None", r"\1 DontInline", text)

    assert not check(CODE, "frag", cases(SILENT)["a function with a uniform and a divergent call"], without_inlining)


KILL = """
float alpha = uv.x * 2;
if (alpha < cutoff)
    discard;
color = texture(image, uv); // warning
"""


@pytest.mark.parametrize("flags", [["-g"], ["-gVS"]])
def test_the_chain_leads_from_the_kill_to_the_input(flags):
    (finding,) = check(CODE, "frag", KILL, flags=flags)
    kill, branch, *_, root = finding.causes
    assert [finding.source_line - cause.source_line for cause in (kill, branch, root)] == [1, 2, 3]
    assert (kill.instruction, kill.reason) == ("OpKill", "some lanes are killed here")
    assert "input" in root.reason
    assert finding.source_file.endswith("shader.frag")


def test_without_lines_a_finding_points_into_the_input():
    spirv = build("frag", KILL, flags=())
    (finding,) = wavec.lint(spirv)
    assert finding.source_line is None
    assert int.from_bytes(spirv[4 * finding.offset :][:2], "little") == 87  # OpImageSampleImplicitLod
    assert all(item.instruction in wavec.disassemble(spirv) for item in (finding, *finding.causes))


def test_long_lists_and_chains_are_cut_and_say_so():
    body = "float x = uv.x;" + "x = sin(x);" * 50 + "\nif (x > 0) color += dFdx(uv.y);" * 130
    findings = wavec.lint(build("frag", body))
    assert len(findings) == 100
    assert findings[-1].message.endswith("(30 more of this rule are not listed)")
    assert len(findings[0].causes) <= 12
    assert "input" in findings[0].causes[-1].reason
