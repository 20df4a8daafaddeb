"""`wavec reduce --test`, and what the command does whatever it keeps."""

import os
import pty
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

import wavec
from support import tools
from support.counting import instructions
from support.simulation import shader

HAS_PRODUCT = "od -An -tx4 {} | grep -q 00050084"  # The first word of an OpIMul.


@pytest.fixture(autouse=True)
def large(sample):
    Path("large.spv").write_bytes(spirv := shader("if (id > 2u) data[id] = data[id] * 7u + id;"))
    return spirv


def reduce(run, command, *flags, output="small.spv"):
    return run("reduce", "large.spv", "-o", output, "--test", command, *flags)


def has_ended(pid):
    for _ in range(500):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z":
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.01)
    return False


def test_only_valid_modules_reach_the_test_and_only_what_it_wants_stays(run, large, monkeypatch):
    for folder in ("it's a folder", "seen"):
        Path(folder).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", os.path.abspath("it's a folder"))
    done = reduce(run, f'cp "{{}}" seen/$$; {HAS_PRODUCT}')
    seen, small = list(Path("seen").iterdir()), Path("small.spv").read_bytes()
    for path in seen:
        tools.assert_valid(path.read_bytes())
    assert [line.split()[2] for line in wavec.disassemble(small).splitlines() if "Mul" in line] == ["OpIMul"]
    assert done.status == 0 and not os.listdir("it's a folder")
    assert done.err.startswith(f"large.spv: {len(list(instructions(large)))} instructions, ")
    assert f"\nsmall.spv: 13 instructions, 5 of them in functions\nTries: {len(seen) - 1} in " in done.err


def test_a_name_can_be_what_is_kept_and_a_stream_gets_one_module(run):
    done = reduce(run, "grep -q Data {}", output="-")
    assert [line.split()[-1] for line in wavec.disassemble(done.out).splitlines() if "Name" in line] == ['"Data"']


def test_a_test_that_hangs_is_killed_with_its_children(run):
    done = reduce(run, "sleep 600 & echo $! > child; wait; : {}", "--timeout", "0.5")
    assert done.status == 1 and "did not end in 0.5 s" in done.err
    assert has_ended(int(Path("child").read_text()))


def test_the_time_limit_leaves_the_best_so_far(run, large):
    done = reduce(run, HAS_PRODUCT, "--time-limit", "1e-9")
    assert (done.status, Path("small.spv").read_bytes()) == (0, large)
    assert "until the time limit" in done.err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_loses_nothing_and_a_terminal_shows_progress(large, number):
    wait_once_smaller = "test -e small.spv && ! cmp -s small.spv large.spv && { echo $$; exec sleep 600; } > child"
    os.mkfifo("child")
    ours, theirs = pty.openpty()
    command = ["reduce", "large.spv", "-o", "small.spv", "--test", f"{wait_once_smaller}; {HAS_PRODUCT}"]
    with subprocess.Popen(
        [sys.executable, "-m", "wavec", *command],
        stderr=theirs,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        with open("child") as pipe:
            child = int(pipe.readline())
        best = Path("small.spv").read_bytes()
        process.send_signal(number)
    os.close(theirs)
    with open(ours, "rb") as terminal:
        shown = b"".join(terminal.readline() for _ in range(4)).decode()
    assert (process.returncode, Path("small.spv").read_bytes()) == (130, best) and len(best) < len(large)
    assert "instructions after 0 tries" in shown and "until interrupted" in shown and has_ended(child)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (
            ["--test", "echo no luck; false {}"],
            1,
            "on the input, but it exited with status 1, after printing:\nno luck",
        ),
        (["--test", "true {}", "--env", "vulkan1.0"], 1, "large.spv: error: "),
        (["--test", "true"], 2, "needs {}"),
        (["--test", "true {}", "-o", "./large.spv"], 2, "-o names the input"),
        (["--test", "true {}", "-o", "missing/small.spv"], 2, "cannot write"),
        (["--test", "true {}", "--passes", "fold"], 2, "takes the place of -O and --passes"),
        (["--test", "true {}", "--timeout", "nan"], 2, "--timeout must be above 0"),
        (["--test", "true {}", "--mismatch"], 2, "not allowed with"),
        (["--mismatch", "--optimizer", "cat {in}"], 2, "needs {in} and {out}"),
        (["--slow", "adse"], 2, "unknown pass 'adse'"),
        (["--slow", "O"], 2, "the name of one pass"),
        (["--slow", "adce", "--passes", "fold"], 2, "adce is not among the passes"),
        ([], 2, "one of the arguments --mismatch --slow --test is required"),
    ],
)
def test_a_wrong_request_is_refused_and_writes_nothing(run, large, arguments, status, message):
    done = run("reduce", "large.spv", "-o", "small.spv", *arguments)
    assert (done.status, message in done.err) == (status, True), done.err
    assert not Path("small.spv").exists() and Path("large.spv").read_bytes() == large
