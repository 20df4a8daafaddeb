"""Which working trees count as their commit."""

from pathlib import Path

import pytest

from tests.gate.helpers import chain, commit, git
from tests.service.helpers import write_files
from wavemill.client.batch import Batch
from wavemill.client.repository.edits import current_edits
from wavemill.client.repository.lineage import read_lineage
from wavemill.inputs.environments import Environments
from wavemill.inputs.selection import SourceOptions
from wavemill.inputs.targets import Targets
from wavemill.model.compile_options import CompileOptions

SOURCE = b'#version 450\n#include "common.h"\nvoid main() {}\n'
COMMITTED = {
    "shaders/a.comp": SOURCE,
    "shaders/b c.comp": SOURCE,
    "shaders/notes.txt": b"notes",
    "shared/common.h": b"",
    "modules/a.spv": chain(1),
    "other/z.comp": SOURCE,
    "wavemill.toml": b"",
    ".gitignore": b"build/",
}


@pytest.fixture(autouse=True)
def repository(workplace):
    write_files(workplace, COMMITTED)
    git("init", "--initial-branch", "main")
    commit()


def edits_of(path, *, named=None, toolchain=None):
    batch = Batch(
        paths=[path],
        project="p",
        lineage=read_lineage(named, None, None, None),
        options=CompileOptions(toolchain=toolchain),
        environments=Environments(None, (), ()),
        targets=Targets(()),
        sources=SourceOptions(include_folders=[str(Path(git("rev-parse", "--show-toplevel"), "shared"))]),
    )
    return batch.find_edits(batch.find())


@pytest.mark.parametrize(
    ("given", "written", "is_edit"),
    [
        ("shaders", "shaders/b c.comp", True),
        ("shaders", "shaders/new.comp", True),
        ("shaders", "shared/common.h", True),
        ("shaders", "wavemill.toml", True),
        ("shaders", "shaders/notes.txt", False),
        ("shaders", "shaders/gate.xml", False),
        ("shaders", "other/z.comp", False),
        ("shaders/a.comp", "shaders/b c.comp", False),
        ("modules", "modules/a.spv", True),
        ("modules", "modules/new.spv", True),
        ("untracked", "untracked/a.spv", False),
        ("build", "build/generated.comp", False),
    ],
)
def test_only_what_goes_into_the_run_counts(workplace, given, written, is_edit):
    write_files(workplace, {written: b"\n" if written.endswith(".toml") else SOURCE + b"\n"})
    edits = edits_of(given)
    assert (edits and edits.example) == (written if is_edit else None)


def test_a_deleted_or_staged_shader_is_an_edit_from_any_folder(monkeypatch):
    git("mv", "shaders/a.comp", "other/a.comp")
    monkeypatch.chdir("shaders")
    assert edits_of(".").example == "a.comp"


def test_what_was_built_may_hold_any_edit(workplace):
    write_files(workplace, {"build/a.spv": chain(1)})
    assert edits_of("build") is edits_of("shaders", toolchain="a.whl") is None
    Path("shaders/notes.txt").write_text("edited")
    assert edits_of("build").example == edits_of("shaders", toolchain="a.whl").example == "shaders/notes.txt"


def test_naming_the_commit_hides_nothing_but_a_label_is_the_users_own():
    Path("shared/common.h").write_text("\n")
    assert edits_of("shaders", named=git("rev-parse", "HEAD")) and edits_of("shaders", named="HEAD")
    assert edits_of("shaders", named="trial-3") is None


def test_the_name_changes_with_the_edits_and_not_with_outputs(workplace):
    assert current_edits() is None
    Path("shared/common.h").write_text("\n")
    first = edits_of("shaders").name
    write_files(workplace, {"out/a.comp.spv": chain(1)})
    assert current_edits() == first
    Path("shared/common.h").write_text("\n\n")
    assert current_edits() not in (first, None)
