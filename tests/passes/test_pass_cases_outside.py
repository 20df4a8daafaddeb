"""Has spirv-val judge every text case, and lavapipe run it. WAVEMILL_REFRESH=1 rewrites the expected results."""

import random

import pytest

from passes import case_files
from passes.case_files import LANES, REFRESH, buffer_after, each_case, optimized
from support import tools
from support.checked import optimize_checked
from support.sampling import FULL
from wavec.passes.registry import PASS_NAMES

RUNNABLE = [path for path in case_files.all_paths() if case_files.Case(path).can_run]


@each_case
def test_valid_before_and_after_any_pass(path):
    tools.require("spirv-val", (2025, 1))
    case = case_files.Case(path)
    before = case.spirv()
    tools.assert_valid(before, case.env)
    others = PASS_NAMES if FULL else random.Random(path.name).sample(PASS_NAMES, 9)
    for passes in (case.passes, None, *([name] for name in others)):
        optimized(before, case.env, passes, case.target)


@pytest.mark.parametrize("path", RUNNABLE, ids=case_files.name_of)
def test_same_words_before_and_after(path):
    case = case_files.Case(path)
    before = case.spirv()
    words = buffer_after(before)
    outputs = {optimize_checked(before, case.env, passes, case.target) for passes in (case.passes, None)}
    for output in outputs - {before}:
        assert buffer_after(output) == words
    run = f"out = {words[LANES:]}"
    if REFRESH:
        case.refresh(case.before, case.after, run)
    assert run == case.run
