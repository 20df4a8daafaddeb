"""`wavemill.Client`, and the options that it shares with the command."""

import subprocess
import sys

import pytest
from typer.main import get_command

import wavec
import wavemill
from tests.service.helpers import DIVERGENT_BARRIERS, read_files, write_files
from tests.sources.helpers import as_bytes, compute
from wavemill.cli.commands import app
from wavemill.client.batch import parse_defines


def test_options_are_spelled_as_in_glslc():
    words = ["a", "-Iinc", "-I", "b", "-DA", "-DB=x=1", "-fshader-stage=frag", "-fentry-point=Go", "-x", "hlsl"]
    given = get_command(app).commands["run"].make_context("run", words).params
    assert (list(given["include_folders"]), parse_defines(given["defines"])) == (["inc", "b"], {"A": "", "B": "x=1"})
    assert (given["stage"], given["entry_point"], given["language"]) == ("frag", "Go", "hlsl")


def test_plain_modules_need_neither_the_client_nor_pydantic(workplace):
    (workplace / "a.spv").write_bytes(b"x")
    script = """if True:
        import sys, wavemill
        assert [name for name in sys.modules if name.startswith("wavemill.")] == []
        from wavemill.cli import batch, commands
        from wavemill.client import embedded
        from wavemill.inputs import discovery
        discovery.find_inputs(["."])
        assert not {"pydantic", "pydantic_core", "numpy"} & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_from_sources_to_an_accepted_regression(workplace, store, glslang):
    files = {"in/a.comp": compute("value = VALUE;", "#include <b.h>"), "lib/b.h": "", "in/b.spvasm": DIVERGENT_BARRIERS}
    write_files(workplace, as_bytes(files))
    options = {"include": workplace / "lib", "verify": False, "targets": "gfx9"}
    with wavemill.Client(project="game", concurrency=1) as client:
        base = client.run("in", commit="v1", defines={"VALUE": 7}, **options)
        job = next(client.jobs(base))
        assert (base.project, job.source.name, client.summary(base.id).sources.compiled) == ("game", "a.comp", 1)
        assert client.fetch(base, "out") == 2
        assert read_files(workplace / "out")["a.comp.spv"] == wavec.optimize(client.input(base, job), target="gfx9")
        assert {finding.name for finding in client.findings(base)} == {"b.spvasm"}

        head = client.run(["in"], commit="v2", **options)
        (failed,) = client.jobs(head, status="failed")
        assert failed.failure.message.startswith("a.comp:4: 'VALUE' : undeclared identifier")
        comparison = client.compare(head, "v1")
        assert comparison.gate.outcome == "fail" and "wavemill run " in comparison.gate.reproduce
        assert client.accept(comparison, "to be mended").gate.outcome == "pass"
        assert client.find_run("v2") == client.cancel(head) == head and client.history().project == "game"

        with pytest.raises(wavemill.NotFoundError, match="has no input"):
            client.input(head, failed)
        with pytest.raises(wavemill.RequestError, match="cannot read gone"):
            client.run("gone")
        with pytest.raises(TypeError, match="did you mean targets"):
            client.run("in", target="gfx9")
