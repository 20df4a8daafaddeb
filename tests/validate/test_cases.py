"""Runs the text cases in cases/*.cases, and checks each verdict against spirv-val.

    base vulkan1.1                    A valid module follows. The cases after it are edits of it.
    ...
    ; here
    ...
    case Name of the case: CODE       CODE is the first diagnostic's, or `valid`. An environment may follow it.
    + new line                        Goes before the line `; here`, unless one of these comes first:
    - old text                        the one line that holds this text is removed, and `+` lines take its place;
    < old text                        `+` lines go before that line;
    > old text                        `+` lines go after it.
    ~ old => new                      Replaces text within the one line that holds it.

Lines that start with `#` are comments. Runs of spaces count as one. `-k FILE` picks the cases of one file.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import pytest

import wavec
from support import tools


@dataclass
class Case:
    name: str
    code: str
    env: str
    base: list[str]
    edits: list[str] = field(default_factory=list)

    def text(self):
        lines = list(self.base)
        position = None
        for edit in self.edits:
            mark, text = edit[0], edit[1:].strip()
            if mark == "+":
                position = _find(lines, "; here") if position is None else position
                lines.insert(position, text)
                position += 1
            elif mark == "~":
                old, new = (part.strip() for part in text.split("=>"))
                index = _find(lines, old)
                lines[index] = lines[index].replace(old, new)
                position = None
            else:
                assert mark in "-<>", f"unknown edit {edit!r}"
                position = _find(lines, text) + (mark == ">")
                if mark == "-":
                    del lines[position]
        return "\n".join(lines)


def _find(lines, text):
    """A line that equals the text wins over lines that only hold it."""
    found = [i for i, line in enumerate(lines) if line == text] or [i for i, line in enumerate(lines) if text in line]
    assert len(found) == 1, f"{text!r} is on {len(found)} lines"
    return found[0]


def _read(path):
    cases = []
    for number, raw in enumerate(path.read_text().splitlines(), 1):
        line = " ".join(raw.split())
        if line.startswith("base "):
            base = Case(f"{path.stem}: base at line {number}", "valid", line.removeprefix("base "), [])
            cases.append(base)
            body = base.base
        elif match := re.fullmatch(r"case (.+): (\S+) ?(.*)", line):
            cases.append(Case(f"{path.stem}: {match[1]}", match[2], match[3] or base.env, base.base))
            body = cases[-1].edits
        elif line and not line.startswith("#"):
            body.append(line)
    return cases


CASES = [case for path in sorted(Path(__file__).with_name("cases").glob("*.cases")) for case in _read(path)]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)


@each_case
def test_verdict(case):
    assemble = getattr(wavec, "assemble", tools.assemble)
    diagnostics = wavec.validate(assemble(case.text(), env=case.env), env=case.env)
    assert (diagnostics[0].code if diagnostics else "valid") == case.code, "\n".join(map(str, diagnostics))


@each_case
def test_spirv_val_agrees(case):
    tools.require("spirv-val", tools.REFERENCE_VERSION)
    message = tools.validate(tools.assemble(case.text(), case.env), case.env)
    assert (message is None) == (case.code == "valid"), message


@pytest.mark.parametrize(
    "case",
    [case for case in CASES if case.name.startswith("leniency") and case.code == "valid"],
    ids=lambda case: case.name,
)
def test_it_stays_valid_when_optimised(case):
    tools.require("spirv-val", tools.REFERENCE_VERSION)
    spirv = wavec.assemble(case.text(), env=case.env)
    for passes in ([], None):
        tools.assert_valid(wavec.optimize(spirv, env=case.env, passes=passes), case.env)
