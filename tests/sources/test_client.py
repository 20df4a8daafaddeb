"""`wavemill.Client`, and the names that sources added to the public surface."""

import inspect
import subprocess
import sys

import pytest
from typer.main import get_command

import wavec
import wavemill
from tests.service.helpers import DIVERGENT_BARRIERS, read_files, write_files
from tests.service.test_public_surface import assert_kept, flags_of
from tests.sources.helpers import as_bytes, compute
from wavemill.api.app import create_app
from wavemill.cli.commands import app
from wavemill.client.batch import parse_defines
from wavemill.client.public import RunOptions

SOURCE_FLAGS = "-I -D -x -fshader-stage --shader-stage -fentry-point --entry-point --config --max-unpacked"
FLAGS = {
    **dict.fromkeys(["run", "submit", "gate", "compare"], SOURCE_FLAGS),
    "inputs": "run_id -o --output --name --server",
}
ROUTES = {
    "POST /api/v1/archives": """
        project commit branch ancestor toolchain env target passes verify profile_memory remarks include define stage
        entry_point
    """,
    "GET /api/v1/runs/{run_id}/permutations": "cursor limit",
    "GET /api/v1/runs/{run_id}/jobs/{job_id}/input": "",
}
FIELDS = {
    "RunRequest": "sources skipped notes",
    "SourceRef": """
        name digest env path language stage entry_point includes include_folders defines matrix constants exclude
    """,
    "SkippedFiles": "reason count example failed",
    "Job": "source",
    "JobSource": "name digest permutation front_end cached",
    "Summary": "sources skipped notes",
    "SourceTotals": "files jobs compiled modules front_ends",
    "PermutationReport": "name target permutations failed outputs axes",
    "AxisCost": "name kind first_value changes_nothing values",
    "ValueCost": "value pairs seconds front_end_seconds vgprs sgprs occupancy cycles",
    "Limits": "unpacked_mib",
}
METHODS = {
    "__init__": "server token project concurrency timeout memory_limit_mib",
    "close": "",
    **dict.fromkeys(["submit", "run"], "paths"),
    **dict.fromkeys(["cancel", "get_run", "summary", "findings", "remarks", "permutations"], "run"),
    "wait": "run timeout",
    "find_run": "commit",
    "jobs": "run status",
    "input": "run job",
    "outputs": "run target",
    "fetch": "run folder target",
    "compare": "head base config",
    "accept": "comparison reason metric phase shader",
    "history": "branch limit",
    "add_toolchain": "toolchain",
}
OPTIONS = """
    commit branch base_branch ancestors toolchain env env_for targets passes verify remarks profile_memory include
    defines stage entry_point language config max_unpacked_mib idempotency_key
"""
NAMES = """
    Client Comparison Finding History Job Output PermutationReport Remark Run Summary
    WavemillError RequestError NotFoundError ForbiddenError UnavailableError
"""


def test_public_names_are_kept():
    assert_kept(FLAGS, {name: flags_of(command) for name, command in get_command(app).commands.items()})
    openapi = create_app(database=None, dispatcher=None).openapi()
    routes = {
        f"{method.upper()} {path}": {item["name"] for item in route.get("parameters", ())}
        for path, methods in openapi["paths"].items()
        for method, route in methods.items()
    }
    assert_kept(ROUTES, routes)
    assert_kept(FIELDS, {name: set(openapi["components"]["schemas"][name]["properties"]) for name in FIELDS})
    assert_kept(METHODS, {name: set(inspect.signature(getattr(wavemill.Client, name)).parameters) for name in METHODS})
    assert set(OPTIONS.split()) <= set(RunOptions.__annotations__)
    assert all(getattr(wavemill, name).__name__ == name for name in NAMES.split())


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
        from wavemill.client import discovery, embedded
        discovery.find_inputs(["."])
        assert "pydantic" not in sys.modules and "wavemill.client.scanning" not in sys.modules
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
