"""`wavec opt` with folders and several inputs."""

import os
import shutil
from pathlib import Path

import pytest

import wavec


def tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def copy(source, *names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, name)


def test_a_tree_is_mirrored_and_bad_files_are_counted(run, sample):
    copy("a.spv", "in/a.spv", "in/sub dir/é.SPV", "in/notes.txt", "in/z/z.spv")
    copy("a.spvasm", "in/a.spvasm", "in/sub dir/b.SPVASM")
    for name, data in {"e1.spv": b"", "e2.spvasm": b"", "cut.spv": sample.spirv[:-2], "typo.spvasm": b"OpNope"}.items():
        Path("in", name).write_bytes(data)
    os.symlink("..", "in/z/loop")
    for _ in range(2):  # The second run must not take the output for input.
        result = run("opt", "in", "-o", "in/out", "--strip-debug")
        names = ["a.spv", "a.spvasm.spv", "sub dir/é.SPV", "sub dir/b.spv", "z/z.spv"]
        assert tree("in/out") == dict.fromkeys(names, wavec.optimize(sample.spirv, passes=["strip-debug", "O"]))
        errors, _, summary = result.err.partition("wavec: 5 written, 4 skipped:\n")
        assert result.status == 1 and len(errors.splitlines()) == 4 and "in/typo.spvasm:1:1: error" in errors
        assert [line.split(maxsplit=1) for line in summary.splitlines()] == [
            ["2", "the file is empty"],
            ["1", "the module is invalid [binary.truncated]"],
            ["1", "the assembly has a syntax error"],
        ]


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("x/a.spv -O y/b.spv -o out", ["a.spv", "b.spv"]),
        ("x/a.spv y/a.spv -o out", ["x/a.spv", "y/a.spv"]),
        ("x y -o out", ["x/a.spv", "y/a.spv", "y/b.spv"]),
        ("x x/a.spv -o out", ["a.spv"]),
        ("a.spv -o out/", ["a.spv"]),
        ("a.spv -o out -- -b.spv", ["-b.spv", "a.spv"]),
    ],
)
def test_names_in_the_output_folder(run, arguments, names):
    copy("a.spv", "x/a.spv", "y/a.spv", "y/b.spv", "-b.spv")
    result = run("opt", *arguments.split())
    assert (result.status, result.err, sorted(tree("out"))) == (0, "", names)


def test_files_that_cannot_be_read_or_written_do_not_stop_the_rest(run):
    copy("a.spv", "in/blocked/a.spv", "in/z.spv", "out/blocked")
    os.mkfifo("in/pipe.spv")
    result = run("opt", "missing.spv", "in", "-o", "out")
    assert result.status == 2 and "1 written, 3 skipped" in result.err
    assert sorted(tree("out")) == ["blocked", "z.spv"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.spv a.spvasm -o -", "must name a folder"),
        ("a.spv a.spvasm -o new.spv", "must name a folder"),
        ("a.spv - -o out", "standard input"),
        ("empty -o out", "no .spv"),
        (". -o out --passes nope", "nope"),
    ],
)
def test_a_wrong_command_writes_nothing(run, arguments, cause):
    os.mkdir("empty")
    result = run("opt", *arguments.split())
    assert result.status == 2 and cause in result.err
    assert sorted(os.listdir()) == ["a.spv", "a.spvasm", "empty"]
