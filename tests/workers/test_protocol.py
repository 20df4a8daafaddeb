"""The frames between a worker and its child, which wheels of other commits must go on understanding."""

import io
import json
import struct
import subprocess
import sys

import pytest

from wavec.serve.interface import Compile, Compiled, Frame, Phases, Profile, encode_frame, read_frame


def frame(kind, record):
    text = json.dumps({"kind": kind, "record": record, "seconds": 2, "usage": {}, "later": 1}).encode()
    return io.BytesIO(struct.pack("<II", len(text), 3) + text + b"abc")


def test_a_record_comes_back_as_its_own_kind():
    sent = Frame(Profile(target={"base": "gfx9"}, passes=["fold"]), b"module", 1.5)
    assert read_frame(io.BytesIO(encode_frame(sent)), [Compile, Profile]) == sent


def test_unknown_fields_are_ignored_and_absent_ones_take_their_defaults():
    assert read_frame(frame("Compile", {"lint": True, "later": 1}), [Compile]) == Frame(Compile(lint=True), b"abc", 2)
    reply = read_frame(frame("Compiled", {"seconds": 1, "phases": {"name": ["ssa"], "later": []}}), [Compiled])
    assert reply.record == Compiled(seconds=1, phases=Phases(name=["ssa"]))


@pytest.mark.parametrize(
    ("kind", "record", "words"),
    [("Other", {}, "Other"), ("Compiled", {"seconds": 1}, "phases"), ("Compiled", {"phases": 1}, "int")],
)
def test_anything_else_is_refused(kind, record, words):
    with pytest.raises(ValueError, match=words):
        read_frame(frame(kind, record), [Compiled])


def test_the_interface_loads_no_part_of_the_compiler():
    script = "import sys, wavec.serve.interface; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"wavec.ir", "wavec.passes", "wavec.driver", "numpy"} & set(loaded)
