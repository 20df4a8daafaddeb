"""Compares the text of every case, with no outside tool.

WAVEMILL_REFRESH=1 rewrites the expectations; read the diff before committing it.
"""

import pytest

import wavec
from passes import case_files
from passes.case_files import REFRESH, each_case
from support.checked import optimize_checked
from wavec.passes.registry import PASS_NAMES


@each_case
def test_text_after_the_passes(path):
    case = case_files.Case(path)
    before = case.spirv()
    after = optimize_checked(before, case.env, case.passes, case.target)
    text = case_files.render(after, case.prelude)
    if REFRESH:
        case.refresh(case_files.render(before, case.prelude), text, case.run)
    assert text == case.after
    assert (text == case.before) == path.stem.startswith("leaves_"), "name a case leaves_* if nothing may change"
    again = wavec.optimize(after, env=case.env, passes=case.passes, target=case.target)
    assert again == after, "a second run changed the module"


@pytest.mark.parametrize("name", PASS_NAMES)
def test_each_pass_has_cases_to_change_and_cases_to_leave(name):
    leaves = {path.stem.startswith("leaves_") for path in (case_files.FOLDER / name).iterdir()}
    # Every case has names to strip, and none shows its ids.
    assert leaves == {"strip-debug": {False}, "compact-ids": {True}}.get(name, {True, False})
