"""`wavec verify`, the counterexamples that it saves, and `wavec sim --case`."""

import copy
import json
import struct
from pathlib import Path

import pytest

from support.simulation import shader
from verify import planted_faults
from verify.pairs import versions
from wavec.verifier.encoding import from_json, to_json

BODY = "data[id] = texelFetch(t, ivec2(id), 0).x + N; if (mode == 4711u) data[id] «-|+»= 1u;"
DECLARATIONS = """layout(push_constant) uniform Push { uint mode; }; layout(binding = 1) uniform usampler2D t;
    layout(constant_id = 0) const uint N = 1;"""


@pytest.fixture
def pair(sample):
    for name, spirv in zip(("right.spv", "wrong.spv"), versions(BODY, DECLARATIONS), strict=True):
        Path(name).write_bytes(spirv)


@pytest.fixture
def case(run, pair):
    assert run("verify", "right.spv", "wrong.spv", "--spec", "0=3", "--save-case", "my case").status == 1
    return json.loads(Path("my case/case.json").read_text())


def replayed(run, case):
    Path("my case/case.json").write_text(case if isinstance(case, str) else json.dumps(case))
    return run("sim", "--case", "my case")


def test_the_status_and_the_text_give_the_verdict(run, pair):
    sound, faulty = (run("verify", "right.spv", name, "--save-case", name[:5]) for name in ("right.spv", "wrong.spv"))
    assert (sound.status, faulty.status, Path("right").exists()) == (0, 1, False)
    assert sound.out.startswith(b"compute 'main': verified in ") and b"100% of its blocks" in sound.out
    assert faulty.out.startswith(b"compute 'main': mismatch: buffer 0.0, byte ")


def test_json_has_the_verdict_without_the_counterexample(run, pair):
    (record,) = json.loads(run("verify", "right.spv", "wrong.spv", "--json").out)["entry_points"]
    assert set(record) == {"name", "stage", "verdict", "reason", "coverage", "guilty_pass", "runs"}
    assert (record["verdict"], record["guilty_pass"]) == ("mismatch", None)


def test_what_is_not_verified_is_no_success(run):
    Path("unset.spv").write_bytes(shader("uint unset; data[id] = unset;"))
    done = run("verify", "unset.spv", "unset.spv")
    assert done.status == 1 and b"inconclusive" in done.out


@pytest.mark.parametrize("names", [("bad.spv", "right.spv"), ("right.spv", "bad.spv"), ("right.spv", "missing.spv")])
def test_a_bad_file_is_named(run, pair, names):
    Path("bad.spv").write_bytes(Path("right.spv").read_bytes()[:-4])
    done = run("verify", *names)
    assert done.status != 0 and next(name for name in names if name != "right.spv") in done.err


def test_a_case_shows_its_parameters_and_differences_and_a_mended_output_agrees(run, case):
    again, mended = run("sim", "--case", "my case"), run("sim", "--case", "my case", "right.spv")
    assert (again.status, mended.status) == (1, 0)
    assert b"the push constants, byte 0 holds 4711" in again.out and b"The output differs" in again.out
    assert mended.out.endswith(b"The output agrees.\n")
    assert len(json.loads(run("sim", "--case", "my case", "--json").out)["differences"]) >= 8


def test_a_case_holds_the_buffers_that_were_given(run, pair):
    Path("push").write_bytes(struct.pack("<I", 4711))
    Path("data").write_bytes(bytes(256))
    run("verify", "right.spv", "wrong.spv", "--push-constants", "push", "--buffer", "0.0=data", "--save-case", "real")
    buffers = json.loads(Path("real/case.json").read_text())["case"]["inputs"]["buffers"]
    assert from_json(dict[tuple[int, int], list[bytes]], buffers)[0, 0] == [bytes(256)]
    assert run("sim", "--case", "real").status == 1


def test_compile_saves_the_case_of_a_faulty_pass(run, monkeypatch):
    planted_faults.plant(monkeypatch, "arithmetic_shift_becomes_logical")
    Path("shift.spv").write_bytes(shader("data[id] = uint(int(data[id]) >> 3);"))
    assert run("compile", "shift.spv", "--save-case", "kept").status == 1
    assert b"The output differs" in run("sim", "--case", "kept").out


def with_value(record, path, value):
    changed = place = copy.deepcopy(record)
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return changed


INPUTS = ("case", "inputs")


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("format",), 2, "its format is 2"),
        (("target", "wave_size"), 4096, "wave_size"),
        (("case", "subject"), ["other", "compute"], "which the input lacks"),
        (("case", "regions"), ["other"], "another input"),
        (("case", "output"), to_json(b"\3\2#\7" + bytes(60)), "the module in it is invalid"),
        (("case", "spec_values"), [[0, -1]], "out of range"),
        ((*INPUTS, "varyings"), [["input 0", ""]], "not made up"),
        ((*INPUTS, "screen"), [0, 0, 0], "do not fit"),
        ((*INPUTS, "settings"), [[0, [9, 0]]], "do not fit"),
        ((*INPUTS, "recorded", "status"), "", "do not fit"),
        ((*INPUTS, "invention", "draws"), to_json(bytes(1440)), "do not fit"),
        ((*INPUTS, "invention", "hints"), to_json(b"\xff" * 10240), "do not fit"),
    ],
    ids=lambda value: value[-1] if isinstance(value, tuple) else "",
)
def test_a_case_that_the_engine_could_not_take_is_refused(run, case, path, value, message):
    done = replayed(run, with_value(case, path, value))
    assert done.status != 0 and not done.out
    assert "case.json" in done.err and message in done.err


@pytest.mark.parametrize("text", ["", "[]", "null", '{"format": 1}', "[" * 100_000], ids=lambda text: text[:13])
def test_a_file_that_is_no_case_is_refused(run, case, text):
    done = replayed(run, text)
    assert done.status != 0 and "case.json" in done.err and "no counterexample" in done.err


def leaves(record, path):
    if isinstance(record, dict | list) and record:
        for key in record if isinstance(record, dict) else range(min(len(record), 2)):
            yield from leaves(record[key], (*path, key))
    else:
        yield path, record


def test_no_value_in_a_case_breaks_its_replay(run, case):
    for path, old in leaves(case["case"], ("case",)):
        size = len(from_json(bytes, old)) if isinstance(old, str) and old.startswith("eA") else 0
        hostile = (
            ["?", to_json(b"\xff" * size), to_json(b"\x80" * (size + 1))]
            if isinstance(old, str)
            else [-1, 1024, 1 << 64]
        )
        for value in hostile:
            done = replayed(run, with_value(case, path, value))
            assert done.out or "case" in done.err, (path, value)
            assert "internal error" not in done.err, (path, value)
