"""The targets for large shaders can be missed, and deep nests cause no needless work. Nothing here is timed."""

import os
import subprocess
import sys

import pytest

import wavec
from benchmarks import large_shaders, scaling
from benchmarks.scaling import Cost, Point, Stopped
from support import tools
from support.counting import instructions

OP_PHI = 245
CAPPED = Stopped("over 6 s", 6)


def curve(seconds=0.3, megabytes=100, peer=CAPPED, compiling=None):
    small, large = Cost([0.03], 40, 10), Cost([seconds], megabytes + 30, megabytes)
    return [
        Point("loops", False, 4_000, 4_000, small, small, Cost([0.2], 50, 20)),
        Point("loops", False, 40_000, 40_000, large, compiling or large, peer),
    ]


@pytest.mark.parametrize(
    ("points", "missed"),
    [
        (curve(), []),
        (curve(peer=Cost([2], 900, 870)), ["10 times as fast"]),
        (curve(peer=Stopped("it crashed")), ["10 times as fast", "slower on no shape"]),
        (curve(megabytes=125), ["under 150 MB"]),
        (curve(compiling=Cost([0.7], 230, 200)), ["compile at most 20 times", "compile at most 12 times"]),
        (curve(compiling=Stopped("RecursionError")), ["within the stack"]),
    ],
)
def test_each_target_can_be_missed(points, missed):
    misses = [check for check in large_shaders.judge(points) if not check.met]
    assert len(misses) == len(missed)
    assert all(words in check.claim for words, check in zip(missed, misses, strict=True))


def nest(opening, closing, depth):
    body = "".join(opening.format(n=n) for n in range(depth)) + closing * depth
    return tools.glslang(f"#version 460\nlayout(binding = 0) buffer B {{ float d[]; }};\nvoid main() {{ {body} }}")


def test_a_temporary_gets_no_phis_in_the_nest_around_it():
    spirv = nest("float t{n}; if (d[0] > {n}) t{n} = d[1]; else t{n} = d[2]; if (t{n} > 0) {{ d[3] = t{n};", "}", 40)
    assert sum(opcode == OP_PHI for opcode, _ in instructions(wavec.optimize(spirv, passes=["ssa"]))) == 40


def test_a_large_loop_with_inner_loops_is_declined_from_its_totals():
    spirv = nest(
        "for (int i{n} = 0; i{n} < 2; i{n}++) {{ d[i{n}] = " + "(" * 60 + "d[9]" + " * d[9] + 1)" * 60 + ";", "}", 18
    )
    remarks = wavec.compile(spirv, target="gfx9", remarks=True).remarks
    assert any(remark.pass_name == "loop-unroll" and "instructions already" in remark.message for remark in remarks)


def test_freeing_a_deep_chain_of_acyclic_objects_harms_no_memory():
    """It takes the prelude in setup.py for the compiled build to pass."""
    script = """
from wavec.ir.core import Inst, Use
chain = None
for _ in range(300):
    chain = Use(Inst(0, 0), 0, chain)
del chain
"""
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"PYTHONMALLOC": "debug"}, check=True)


def test_the_curves_are_drawn(tmp_path):
    scaling.draw(curve(), tmp_path / "chart.svg")
    assert all(words in (tmp_path / "chart.svg").read_text() for words in ("loops", "wavec.compile", "spirv-opt -O"))
