"""Finding, naming, reading and writing the files of a run."""

import os

import pytest

from tests.service.helpers import read_files, write_files
from wavemill.client.outputs import OutputFolder
from wavemill.client.ownership import LocalInputs
from wavemill.inputs.discovery import find_inputs
from wavemill.inputs.environments import Environments
from wavemill.model.errors import RequestError, TooLargeError
from wavemill.model.jobs import Output
from wavemill.model.naming import output_names


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def touch(tmp_path, *names):
    write_files(tmp_path, dict.fromkeys(names, b"x"))


def names(*paths, output=None):
    return sorted(file.name for file in find_inputs(paths, output).files)


def test_folders_give_relative_names_and_files_give_base_names(tmp_path):
    touch(tmp_path, "in/a.SPV", "in/deep/b.SpvAsm", "in/c.frag", "in/folder.spv/d.spv", "other/e.bin")
    assert names("in/", "other/e.bin") == ["a.SPV", "deep/b.SpvAsm", "e.bin", "folder.spv/d.spv"]


def test_a_file_given_twice_counts_once(tmp_path):
    touch(tmp_path, "in/deep/a.spv")
    assert names("in", "./in/deep/a.spv", "in/deep/..") == ["deep/a.spv"]


def test_clashing_names_keep_their_folders(tmp_path):
    touch(tmp_path, "in/vert/main.spv", "in/frag/main.spv", "in/frag/other.spv")
    assert names("in/vert/main.spv", "in/frag") == ["frag/main.spv", "frag/other.spv", "vert/main.spv"]
    assert "would both be named main.spv" in find_inputs(["in/vert", "in/frag"]).notes[0]


def test_a_clash_that_folders_cannot_settle_is_refused(tmp_path):
    touch(tmp_path, os.fsdecode(b"in/\xe9.spv"), r"in/\xe9.spv")
    with pytest.raises(RequestError, match="rename one"):
        names("in")


def test_links_are_followed_but_not_in_circles(tmp_path):
    touch(tmp_path, "in/a.spv", "elsewhere/b.spv")
    os.symlink("../elsewhere", "in/linked")
    os.symlink("../in", "elsewhere/back")
    os.symlink(".", "in/self")
    os.symlink("knot.spv", "in/knot.spv")
    assert names("in") == ["a.spv", "knot.spv", "linked/b.spv"]


def test_earlier_output_is_not_input(tmp_path):
    touch(tmp_path, "a.spv", "out/a.spv")
    assert names(".", output="out") == ["a.spv"]


def test_missing_paths_and_empty_folders(tmp_path):
    touch(tmp_path, "in/a.spv", "empty/readme.txt")
    with pytest.raises(RequestError, match="cannot read gone: No such file"):
        names("in", "gone")
    with pytest.raises(RequestError, match=r"no \.spv or \.spvasm file in empty"):
        names("empty")
    assert find_inputs(["in", "empty"]).notes == [
        "there is no .spv or .spvasm file in empty, and no GLSL, HLSL or Slang shader"
    ]


def test_too_many_modules(tmp_path, monkeypatch):
    touch(tmp_path, "a.spv", "b.spv")
    monkeypatch.setattr("wavemill.inputs.discovery.HIGHEST_MODULES_PER_RUN", 1)
    with pytest.raises(TooLargeError, match="limit of 1"):
        names(".")


def test_every_output_has_its_own_name():
    assert output_names(["a.SPV", "b.SPVASM", "c.spvasm", "c.spv", "d.spvasm", "d.spv", "d.spvasm.spv"]) == {
        "a.SPV": "a.SPV",
        "b.SPVASM": "b.spv",
        "c.spv": "c.spv",
        "c.spvasm": "c.spvasm.spv",
        "d.spv": "d.spv",
        "d.spvasm": "d.spvasm.spv.spv",
        "d.spvasm.spv": "d.spvasm.spv",
    }


def test_no_name_leads_out_of_the_output_folder(tmp_path):
    bad = ["../escape.spv", str(tmp_path / "absolute.spv"), "a/../../escape.spv", "nul\0.spv", ""]
    written = OutputFolder("out").write(Output(name=name, data=b"new") for name in [*bad, "fine.spv"])
    assert (written.count, len(written.problems)) == (1, len(bad))
    assert read_files(tmp_path) == {"out/fine.spv": b"new"}


def test_outputs_replace_files_whole_and_leave_nothing_behind(tmp_path):
    touch(tmp_path, "out/a.spv", "out/blocked.spv/file", "kept.spv")
    os.symlink("../kept.spv", "out/link.spv")
    longest = "n" * 251 + ".spv"
    with open("out/a.spv", "rb") as reader:
        outputs = (Output(name=name, data=b"new") for name in ("blocked.spv", "a.spv", "link.spv", longest))
        written = OutputFolder("out").write(outputs)
        assert reader.read() == b"x"
    assert written.problems == ["cannot write out/blocked.spv: Is a directory"]
    assert read_files(tmp_path / "out") == {
        "a.spv": b"new",
        "link.spv": b"new",
        longest: b"new",
        "blocked.spv/file": b"x",
    }
    assert (tmp_path / "kept.spv").read_bytes() == b"x"


def test_outputs_never_replace_inputs(tmp_path):
    touch(tmp_path, "in/a.spv", "text/a.spvasm")
    os.symlink("in", "alias")
    for folder in ("in", "alias"):
        with pytest.raises(RequestError, match="would replace the input"):
            OutputFolder(folder, LocalInputs(find_inputs(["in"]), "default", []))
    OutputFolder("text", LocalInputs(find_inputs(["text"]), "default", []))
    touch(tmp_path, "source/a.comp", "built/a.comp.spv")
    with pytest.raises(RequestError, match="would replace the input"):
        OutputFolder("built", LocalInputs(find_inputs(["source/a.comp", "built"]), "default", []))
    with pytest.raises(RequestError, match="not a folder"):
        OutputFolder("in/a.spv")


def test_the_whole_name_wins_and_then_the_last_pattern():
    rules = ["rays/a=[1].spv=spv1.1", "*=spv1.2", "rays/*=spv1.3", "unused/*=spv1.4"]
    environments = Environments(None, rules, ["--scalar-block-layout"])
    assert environments.run_env.endswith(" --scalar-block-layout")
    assert [environments.override_for(name) for name in ("rays/a=[1].spv", "rays/deep/b.spv", "c.spv")] == [
        f"spv1.{minor} --scalar-block-layout" for minor in (1, 3, 2)
    ]
    assert environments.unused_patterns() == ["unused/*"]
    assert Environments(None, [], []).run_env is None
