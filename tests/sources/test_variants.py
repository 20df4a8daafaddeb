"""Named variants, and tables that would drop one."""

import json

import pytest

import wavec
from tests.service.helpers import read_files, wavemill, write_files
from tests.sources.helpers import as_bytes, compute, failures

SHADER = compute("value = OP(value) + N;", "layout(constant_id = 1) const int N = 1;")
SQUARE = {"name": "square", "defines": {"OP(x)": "x * x"}}


def table(text="", path="a.comp"):
    return f"[[shader]]\npath = {json.dumps(path)}\n{text}\n"


def project(variants, text=""):
    listed = b"\xef\xbb\xbf" + json.dumps(variants).encode()
    return {"a.comp": SHADER, "v/a.json": listed, "wavemill.toml": table(f'variants_file = "v\\\\a.json"\n{text}')}


def test_each_variant_has_its_own_settings(service):
    inline = 'variants = [{ name = "raw", defines = { "OP(x)" = "x" }, passes = [], env = "vulkan1.1" }]'
    variants = [
        {**SQUARE, "output": "./ops/square.spv"},
        {"name": "fixed", "defines": {"OP(x)": "-x"}, "constants": {"N": 77}, "passes": "ssa, adce"},
        {"name": "vertex", "defines": {"OP(x)": "0"}, "stage": "vertex"},
    ]
    jobs = service.run(project(variants, inline))
    assert not failures(jobs) and not service.get("/summary")["skipped"]
    assert {name: job["output_name"] for name, job in jobs.items()} == {
        "a.comp@square": "ops/square.spv",
        **{f"a.comp@{name}": f"a.comp@{name}.spv" for name in ("raw", "fixed", "vertex")},
    }
    square, fixed = (wavec.disassemble(service.output(jobs[f"a.comp@{name}"])) for name in ("square", "fixed"))
    assert "OpIMul" in square and "OpSpecConstant" in square
    assert "OpSNegate" in fixed and " 77" in fixed and "OpSpecConstant" not in fixed
    ran = {name: {phase["name"] for phase in job["phases"]} & {"ssa", "fold"} for name, job in jobs.items()}
    assert [ran[f"a.comp@{name}"] for name in ("square", "fixed", "raw")] == [{"ssa", "fold"}, {"ssa"}, set()]
    assert (jobs["a.comp@raw"]["env"], jobs["a.comp@raw"]["passes"]) == ("vulkan1.1", [])
    assert jobs["a.comp@vertex"]["entry_points"][0]["stage"] == "vertex"


def test_a_matrix_multiplies_the_variants_that_leave_it_open(service):
    variants = [{**SQUARE, "output": "s.spv"}, {"name": "one", "defines": {"OP(x)": "x", "Q": 5}}]
    jobs = service.run(project(variants, "matrix = { Q = [0, 1, 2] }\nexclude = [{ Q = 2 }]"))
    assert {name: job["output_name"] for name, job in jobs.items()} == {
        "a.comp@one": "a.comp@one.spv",
        "a.comp@square@Q=0": "s@Q=0.spv",
        "a.comp@square@Q=1": "s@Q=1.spv",
    }


@pytest.mark.parametrize(
    ("variants", "message"),
    [
        ([SQUARE, {"name": "SQUARE"}], "a.comp has 2 variants named 'square'"),
        ([{"name": "a", "output": "x.spv"}, {"name": "b", "output": "X.spv"}], "would both be written to X.spv"),
        ([{"name": "a", "output": "../x.spv"}], "must be a relative path"),
        ([{"name": "a", "output": ".wavemill-outputs"}], "would be a hidden file"),
        ([{"name": "a/b"}], "cannot be part of a file's"),
        ([{"name": "a", "define": {}}], "a.json: variants.0.define: there is no such key; did you mean defines"),
        ([{"name": "a", "passes": ["nosuch"]}], "a.comp@a: "),
        ([{"name": "a", "defines": {"OP(x": 1}}], "is not an identifier"),
        ({"name": "a"}, "a.json: variants: it must be a list"),
        ([], "it lists no variant"),
    ],
)
def test_faults_are_named(service, variants, message):
    answer = service.post(project(variants))
    assert answer.status_code == 422 and message in answer.json()["detail"], answer.text


def test_a_variants_file_cannot_leave_the_archive(service, tmp_path):
    (tmp_path / "outside.json").write_text(json.dumps([SQUARE]))
    answer = service.post({"a.comp": SHADER, "wavemill.toml": table(f'variants_file = "{tmp_path}/outside.json"')})
    assert "is outside the submission" in answer.json()["detail"]


@pytest.mark.parametrize(
    ("tables", "is_refused"),
    [
        (table("defines = { A = 1 }") + table("defines = { A = 2 }"), True),
        (table("defines = { A = 1 }") + table("defines = { B = 1 }", "./A.comp"), True),
        (table('stage = "vert"') + table('stage = "frag"\nentry_point = "other"'), True),
        (table("matrix = { A = [1] }", "*") + table("matrix = { A = [2] }", "*"), True),
        (table("defines = { A = 1 }", ["a.comp", "b"]) + table("defines = { A = 2 }", ["a.comp", "c"]), True),
        (table("defines = { A = 1 }", ["a.comp", "b"]) + table("defines = { A = 2 }"), False),
        (table("defines = { A = 1 }", "*") + table("defines = { A = 2 }"), False),
        (table("defines = { A = 1 }") + table('env = "vulkan1.1"') + table("matrix = { A = [2, 3] }"), False),
    ],
)
def test_tables_that_would_drop_a_build_are_refused(service, tables, is_refused):
    answer = service.post({"a.comp": compute(), "wavemill.toml": tables})
    assert answer.status_code == (422 if is_refused else 201), answer.text
    assert not is_refused or "a.comp: the [[shader]] tables 1 and 2 give it different" in answer.text
    assert not is_refused or "variants = [{ name" in answer.text


def test_the_output_of_a_variant_that_is_gone_is_removed(tmp_path, store, glslang):
    for variants in ([{**SQUARE, "output": "s.spv"}, {**SQUARE, "name": "b", "output": "b.spv"}], [SQUARE]):
        write_files(tmp_path / "shaders", as_bytes(project(variants)))
        wavemill("run", tmp_path / "shaders", "--no-verify", "-o", tmp_path / "out")
    assert list(read_files(tmp_path / "out")) == ["a.comp@square.spv"]
