"""Which files become jobs, and with what options. Nothing is compiled here."""

import os
import re
from contextlib import closing

import pytest

from support.caps import capped_with_imports
from support.containers import tar_of, zip_of
from tests.service.helpers import EXAMPLES, write_files
from tests.sources.helpers import as_bytes, compute
from wavemill.inputs.discovery import find_inputs
from wavemill.inputs.environments import Environments
from wavemill.inputs.selection import SourceOptions
from wavemill.model.errors import RequestError, TooLargeError
from wavemill.model.naming import output_names

SPIRV = EXAMPLES[0].read_bytes()


@pytest.fixture
def find(workplace):
    def find(files, *paths, **options):
        write_files(workplace, as_bytes(files))
        with closing(find_inputs(paths or ["."], None, SourceOptions(**options))) as inputs:
            return (
                {file.name: file.problem for file in inputs.files},
                {source.options.name: source.options for source in inputs.sources},
                {files.example: files.reason for files in inputs.skipped},
                inputs,
            )

    return find


def test_what_is_a_job_and_what_is_not(find):
    modules, sources, skipped, _ = find(
        {
            "a.FRAG": compute("", '#include "part.frag"\n#include "table.txt"'),
            "b.vs.hlsl": "",
            "c.glsl": compute("", "#pragma shader_stage(vertex)"),
            **dict.fromkeys(["part.frag", "table.txt", "common.glsl", "x.h", "y.hlsli", "z.hlsl"], "int f();"),
            "binary.vert": SPIRV,
            "stageless.glsl": compute(),
            "ogre.mesh": b"\0\x10",
            "lfs.comp": "version https://git-lfs.github.com/spec/v1\n",
            "README": "",
            ".git/a.frag": "",
        }
    )
    assert list(sources) == ["a.FRAG", "b.vs.hlsl", "c.glsl"]
    assert list(sources["a.FRAG"].includes) == ["part.frag", "table.txt"]
    assert "Git LFS" in modules.pop("lfs.comp") and modules == {"binary.vert": None}
    assert skipped.keys() == {"stageless.glsl", "ogre.mesh", "README"}
    assert "no stage" in find({}, "stageless.glsl")[0]["stageless.glsl"]
    assert find({}, stage="comp")[1].keys() == {*sources, "stageless.glsl"}
    assert output_names(["a.frag.spv"], ["a.frag", "b.frag.GLSL", "c.hlsl@A=1"]) == {
        "a.frag.spv": "a.frag.spv.spv",
        "a.frag": "a.frag.spv",
        "b.frag.GLSL": "b.frag.spv",
        "c.hlsl@A=1": "c.hlsl@A=1.spv",
    }


@pytest.mark.parametrize(
    ("source", "module"),
    [
        ("a.frag", "a.frag.spv"),
        ("a.frag", "a.frag.spvasm"),
        (".a.frag", ".a.frag.spv"),
        ("A.Frag", "a.frag.SPV"),
        ("a.frag", "a.frag@FOG=true.spv"),
        ("a.frag.glsl", "a.frag.spv"),
        ("a.frag.glsl", "a.frag.glsl.spv"),
        ("a@2.ps.hlsl", "a@2.ps.spv"),
    ],
)
def test_a_source_is_the_job_and_the_module_beside_it_is_not(find, source, module):
    modules, sources, skipped, _ = find({source: "wrong", module: SPIRV, f"other/{module}": SPIRV})
    assert (list(modules), list(sources), list(skipped)) == ([f"other/{module}"], [source], [module])
    assert [list(found) for found in find({}, module, source)[:3]] == [[], [source], [module]]
    assert list(find({}, module)[0]) == [module]


@pytest.mark.parametrize(
    ("source", "text"),
    [("a.glsl", compute()), ("a.comp", "version https://git-lfs.github.com/spec/v1\n"), ("a.comp", b"v\0o\0")],
    ids=["no stage", "LFS", "not text"],
)
def test_no_module_stands_in_for_a_source_that_cannot_be_compiled(find, source, text):
    modules, sources, _, _ = find({source: text, f"{source}.spv": SPIRV})
    assert [*modules, *sources] == [source]


def test_tables_and_the_module_beside_a_source(find):
    files = {"a.comp": compute(), "a.comp.spv": SPIRV, "b.glsl": "int f();", "b.spv": SPIRV}
    modules, sources, _, _ = find({**files, "wavemill.toml": "shader = [{ path = 'a.*', constants = { A = [1] } }]"})
    assert (list(modules), list(sources)) == (["b.spv"], ["a.comp"])
    modules, sources, _, _ = find({"wavemill.toml": "shader = [{ path = '*.comp', skip = true }]"})
    assert (list(modules), sources) == (["a.comp.spv", "b.spv"], {})


