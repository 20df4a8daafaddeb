"""The subgroup shaders of examples/ do their jobs on every target, and on lavapipe as lowered for simd8."""

from pathlib import Path

import numpy as np
import pytest

import wavec
from subgroups.suites import FULL, custom_target
from support import lavapipe, tools
from wavec.targets.built_in import TARGETS
from wavec.targets.target import ONE_LANE_LOWERINGS, SUBGROUP_LOWERINGS

EXAMPLES = Path(__file__).parents[2] / "examples"
GROUPS = 3
SHIFT = 12


def blocks(values, size):
    return [values[first : first + size] for first in range(0, len(values), size)]


def prefix_sum(rng):
    values = rng.integers(0, 1 << 32, 700, "u4")
    sums = [block.cumsum(dtype="u4") for block in blocks(values, 256)]
    return [values], {0: np.concatenate(sums) - values, 1: np.array([block[-1] for block in sums])}


def stream_compaction(rng):
    particles = rng.normal(size=(333, 4)).astype("f4")
    living = [block[block[:, 3] > 0] for block in blocks(particles, 128)]
    packed = np.concatenate([np.pad(block, ((0, 128 - len(block)), (0, 0))) for block in living])
    return [particles], {1: packed, 2: np.array([len(block) for block in living], "u4")}


def radix_sort(rng):
    keys = rng.integers(0, 1 << 32, 333, "u4")
    ordered = [block[np.argsort(block >> SHIFT & 15, kind="stable")] for block in blocks(keys, 128)]
    histograms = [np.bincount(block >> SHIFT & 15, minlength=16) for block in ordered]
    return [keys], {1: np.concatenate(ordered), 2: np.array(histograms, "u4")}


def tile_light_masks(rng):
    pixels = rng.normal(size=(GROUPS, 64, 4)).astype("f4")
    pixels[..., 3] = rng.random((GROUPS, 64)) < np.array([[1], [0.2], [0]])
    lights = (rng.normal(size=(200, 4)) * [3, 3, 3, 0] + [0, 0, 0, 0.5]).astype("f4")
    centres, radii, reach = lights[:, :3], lights[:, 3:], np.zeros((GROUPS, 256), bool)
    for tile in range(GROUPS):
        solid = pixels[tile, pixels[tile, :, 3] != 0, :3]
        low, high = solid.min(axis=0, initial=np.inf), solid.max(axis=0, initial=-np.inf)
        reach[tile, : len(lights)] = ((centres + radii >= low) & (centres - radii <= high)).all(axis=1)
    return [pixels, lights], {2: np.packbits(reach, axis=1, bitorder="little")}


each_example = pytest.mark.parametrize("job", [prefix_sum, stream_compaction, radix_sort, tile_light_masks])


def binary(job):
    return (EXAMPLES / f"{job.__name__}.comp.spv").read_bytes()


def check(job, run):
    inputs, outputs = job(np.random.default_rng(1))
    buffers = {(0, binding): bytes(array.nbytes) for binding, array in outputs.items()}
    buffers |= {(0, binding): array.tobytes() for binding, array in enumerate(inputs)}
    found = run(buffers=buffers, groups=(GROUPS, 1, 1), push_constants=np.uint32(SHIFT).tobytes())
    for binding, array in outputs.items():
        assert array.any() and found[0, binding] == array.tobytes()


@each_example
def test_on_each_target(job):
    lowerings = set(SUBGROUP_LOWERINGS) - ONE_LANE_LOWERINGS
    names = TARGETS if FULL else ["gfx9", "simd16", "vec4"]
    for target in [*names, custom_target(4, lowerings), custom_target(128, lowerings - {"shuffle"})]:
        check(job, lambda target=target, **inputs: wavec.simulate(binary(job), target=target, **inputs))


@each_example
def test_on_lavapipe_before_and_after_lowering(job):
    lowered = wavec.optimize(binary(job), target="simd8")
    tools.assert_valid(lowered, "vulkan1.2")
    for spirv in (binary(job), lowered):
        check(job, lambda spirv=spirv, **inputs: lavapipe.run(spirv, **inputs))
