"""Runs every text case. WAVEMILL_REFRESH=1 rewrites their expectations; read the diff before committing it."""

import os
import random

import pytest

import wavec
from passes import case_files
from passes.case_files import LANES, buffer_after, optimized
from support import tools
from support.sampling import FULL
from wavec.passes.registry import PASS_NAMES

each_case = pytest.mark.parametrize("path", case_files.all_paths(), ids=lambda path: f"{path.parent.name}/{path.stem}")


@each_case
def test_case(path):
    tools.require("spirv-val", (2025, 1))
    case = case_files.Case(path)
    before = case.spirv()
    tools.assert_valid(before, case.env)
    after = optimized(before, case.env, case.passes, case.target)
    fully_optimized = optimized(before, case.env, None, case.target)
    for name in PASS_NAMES if FULL else random.Random(path.name).sample(PASS_NAMES, 9):
        optimized(before, case.env, [name], case.target)

    run = case.run
    if case.prelude == "compute" and not run.startswith("no, "):
        words = buffer_after(before)
        for output in {after, fully_optimized} - {before}:
            assert buffer_after(output) == words
        run = f"out = {words[LANES:]}"

    text = case_files.render(after, case.prelude)
    if os.environ.get("WAVEMILL_REFRESH"):
        case.refresh(case_files.render(before, case.prelude), text, run)
    assert text == case.after
    assert run == case.run
    assert (text == case.before) == path.stem.startswith("leaves_"), "name a case leaves_* if nothing may change"
    again = wavec.optimize(after, env=case.env, passes=case.passes, target=case.target)
    assert again == after, "a second run changed the module"


@pytest.mark.parametrize("name", PASS_NAMES)
def test_each_pass_has_cases_to_change_and_cases_to_leave(name):
    leaves = {path.stem.startswith("leaves_") for path in (case_files.FOLDER / name).iterdir()}
    assert leaves == ({False} if name == "strip-debug" else {True, False})  # Every case has names to strip.
