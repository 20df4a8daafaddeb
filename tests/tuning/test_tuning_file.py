"""How runs find the file of choices, and what tuning again keeps of it."""

from contextlib import closing

import pytest

from support.containers import zip_of
from tests.service.helpers import ADDITION, write_files
from wavemill.client.tuning.saving import TuningFiles
from wavemill.inputs.discovery import find_inputs
from wavemill.inputs.selection import SourceOptions
from wavemill.inputs.tuning_file import Choice, read_choices, tuning_text
from wavemill.model.compile_options import with_tuned_passes
from wavemill.model.errors import RequestError
from wavemill.model.tuning import TunedShader

NAME = "wavemill-tuning.toml"
CHOICES = [
    Choice("a/x.spvasm", "", "O,licm"),
    Choice("a/x.spvasm", "gfx9", ""),
    Choice("a/y@1.spvasm@N=2", "", "O,interleave"),
    Choice("b/x.spvasm", "", "Os"),
    Choice('b/gone "é"\x7f.spv', "", "Os"),
]


@pytest.fixture
def root(tmp_path):
    files = dict.fromkeys(["a/x.spvasm", "a/y@1.spvasm", "b/x.spvasm"], ADDITION)
    return write_files(tmp_path, {**files, ".git": b"", NAME: tuning_text(CHOICES).encode()})


def chosen(*paths, **options):
    with closing(find_inputs([*map(str, paths)], options=SourceOptions(**options))) as inputs:
        assert not any(NAME in files.example for files in inputs.skipped)
        return {(job.name, job.target): ",".join(job.passes) for job in inputs.tuned.for_request()}


def test_a_choice_follows_its_shader_however_that_is_named(root):
    of_a = {("x.spvasm", None): "O,licm", ("x.spvasm", "gfx9"): "", ("y@1.spvasm@N=2", None): "O,interleave"}
    assert chosen(root / "a") == of_a
    assert chosen(root) == {(f"a/{name}", target): passes for (name, target), passes in of_a.items()} | {
        ("b/x.spvasm", None): "Os"
    }
    assert chosen(root / "b/x.spvasm") == {("x.spvasm", None): "Os"}
    assert chosen(root, is_tuned=False) == {}
    write_files(root, {"other/file": tuning_text([Choice("../b/x.spvasm", "", "O,flatten")]).encode()})
    assert chosen(root, tuning=str(root / "other/file")) == {("b/x.spvasm", None): "O,flatten"}


def test_an_archive_may_bring_its_own(root):
    write_files(root, {"all.zip": zip_of([("b/x.spvasm", ADDITION), (NAME, (root / NAME).read_bytes())])})
    assert chosen(root / "all.zip") == {("b/x.spvasm", None): "Os"}


def test_it_reads_back_as_an_editor_may_save_it(root):
    (root / NAME).write_bytes(tuning_text(CHOICES).replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_choices(str(root / NAME)) == sorted(CHOICES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<<<<<<< HEAD", "line 1"),
        ("shader = []", "only the list `shaders`"),
        ('shaders = [{ path = "a" }]', "needs `path` and `passes`"),
        ('shaders = [{ path = "a", passes = ["O"] }]', "needs `path` and `passes`"),
        ('shaders = [{ path = "a", passes = "O,lcim" }]', "unknown pass 'lcim'"),
    ],
)
def test_a_fault_names_the_file(root, text, cause):
    (root / NAME).write_text(text)
    with pytest.raises(RequestError, match=f"{NAME}: .*{cause}"):
        chosen(root)


def test_tuning_again_replaces_only_what_it_covered(root):
    def saved(path, shaders, failed=()):
        with closing(find_inputs([str(path)])) as inputs:
            assert TuningFiles(inputs, None, "out").save(shaders, failed) == [str(root / NAME)]
        return [choice[:3] for choice in read_choices(str(root / NAME))]

    def shader(name, passes):
        return TunedShader(name=name, target=None, input_digest="ab" * 32, passes=passes)

    others = [choice[:3] for choice in CHOICES[:3]]
    assert saved(root / "b", [shader("x.spvasm", [])]) == [*others, ("b/x.spvasm", "", "")]
    now = [shader("a/x.spvasm", ["O"]), shader("a/y@1.spvasm@N=2", None), shader("b/x.spvasm", None)]
    assert saved(root, now, {("a/y@1.spvasm@N=2", None)}) == others[1:]


def test_a_choice_takes_the_place_of_the_pipeline_only():
    assert with_tuned_passes(None, []) == []
    assert with_tuned_passes(["legalize-hlsl", "o", "strip-debug"], ["O", "licm"])[1:] == ["O", "licm", "strip-debug"]
    assert with_tuned_passes(["ssa"], ["O", "licm"]) == ["ssa"]
