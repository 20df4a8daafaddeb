"""Runs every text case. WAVEMILL_REFRESH=1 rewrites their expectations; read the diff before committing it."""

import os
from array import array

import pytest

import wavec
from passes import case_files
from support import lavapipe, tools
from wavec.passes.registry import PASS_NAMES

LANES = 8
each_case = pytest.mark.parametrize("path", case_files.all_paths(), ids=lambda path: f"{path.parent.name}/{path.stem}")


def buffer_after(spirv):
    return array("I", lavapipe.run(spirv, {(0, 0): array("I", [*range(LANES), *[0] * LANES]).tobytes()})[0, 0]).tolist()


def optimized(case, spirv, passes):
    output = wavec.optimize(spirv, env=case.env, passes=passes)
    message = tools.validate(output, case.env)
    assert message is None, f"invalid after {passes}: {message}"
    return output


@each_case
def test_case(path):
    tools.require("spirv-val", (2025, 1))
    case = case_files.Case(path)
    before = case.spirv()
    tools.assert_valid(before, case.env)
    after = optimized(case, before, case.passes)
    fully_optimized = optimized(case, before, None)
    for name in PASS_NAMES:
        optimized(case, before, [name])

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
    assert wavec.optimize(after, env=case.env, passes=case.passes) == after, "a second run changed the module"


@pytest.mark.parametrize("name", PASS_NAMES)
def test_each_pass_has_cases_to_change_and_cases_to_leave(name):
    leaves = {path.stem.startswith("leaves_") for path in (case_files.FOLDER / name).iterdir()}
    assert leaves == ({False} if name == "strip-debug" else {True, False})  # Every case has names to strip.
