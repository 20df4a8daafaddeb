"""Lowered shaders against the NumPy model. WAVEMILL_FULL=1 takes every combination rather than a spread of them."""

import pytest

import wavec
from subgroups import suites
from subgroups.suites import DENSITIES, FULL, SIZES, TYPES, custom_target
from support import lavapipe
from wavec.targets.built_in import TARGETS
from wavec.targets.target import ONE_LANE_LOWERINGS, SUBGROUP_LOWERINGS

ALONE = ["lower-subgroups"]
SIMD8 = TARGETS["simd8"]
EVERY_LOWERING = [name for name in SUBGROUP_LOWERINGS if name not in ONE_LANE_LOWERINGS]


def spread(firsts, seconds):
    """Each of `firsts` with one of `seconds` in turn, or with all of them."""
    firsts, seconds = list(firsts), list(seconds)
    if FULL:
        return [(first, second) for first in firsts for second in seconds]
    return [(first, seconds[at % len(seconds)]) for at, first in enumerate(firsts)]


def typed_suites(scalar):
    """Vulkan 1.1 has neither a broadcast from a computed lane nor a select of vectors on one condition."""
    at = list(TYPES).index(scalar)
    return [suites.typed(scalar, size, f"vulkan1.{1 + (at + size) % 3}") for size in ((1, 2, 3, 4) if FULL else [1])]


def suites_for(lowering):
    """Small shaders that hold what it rewrites."""
    if lowering in ("vote", "vote_trivial", "elect", "subgroup_masks", "quad_vote") or "ballot" in lowering:
        return [suites.lanes(masks=lowering == "subgroup_masks")]
    part = "reductions" if "reduce" in lowering else "moves"
    scalar = (
        "bool" if "bool" in lowering else "float64_t" if lowering in ("vote_feq", "shuffle_to_32bit") else "int32_t"
    )
    found = [suites.typed(scalar, 2 if part == "moves" or scalar == "bool" else 1, part=part)]
    if lowering in ("to_scalar", "single_lane") or (FULL and lowering in ("reduce", "clustered_reduce")):
        found += [suites.typed("float32_t", 3, part="reductions"), suites.typed("bool", 2, part="reductions")]
    return [*found, suites.lanes()] if lowering == "single_lane" else found


@pytest.mark.parametrize(("scalar", "target"), spread(TYPES, sorted(TARGETS, reverse=True)))
def test_each_type(scalar, target):
    for suite in typed_suites(scalar):
        suite.check_lowered(TARGETS[target], None if FULL else ALONE)


@pytest.mark.parametrize(("target", "passes"), spread(TARGETS, [None, ALONE]))
def test_votes_ballots_and_masks_on_each_target(target, passes):
    suites.lanes().check_lowered(TARGETS[target], passes)


@pytest.mark.parametrize(
    ("lowering", "wave_size"),
    [
        *spread(EVERY_LOWERING, [32, 4, 64, 16, 8, 128, 2, 1][: 8 if FULL else 6]),
        ("single_lane", 1),
        ("vote_trivial", 1),
    ],
)
def test_each_lowering_alone(lowering, wave_size):
    target = custom_target(wave_size, [lowering])
    for suite in suites_for(lowering):
        with pytest.raises(wavec.SimulationError, match=f"custom lacks .* asks for {lowering}.*run lower-subgroups"):
            suite.simulate(suite.spirv, target)
        lowered = suite.check_lowered(target, ALONE)
        assert wavec.optimize(lowered, passes=ALONE, target=target) == lowered


@pytest.mark.parametrize("wave_size", SIZES)
def test_all_lowerings_together(wave_size):
    """Shuffles from broadcasts take an instruction for each lane, so only narrow waves get them."""
    target = custom_target(wave_size, [name for name in EVERY_LOWERING if name != "shuffle" or wave_size <= 4])
    suites.lanes().check_lowered(target, ALONE)
    for scalar in TYPES if FULL else [("bool", "float16_t")[SIZES.index(wave_size) % 2]]:
        suites.typed(scalar, 2 if FULL else 1, "vulkan1.1").check_lowered(target, ALONE)


@pytest.mark.parametrize("env", ["vulkan1.0", "vulkan1.1"])
@pytest.mark.parametrize(
    "target",
    [SIMD8, TARGETS["vec4"], TARGETS["gfx9"], custom_target(64, EVERY_LOWERING)],
    ids=lambda target: target.name,
)
def test_the_older_instructions(env, target):
    suites.older(env).check_lowered(target, ALONE)


def check_on_lavapipe(suite, target, passes):
    lowered = suite.check_lowered(target, passes)
    assert lowered != suite.spirv
    suite = suite.without_nans()  # lavapipe's own all-equal vote takes a NaN to equal anything.
    for spirv in (lowered, suite.spirv):
        suite.check(lavapipe.run(spirv, suite.buffers, groups=(len(DENSITIES), 1, 1)), 8)


@pytest.mark.parametrize("scalar", TYPES if FULL else ["bool", "float64_t"])
def test_simd8_gives_each_type_the_same_buffers_on_lavapipe(scalar):
    for suite in typed_suites(scalar):
        check_on_lavapipe(suite, SIMD8, None)


def test_simd8_gives_votes_and_ballots_the_same_buffers_on_lavapipe():
    check_on_lavapipe(suites.lanes(), SIMD8, None)
    check_on_lavapipe(suites.older("vulkan1.0"), SIMD8, ALONE)


def test_ballots_and_broadcasts_alone_give_the_same_buffers_on_lavapipe():
    check_on_lavapipe(suites.typed("int32_t", 1, part="reductions"), custom_target(8, EVERY_LOWERING), ALONE)


@pytest.mark.parametrize("wave_size", SIZES)
def test_nothing_lowered(wave_size):
    suites.lanes().check_lowered(custom_target(wave_size, []), [])
