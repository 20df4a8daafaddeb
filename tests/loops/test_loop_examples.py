"""Each loop pass pays on an example: a target's pipeline does better with it than without it."""

import struct
from pathlib import Path

import numpy as np
import pytest

import wavec
from support.cycles import simulated_cycles
from wavec.passes.pipeline import plan

EXAMPLES = Path(__file__).parents[2] / "examples"
TARGET = "gfx10-wave32"
NUMBERS = np.random.default_rng(0).uniform(0.1, 1, 1 << 13).astype("<f4").tobytes()


def with_and_without(example, name):
    spirv = (EXAMPLES / f"{example}.comp.spv").read_bytes()
    result = wavec.compile(spirv, target=TARGET, verify=True)
    assert result.entry_points[0].verdict == "verified"
    others = [step.spelling for step in plan(None, has_target=True) if step.name != name]
    return result.spirv, wavec.optimize(spirv, passes=others, target=TARGET)


@pytest.mark.parametrize(
    ("example", "name"),
    [
        ("gaussian_blur", "loop-unroll"),
        ("sample_statistics", "loop-fusion"),
        ("hair_strands", "loop-peel"),
        ("fog_march", "licm"),
    ],
)
def test_cycles_fall(example, name):
    inputs = {"buffers": {(0, 0): NUMBERS, (0, 1): NUMBERS}, "push_constants": struct.pack("<I", 16)}
    ours, plain = (
        simulated_cycles(each, target=TARGET, passes=[], **inputs) for each in with_and_without(example, name)
    )
    print(f"{name}: {plain} cycles become {ours}")
    assert ours < plain


def test_fission_raises_occupancy():
    ours, plain = (
        wavec.compile(each, target=TARGET, passes=[]).entry_points[0].stats
        for each in with_and_without("filter_banks", "loop-fission")
    )
    print(f"{plain.vgprs} VGPRs and {plain.occupancy} waves become {ours.vgprs} and {ours.occupancy}")
    assert ours.occupancy > plain.occupancy