@capped_with_imports()
def test_includes_come_only_from_the_submission(find, workplace):
    text = '#include "../outside/a.h"\n#include "link.h"\n#include <b.h>\n#include "Sub/CAFE\u0301.h"'
    files = {"in/a.comp": compute("", text), "in/sub/café.h": "", "outside/a.h": "", "outside/b.h": ""}
    write_files(workplace, as_bytes(files))
    os.symlink("../outside/a.h", "in/link.h")
    assert list(find({}, "in")[1]["a.comp"].includes.values()) == [str(workplace / "in/sub/café.h")]
    source = find({}, "in", include_folders=["outside"])[1]["a.comp"]
    assert list(source.includes)[:3] == ["../outside/a.h", "link.h", "../outside/b.h"]
    assert source.include_folders == ["../outside"]


def test_tables_apply_in_order_and_under_the_command_line(find):
    config = """
        sources = { defines = { A = 1, B = 1, C = 1 }, env = "vulkan1.1" }
        shader = [
            { path = "**/*.fx", defines = { B = 2, C = 2 }, matrix = { M = [1, 2] } },
            { path = "Two.fx", entry_point = "VS", stage = "vertex" },
            { path = "Two.fx", entry_point = "PS", stage = "ps", env = "vulkan1.2" },
            { path = ["old/*", "old.zip", "gone.frag"], skip = true },
        ]
    """
    files = {"wavemill.toml": config, "two.fx": "", "old/a.spv": SPIRV, "old.zip": ""}
    modules, sources, skipped, inputs = find(files, defines={"C": "3"})
    assert (modules, list(sources), len(skipped)) == ({}, ["two.fx@VS", "two.fx@PS"], 1)
    assert [(each.language, each.stage or each.default_stage, each.entry_point) for each in sources.values()] == [
        ("hlsl", "vertex", "VS"),
        ("hlsl", "ps", "PS"),
    ]
    assert (sources["two.fx@PS"].defines, sources["two.fx@PS"].matrix) == ({"A": 1, "B": 2, "C": "3"}, {"M": [1, 2]})
    assert inputs.warnings == ["wavemill.toml: the path 'gone.frag' matches no file"]
    for env, expected in ((None, ["vulkan1.1", "vulkan1.2"]), ("vulkan", [None, "vulkan1.2"])):
        environments = Environments(env, (), ())
        assert [environments.for_file("", each.file.env, each.default_env) for each in inputs.sources] == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[[shaders]]\npath = 'a'", "shaders: there is no such key; did you mean shader?"),
        ("[[shader]]\npth = 'a'", "shader.0.pth: there is no such key; did you mean path?"),
        ("[sources]\nincludes = []", "did you mean include?"),
        ("[sources]\nmatrix = {}", "it belongs under shader"),
        ("[time]\nmax_round = 5", "did you mean max_rounds?"),
        ("[thresholds]\nvgpr = false", "did you mean vgprs?"),
        ("[thresholds]\nvgprs = { persent = 1 }", "did you mean percent?"),
        ("[[accept]]\nreson = ''", "did you mean reason?"),
        ("[shader]\npath = 'a'", "so write [[shader]]"),
        ("[[shader]]\npath = 'a.comp'\nmatrix = { A = 1 }", "shader.0.matrix.A: it must be a list"),
        ("[sources.defines]\nA = 2020-01-01", "sources.defines.A: it must be a number"),
        ("[[shader]]\npath = 'a.comp'\nstage = 'pixel'", "unknown stage 'pixel'"),
        ("[[shader]]\npath = 'a.comp'\nexclude = [{ A = 1 }]", "a.comp: an exclusion names 'A'"),
    ],
)
@capped_with_imports()
def test_a_fault_in_the_configuration_names_the_file_and_the_key(find, text, words):
    with pytest.raises(RequestError, match=rf"wavemill\.toml: .*{re.escape(words)}"):
        find({"wavemill.toml": text, "a.comp": compute()})


def test_archives_are_named_like_folders_and_leave_nothing_behind(find):
    inner = as_bytes({"top/wavemill.toml": "sources.defines.A = 1", "top/a.comp": compute(), "b.spv": SPIRV})
    files = {"in/one.zip": zip_of(inner.items()), "in/bad.zip": b"PK\3\4", "two.tar": tar_of([("b.spv", SPIRV)])}
    modules, sources, _, inputs = find(files, "in")
    assert list(modules) == ["bad.zip", "one.zip/b.spv"] and "not a zip" in modules["bad.zip"]
    assert sources["one.zip/top/a.comp"].defines == {"A": 1}
    assert not os.path.exists(inputs.files[1].archive.folder)
    assert list(find({}, "in/one.zip")[0]) == ["b.spv"]
    assert list(find({}, "in/one.zip", "two.tar")[0]) == ["in/one.zip/b.spv", "two.tar/b.spv"]


def test_tables_cannot_ask_for_any_amount_of_memory(find, monkeypatch):
    monkeypatch.setattr("wavemill.inputs.selection._MAX_SETTINGS", 5)
    with pytest.raises(TooLargeError, match="includes, defines and values"):
        find({"wavemill.toml": "sources.defines = { A = 1, B = 2 }", "a.comp": compute(), "b.comp": compute()})
