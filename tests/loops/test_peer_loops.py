"""Where spirv-opt changes a loop case of its own test suite, so do we, and the result is verified.

WAVEMILL_FULL=1 verifies every case, not one in six.
"""

import os
import re

import pytest

import wavec
from loops.observed import observed
from support import corpus, tools

PASSES = {
    "--loop-fusion": "loop-fusion",
    "--loop-fission": "loop-fission",
    "--loop-peeling": "loop-peel",
    "--loop-unroll": "loop-unroll",
    "--loop-unroll-partial": "loop-unroll",
}
# The peer splits these although their statements read and write the same words in different trips.
UNSOUND_IN_THE_PEER = {
    "dependence_analysis.WeakZeroSIV",
    "dependence_analysis.MIV",
    "dependence_analysis.SubscriptPartitioning",
    "dependence_analysis_helpers.symbolic_to_symbolic",  # When the counter starts below zero.
}


def cases(name):
    found = []
    for case in corpus.suite("opt", valid=True):
        flag, equals, option = case.peer["flag"].partition("=") if case.peer else ("", "", "")
        if PASSES.get(flag) == name and case.peer.get("changed"):
            found.append((case, name + equals + option))
    return found


def makes_its_change(spirv, env, spelling, verify=False):
    result = wavec.compile(spirv, env=env, passes=[spelling], remarks=True, verify=verify)
    tools.assert_valid(result.spirv, env)
    assert not verify or result.entry_points[0].verdict == "verified", result.entry_points[0].verification
    before, after = (wavec.disassemble(each).count("OpLoopMerge") for each in (spirv, result.spirv))
    if spelling.startswith("loop-fission"):
        return after > before
    if spelling.startswith("loop-fusion") or spelling == "loop-unroll":
        return after < before
    return any(re.match("peeled|unrolled", remark.message) for remark in result.remarks)


@pytest.mark.parametrize(
    ("name", "count"), [("loop-fusion", 21), ("loop-fission", 15), ("loop-peel", 42), ("loop-unroll", 27)]
)
def test_we_change_what_the_peer_changes(name, count):
    assert len(cases(name)) == count
    for number, (case, spelling) in enumerate(cases(name)):
        is_sound = case.name not in UNSOUND_IN_THE_PEER
        assert makes_its_change(case.spirv(), case.env, spelling) == is_sound, case.name
        if is_sound and (number % 6 == 0 or os.environ.get("WAVEMILL_FULL")):
            shown = observed(case.spirv(), with_phis=name == "loop-unroll")
            assert makes_its_change(shown, "spv1.4", spelling, verify=True), case.name


def test_a_split_that_we_refuse_gives_the_peer_a_wrong_result(tmp_path):
    case = next(case for case, _ in cases("loop-fission") if case.name == "dependence_analysis.WeakZeroSIV")
    (source := tmp_path / "in.spv").write_bytes(observed(case.spirv(), with_phis=False))
    tools.run("spirv-opt", case.peer["flag"], source, "-o", tmp_path / "out.spv")
    before, after = (
        wavec.simulate(
            file.read_bytes(), env="spv1.4", target=None, groups=1, buffers={(0, 0): bytes(1 << 15)}, passes=[]
        )
        for file in (source, tmp_path / "out.spv")
    )
    assert before != after
