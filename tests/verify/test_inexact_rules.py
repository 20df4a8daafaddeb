"""Verification excuses whatever the inexact float rules do, so each is run here by itself."""

import re

import numpy as np
import pytest

import wavec
from support import tools
from wavec.analysis.float_rules import ORDINARY
from wavec.driver.job import Job
from wavec.passes.fold.patterns import all_rules
from wavec.targets.environment import parse_environment

SYMBOLS = {"FAdd": "+", "FSub": "-", "FMul": "*", "VectorTimesScalar": "*"}
INEXACT = [rule.text for rule in all_rules() if rule.freedoms & ~ORDINARY]
INEXACT.append("(Dot a vec4(0,1,0,0))")  # Written as code, since it makes an extract.
ORDINARY_VALUES = np.random.default_rng(1).uniform(1, 100, 256).astype(np.float32)
# Zeros of both signs, infinities, and equal neighbours.
EDGE_VALUES = np.concatenate([np.repeat(np.float32([0.0, -0.0, np.inf, -np.inf, -3]), 8), ORDINARY_VALUES[40:]])


def expression(rule):
    """The rule's pattern in GLSL, on the vectors `a` and `b`."""
    text = rule.split(" -> ")[0].replace("#b", "vec4(0.1)").replace("#c", "vec4(0.7)")
    text = re.sub(r"VectorTimesScalar (\S+) a", r"VectorTimesScalar vec4[\1] a.x", text)
    text = re.sub(r"vec4\((.*?)\)", r"vec4[\1]", text)
    if "VectorTimesScalar" not in text:
        text = re.sub(r" (-?\d\.\d)", r" vec4[\1]", text)

    def infix(match):
        name, *operands = match[1].split()
        if name == "Dot":
            return f"vec4[dot[{', '.join(operands)}]]"
        return f"[-{operands[0]}]" if name == "FNegate" else f"[{SYMBOLS[name].join(operands)}]"

    while "(" in text:
        text = re.sub(r"\(([^()]*)\)", infix, text)
    return text.replace("[", "(").replace("]", ")")


def shader(statement):
    return tools.glslang(f"""#version 460
        layout(local_size_x = 32) in;
        layout(binding = 0) buffer In {{ vec4 x[]; }};
        layout(binding = 1) buffer Out {{ vec4 y[]; }};
        void main() {{ uint id = gl_GlobalInvocationID.x; vec4 a = x[2 * id], b = x[2 * id + 1]; {statement} }}""")


def results(spirv, values):
    buffers = {(0, 0): values.tobytes(), (0, 1): bytes(512)}
    return np.frombuffer(wavec.simulate(spirv, target="gfx9", groups=(1, 1, 1), buffers=buffers, passes=[])[0, 1], "f4")


def optimised_exactly(spirv):
    return Job(parse_environment(None), None, exact_floats=True).run(spirv).spirv


@pytest.mark.parametrize("rule", INEXACT)
def test_a_rule_keeps_ordinary_values_close_and_can_be_switched_off(rule):
    source = shader(f"y[id] = {expression(rule)};")
    inexact, exact = wavec.optimize(source), optimised_exactly(source)
    np.testing.assert_allclose(results(inexact, ORDINARY_VALUES), results(source, ORDINARY_VALUES), rtol=3e-7)
    expected = results(source, EDGE_VALUES).tobytes()
    assert results(inexact, EDGE_VALUES).tobytes() != expected, "the rule did not fire"
    assert results(exact, EDGE_VALUES).tobytes() == expected


def test_a_branch_that_rounding_flips_is_no_mismatch():
    source = shader("if ((a.x + 1e8) + -1e8 > 0.0) y[id] = a; else y[id] = b;")
    small = ORDINARY_VALUES / 100
    assert (results(wavec.optimize(source), small) != results(source, small)).all()
    assert wavec.compile(source, verify=True).entry_points[0].verdict == "verified"
