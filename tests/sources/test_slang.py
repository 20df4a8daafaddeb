"""Slang: entry points, imports, flags, and its child."""

import os
import signal

import pytest

import wavec
from tests.sources.front_ends import errors, interface, slang, source
from tests.sources.helpers import failures
from wavemill.inputs.discovery import find_inputs
from wavemill.inputs.sources.includes import spellings_in
from wavemill.model.errors import RequestError

STAGES = """
struct Varying { float4 position : SV_Position; float2 uv; };
[shader("vertex")] Varying place(float2 at) { return { float4(at, 0, 1), at }; }
[shader("fragment")] float4 shade(Varying input) { return input.uv.xyxy; }
#if 0
[shader("fragment")] float4 dead() { return 0; }
#endif
"""


def kernel(value, before=""):
    return (
        f'{before}\nRWBuffer<int> data;\n[shader("compute")] [numthreads(64, 1, 1)] void run() {{ data[0] = {value}; }}'
    )


@pytest.fixture(autouse=True)
def _installed():
    slang()


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("a.slang", {}, [("vertex", "place"), ("fragment", "shade")]),
        ("a.slang", {"entry_point": "shade"}, [("fragment", "main")]),
        ("a.slang", {"stage": "vert"}, [("vertex", "main")]),
        ("a.frag.slang", {}, [("fragment", "main")]),
        ("a.frag.slang", {"entry_point": "place", "flags": "-fvk-use-entrypoint-name"}, [("vertex", "place")]),
    ],
)
def test_entry_points(name, options, expected):
    assert list(interface(slang(), source({name: STAGES}, **options))) == expected


def test_a_stage_that_contradicts_the_mark_is_an_error():
    error = errors(slang(), source({"a.slang": STAGES}, stage="comp", entry_point="shade"))[0]
    assert error.startswith("a.slang:4: entry point 'shade' being compiled for the 'compute' stage")


def test_the_files_that_an_import_may_mean():
    text = 'import a.b_c;\n__exported import "d/e.slang" ;\n__include f;\nimplementing "g";\nint important; f(import);'
    assert spellings_in(text) == ['"a/b_c.slang"', '"a/b-c.slang"', '"d/e.slang"', '"f.slang"', '"g.slang"']


def test_imports_are_inputs_and_no_jobs(tmp_path):
    files = {"a.slang": kernel("f()", "import Lib.maths;"), "lib/maths.slang": "import more;", "lib/more.slang": ""}
    for name, text in {**files, "unused.slang": "int g();", "a.spv": "old"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    inputs = find_inputs([str(tmp_path)])
    (only,) = inputs.sources
    assert sorted(only.options.includes.values()) == [f"{tmp_path}/lib/maths.slang", f"{tmp_path}/lib/more.slang"]
    assert not inputs.files


def test_a_project_on_a_worker(service):
    files = {
        "wavemill.toml": "[sources]\ninclude = ['shared']\ndefines = { 'TWICE(x)' = '2 * x' }",
        "a.slang": kernel("scaled()", "import my_maths;"),
        "shared/my-maths.slang": "module my_maths;\n__include part;",
        "shared/part.slang": "implementing my_maths;\npublic int scaled() { return TWICE(21); }",
        "both.slang": STAGES,
        "waves.slang": kernel("WaveActiveSum(data[1])"),
        "warned.slang": kernel("1.5"),
        "barrier.slang": kernel("1; if (data[WaveGetLaneIndex()] > 0)\nGroupMemoryBarrierWithGroupSync()"),
        "bad.slang": kernel("1", "import broken;"),
        "broken.slang": "\nint f() { return nothing; }",
    }
    jobs = service.run(files)
    assert failures(jobs) == {"bad.slang": "broken.slang:2: undefined identifier 'nothing'."}
    assert "OpConstant %int 42" in wavec.disassemble(service.output(jobs["a.slang"]))
    assert [entry["name"] for entry in jobs["both.slang"]["entry_points"]] == ["place", "shade"]
    assert (jobs["a.slang"]["env"], jobs["waves.slang"]["env"]) == ("vulkan1.0", "vulkan1.1")
    assert [(each["source_file"], each["source_line"]) for each in jobs["warned.slang"]["source"]["warnings"]] == [
        ("warned.slang", 3)
    ]
    findings = service.get("/findings")["items"]
    assert [(each["code"], each["source_line"]) for each in findings] == [("divergent-barrier", 4)]
    assert b"barrier.slang" not in service.output(jobs["barrier.slang"])

    child = service.supervisor._kept_front_ends["slang"]._children["compile"]
    assert not child.has_ended()
    os.kill(child.pid, signal.SIGSEGV)
    jobs = service.run({**files, "shared/part.slang": files["shared/part.slang"].replace("21", "22")})
    assert [name for name, job in jobs.items() if not job["source"]["cached"]] == ["a.slang"]
    assert "OpConstant %int 44" in wavec.disassemble(service.output(jobs["a.slang"]))


def test_debug_information_has_the_names_and_text_of_the_files():
    files = {"d/a.slang": kernel("f()", "import b;"), "d/b.slang": "int f() { return 1; } // remark"}
    text = wavec.disassemble(slang().compile(source(files, debug_info=True)).spirv)
    assert all(part in text for part in ('"d/a.slang"', '"d/b.slang"', "// remark", "DebugFunction"))


def test_the_glsl_module_is_there_on_demand():
    assert interface(slang(), source({"a.slang": kernel("ivec2(1).x", "import glsl;")}))


@pytest.mark.parametrize("line", ['#include "{}"', 'import "{}";', '#include "../../../../../../../../..{}"'])
def test_no_file_of_the_machine_is_read(tmp_path, line):
    (tmp_path / "secret.slang").write_text("public static const int secret = 1;")
    (error,) = errors(slang(), source({"a.slang": kernel("secret", line.format(tmp_path / "secret.slang"))}))[:1]
    assert error.startswith("a.slang:1: cannot read ")


@pytest.mark.parametrize(
    "flags",
    [
        *("-o out.spv", "-I /", "other.slang", "-r a.slang-module", "-reflection-json out", "-dump-intermediates"),
        *("-spirv-opt-path /tmp", "-Xglslang x", "-pass-through gcc", "-profile -o", "-profile", "-profile nothing"),
    ],
)
def test_flags_that_are_refused(flags):
    with pytest.raises(RequestError, match=r"^front_end_flags: "):
        slang().compile(source({"a.slang": kernel(1)}, flags))
