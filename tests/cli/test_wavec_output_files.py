import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import wavec


@pytest.mark.parametrize("command", ["opt", "as", "dis"])
def test_a_bad_shader_leaves_the_output_alone(run, command):
    Path("bad.spv").write_bytes(b"not a shader")
    Path("old").write_text("kept")
    for output in ("old", "new"):
        result = run(command, "bad.spv", "-o", output)
        assert result.status == 1
        assert result.err.startswith("bad.spv:")
    assert Path("old").read_text() == "kept"
    assert not Path("new").exists()


def test_a_failed_write_leaves_the_old_file_and_nothing_else(run, sample, monkeypatch):
    def disk_is_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "replace", disk_is_full)
    result = run("dis", "a.spv", "-o", "a.spv")
    assert (result.status, result.err) == (2, "a.spv: error: cannot write: No space left on device\n")
    assert Path("a.spv").read_bytes() == sample.spirv
    assert sorted(os.listdir()) == ["a.spv", "a.spvasm"]


def test_writing_in_place_keeps_a_link_and_the_permissions(run, sample):
    Path("a.spv").chmod(0o640)
    Path("link.spv").symlink_to("a.spv")
    assert run("opt", "link.spv", "-o", "link.spv", "--strip-debug").status == 0
    assert Path("link.spv").is_symlink()
    assert stat.S_IMODE(Path("a.spv").stat().st_mode) == 0o640
    assert Path("a.spv").read_bytes() == wavec.optimize(sample.spirv, passes=["strip-debug", "O"])


def test_a_pipe_is_written_to_and_not_replaced(run, sample):
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert run("as", "a.spvasm", "-o", "pipe").status == 0
        assert reader.read() == sample.spirv
    assert Path("pipe").is_fifo()


def test_a_reader_that_stops_early_gets_no_complaint(sample):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "wavec", "dis", "a.spv"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, b"")
