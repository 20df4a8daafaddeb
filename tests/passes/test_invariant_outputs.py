"""What feeds an invariant output keeps its float operations, whatever the rest of the shader is."""

import random
import re

import pytest

import wavec
from passes.case_files import optimized
from support import tools
from wavec.passes.registry import PASS_NAMES

ENV = "vulkan1.2"
# Each gives `s` by way of the sine of `k`, which only an optimiser knows to be constant.
ROUTES = {
    "operand": ("", "s = sin(k);"),
    "result": ("float f(float x) { return sin(x); }", "s = f(k);"),
    "argument": ("float f(float x) { return x * p.x; }", "s = f(sin(k));"),
    "out parameter": ("void f(out float y) { float x = 1.3; y = sin(x); }", "f(s);"),
    "private": ("float g; void f() { float x = 1.3; g = sin(x); }", "f(); s = g;"),
    "array": ("", "float t[2] = float[](p.x, p.y); t[gl_VertexIndex] = sin(k); s = t[gl_InstanceIndex];"),
    "index": ("", "s = p[int(sin(k))];"),
    "modf": ("", "modf(sin(k) + p.x, s);"),
    "phi": ("", "if (p.x > 0.0) s = sin(k);"),
    "branch": ("", "if (p.x > sin(k)) s = 2.0;"),
    "switch": ("", "switch (int(p.x + sin(k))) { case 1: s = 2.0; }"),
    "break": ("", "for (int i = 0; i < gl_VertexIndex; i++) { if (p.x > sin(k)) break; s += p.y; }"),
    "continue": ("", "for (int i = 0; i < gl_VertexIndex; i++) { if (p.x > sin(k)) continue; s += p.y; }"),
    "return": ("float g = 1.0; void f() { float x = 1.3; if (p.x > sin(x)) return; g = 2.0; }", "f(); s = g;"),
    "call": ("float g = 1.0; void f() { g = 2.0; }", "if (p.x > sin(k)) f(); s = g;"),
    "buffer": (
        "layout(binding = 0) buffer A { float a; }; layout(binding = 1) buffer B { float b; };",
        "a = sin(k); s = b;",
    ),
}
OUTPUTS = {
    "built-in": ("invariant gl_Position;", "gl_Position"),
    "variable": ("layout(location = 1) invariant out vec4 o;", "o"),
    "member": ("layout(location = 1) out Block { vec4 other; invariant vec4 o; };", "o"),
}
SHADE = "a = normalize(cross(a, p) + a.yzx) * length(a + p) + reflect(a, p);"


def vertex(body, declarations="", output="built-in"):
    declaration, name = OUTPUTS[output]
    head = f"#version 450\nlayout(location = 0) in vec3 p; layout(location = 0) out vec3 n; {declaration}{declarations}"
    main = f"void main() {{ float k = 1.3, s = 1.0; vec3 a_ = p; {body} {name} = vec4(p * s, 1); }}"
    return tools.glslang(f"{head}\n{main}", stage="vert")


def count(spirv, word):
    return len(re.findall(rf"\b{word}\b", tools.disassemble(spirv)))


@pytest.mark.parametrize("route", ROUTES)
def test_no_order_of_passes_folds_it(route):
    declarations, body = ROUTES[route]
    spirv = vertex(body, declarations)
    orders = [random.Random(f"{route}{seed}").choices(PASS_NAMES, k=30) for seed in range(4)]
    for passes in (None, ["ssa", "fold"], *orders):
        for target in (None, "gfx9"):
            assert count(optimized(spirv, ENV, passes, target), "Sin") == 1, passes


@pytest.mark.parametrize("output", OUTPUTS)
def test_no_float_rule_applies_there_while_the_rest_is_folded(output):
    body = "s = (p.x * 0.0 + p.y) * k * 3.0 + dot(p, vec3(0, 1, 0)) / k; n = vec3(cos(k), p.z * k * 3.0, p.y * 0.0);"
    result = wavec.optimize(vertex(body, output=output))
    assert [count(result, word) for word in ("OpFMul", "OpDot", "OpFDiv", "Cos")] == [4, 1, 1, 0]


@pytest.mark.parametrize("target", [None, "gfx9"])
@pytest.mark.parametrize("rest", ["", SHADE, f"if (i == 0) {{ {SHADE} }}"])
def test_its_loop_keeps_its_shape_whatever_else_it_holds(rest, target):
    body = f"vec3 a = p; for (int i = 0; i < 4; i++) {{ s += sin(float(i) * k); {rest} }} n = a;"
    result = wavec.optimize(vertex(body), target=target)
    assert (count(result, "OpLoopMerge"), count(result, "Sin")) == (1, 1)


def test_a_loop_that_is_asked_for_is_unrolled_and_not_folded():
    result = wavec.optimize(vertex("for (int i = 0; i < 4; i++) s += sin(float(i));"), passes=["loop-unroll", "O"])
    assert (count(result, "OpLoopMerge"), count(result, "Sin")) == (0, 4)


def test_another_loop_is_unrolled_and_folded():
    body = "s = sin(k); float t = 0.0; for (int i = 0; i < 4; i++) t += cos(float(i)); n = vec3(t);"
    result = wavec.optimize(vertex(body))
    assert [count(result, word) for word in ("OpLoopMerge", "Sin", "Cos")] == [0, 1, 0]


@pytest.mark.parametrize(("result", "powers"), [("s", 2), ("n.x", 1)])
def test_branch_fusion_hides_none_of_its_constants(result, powers):
    arm = "{} = exp(pow(p.y, {})) / sin(p.z);"
    body = f"if (p.x > 0.0) {arm.format(result, 2.0)} else {arm.format(result, 3.0)}"
    assert count(wavec.optimize(vertex(body), target="gfx9"), "Pow") == powers
