"""Loop passes leave third-party modules valid, and never a mismatch. WAVEMILL_FULL=1 takes all, not one in 25."""

import os
import random

import pytest

import wavec
from support import corpus, tools
from support.execution import SAFE_PASSES
from wavec.verifier import originals

LOOP_PASSES = ("loop-fusion", "loop-fission=1", "loop-peel", "loop-unroll", "loop-unroll=2", "licm")


def with_loops():
    modules = [(row.path, row.env, row) for row in corpus.modules(valid=True) if row.loops]
    modules += [(case.name, case.env, case) for case in corpus.suite("opt", valid=True) if "OpLoopMerge" in case.text]
    return modules[:: 1 if os.environ.get("WAVEMILL_FULL") else 25]


@pytest.mark.parametrize("name", [*LOOP_PASSES, "any order"])
def test_valid_and_no_mismatch(name, monkeypatch):
    monkeypatch.setattr(originals, "MODULE_BUDGET", 8_000_000)
    faults, changed = {}, 0
    for path, env, module in with_loops():
        spirv, rng = module.spirv(), random.Random(path)
        passes = rng.choices(LOOP_PASSES * 3 + SAFE_PASSES, k=8) if name == "any order" else [name]
        result = wavec.compile(spirv, env=env, passes=passes, remarks=True)
        faults[path, *passes] = tools.validate(result.spirv, env)
        if any(
            remark.applied and remark.pass_name.startswith(("loop-", "licm")) and remark.subject
            for remark in result.remarks
        ):
            changed += 1
            for entry_point in wavec.compile(spirv, env=env, passes=passes, verify=True).entry_points:
                if entry_point.verdict == "mismatch":
                    faults[path, *passes] = entry_point.verification.reason
    print(f"{name} changed loops in {changed} of {len(faults)} modules")
    assert not {case: fault for case, fault in faults.items() if fault}
    assert changed or name in ("loop-fusion", "loop-fission=1", "loop-peel")  # A sample may hold no case for these.
