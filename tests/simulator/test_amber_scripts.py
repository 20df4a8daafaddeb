"""The runner of Amber's scripts, on scripts of our own."""

from pathlib import Path

import pytest

from support.amber.scripts import outcome_of

FOLDER = Path(__file__).with_name("amber")


def outcome_with(tmp_path, name, old, new, infix=""):
    text, path = (FOLDER / name).read_text(), tmp_path / name.replace(".", f"{infix}.")
    assert old in text
    path.write_text(text.replace(old, new))
    return outcome_of(path)


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.iterdir()))
def test_a_script_passes(name):
    assert outcome_of(FOLDER / name) == ("passed", "")


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("scaled_sums.amber", "78.25", "78.26", "is 78.25 and should be 78.26"),
        ("scaled_sums.amber", "1% EQ", "0.5% EQ", "is 58.5 and should be 58"),
        ("textured_rectangle.amber", "EQ_RGBA 0 51", "EQ_RGBA 0 52", "number 1 of a colour"),
        ("gradient.vkscript", "== 132", "== 133", "is 132 and should be 133"),
    ],
)
def test_a_wrong_expectation_fails(tmp_path, name, old, new, reason):
    outcome, text = outcome_with(tmp_path, name, old, new)
    assert outcome == "failed" and reason in text
    assert outcome_with(tmp_path, name, old, new, ".expect_fail") == ("passed", "")


def test_undefined_behaviour_fails(tmp_path):
    outcome, text = outcome_with(tmp_path, "scaled_sums.amber", "pipeline 1 1 1", "pipeline 2 1 1")
    assert outcome == "failed" and "out of range" in text


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("scaled_sums.amber", "EXPECT", "# EXPECT", "expects nothing"),
        ("scaled_sums.amber", "sums GLSL", "sums HLSL", "HLSL"),
        ("gradient.vkscript", "[test]", "[test]\nblendEnable true", "fixed-function"),
    ],
)
def test_what_cannot_be_checked_does_not_pass(tmp_path, name, old, new, reason):
    outcome, text = outcome_with(tmp_path, name, old, new)
    assert outcome == "not applicable" and reason in text
