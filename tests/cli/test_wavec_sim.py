"""`wavec sim`."""

import json
from array import array
from pathlib import Path

import pytest

from support.simulation import shader

DECLARATIONS = """
    layout(binding = 2, set = 1) buffer Out { uint results[]; };
    layout(push_constant) uniform Push { uint added; };
    layout(constant_id = 4) const uint SCALE = 1u;"""


def test_buffers_come_from_files_and_go_to_files(run):
    Path("s.spv").write_bytes(shader("results[id] = data[id] * SCALE + added;", DECLARATIONS))
    Path("in put.bin").write_bytes(array("I", range(16)).tobytes())
    flags = ["--buffer", "0=in put.bin", "--zeros", "1.2=64", "--save", "1:2=out.bin", "--push-constants", "-"]
    done = run("sim", "s.spv", "--groups", "2,1", "--spec", "4=0x10", "--json", *flags, stdin=b"\1\0\0\0")
    assert (done.status, done.err) == (0, "")
    assert array("I", Path("out.bin").read_bytes()).tolist() == [16 * index + 1 for index in range(16)]
    record = json.loads(done.out)
    assert (record["invocations"], record["lane_utilisation"], record["undefined_bytes"]) == (16, 0.25, 0)
    assert record["cycles"] > record["instructions"]


def test_inputs_are_made_up_when_none_are_given(run):
    declarations = """layout(binding = 1) uniform sampler2D t;
        layout(location = 0) in vec2 at; layout(location = 0) out vec4 colour;"""
    Path("s.spv").write_bytes(shader("colour = texture(t, at);", declarations, "frag"))
    done = run("sim", "s.spv", "--target", "gfx9")
    assert (done.status, done.err) == (0, "")
    assert b"'main' on gfx9, with made-up inputs" in done.out
    assert b"memory transactions" in done.out


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--zeros 0=32 --detect-races", 1, "s.spv: error: data race"),
        ("--zeros 0=2", 1, "s.spv: error: undefined behaviour: a store"),
        ("--zeros 0=32 --max-steps 1", 1, "step budget"),
        ("--zeros 1=32", 2, "no --buffer or --zeros gives"),
        ("--zeros 0=many", 2, "--zeros 0=many"),
        ("--zeros 0=4 --zeros 0.0=4", 2, "twice"),
        ("--buffer in.bin", 2, "SET.BINDING=VALUE"),
        ("--buffer 0=missing.bin", 2, "missing.bin: error: cannot read"),
        ("--zeros 0=4 --groups 1.5", 2, "--groups takes"),
        ("--zeros 0=4 --spec 4", 2, "--spec takes"),
    ],
)
def test_a_failure_is_explained_and_saves_nothing(run, flags, status, message):
    Path("s.spv").write_bytes(shader("data[0] = id;"))
    done = run("sim", "s.spv", "--save", "0=out.bin", *flags.split())
    assert (done.status, done.out) == (status, b"")
    assert message in done.err
    assert not Path("out.bin").exists()
