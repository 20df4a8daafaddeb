"""The commands of the shipped CI jobs, with the variables that they set and those of stand-ins for the hosts."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import tools
from tests.gate.helpers import commit, crowded, git
from tests.gate.stand_in_hosts import TOKEN, GitHub, GitLab
from tests.service.helpers import server, wavemill, write_files

RECIPES = Path(__file__).parents[2] / "deploy/ci"
IS_FULL = bool(os.environ.get("WAVEMILL_FULL"))
# A compiler with the layout of SPIRV-Tools, whose output is the same whatever it is given.
COMPILER = {
    "utils/git-sync-deps": b"",
    "CMakeLists.txt": b"""cmake_minimum_required(VERSION 3.20)
        project(small C)
        add_executable(spirv-opt main.c)
        set_target_properties(spirv-opt PROPERTIES RUNTIME_OUTPUT_DIRECTORY tools)""",
    "main.c": b"""#include <stdio.h>
        #include <string.h>
        static const unsigned char module[] = {
        #include "module.inc"
        };
        int main(int count, char **words) {
            for (int at = 1; at + 1 < count; at++)
                if (!strcmp(words[at], "-o"))
                    fwrite(module, 1, sizeof module, strcmp(words[at + 1], "-") ? fopen(words[at + 1], "wb") : stdout);
            return 0;
        }""",
    "wavemill.toml": b"[time]\nenabled = false\n[thresholds]\npeak_bytes = false\n",
}


@pytest.fixture
def shell(tmp_path, home, store, monkeypatch):
    """Runs a job's script on a runner with an empty store."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    git("init", "--initial-branch", "main")

    def shell(script, variables, status=0):
        shutil.rmtree(runner := tmp_path / "runner", ignore_errors=True)
        shutil.copytree(home, runner)
        variables = os.environ | {"WAVEMILL_HOME": str(runner), "TMPDIR": str(tmp_path)} | variables
        done = subprocess.run(["bash", "-ec", script], env=variables, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return shell


def push(files, *, to_main=False):
    """Returns the commit. Off main, that is then merged into main for a trial, and the merge is checked out."""
    git("switch", "--force-create", *(["main"] if to_main else ["topic", "main"]))
    write_files(Path(), files)
    head = commit()
    if not to_main:
        git("switch", "--detach", "main")
        git("merge", "--no-ff", "--no-edit", head)
    return head


def github_step(recipe, name, **contexts):
    """Its script and its variables."""
    workflow = yaml.safe_load((RECIPES / recipe).read_bytes())
    (job,) = workflow["jobs"].values()
    step = next(step for step in job["steps"] if step.get("name") == name) if name else job["steps"][-1]
    contexts |= {"token": TOKEN, "repository": "studio/game"}
    given = workflow.get("env", {}) | step.get("env", {})
    return step["run"], {key: re.sub(r"\$\{\{ \w+\.(\w+) }}", lambda m: contexts[m[1]], given[key]) for key in given}


def gitlab_job(recipe, name, is_push=False):
    jobs = yaml.safe_load((RECIPES / recipe).read_bytes())
    job, shared = jobs[name], jobs.get(jobs[name].get("extends"), {})
    variables = shared.get("variables", {}) | job["variables"] | job["rules"][is_push].get("variables", {})
    variables = {key: value.replace("$CI_PROJECT_PATH", "studio/game") for key, value in variables.items()}
    lines = [line for line in shared.get("before_script", []) if " install " not in line]
    return "\n".join([*lines, *job["script"]]), variables | {"CI_JOB_NAME": name, "CI_JOB_TOKEN": "job"}


def job_of(host, tmp_path, head, event="pull_request"):
    """The host's variables for what is checked out."""
    host.head = head
    variables = host.variables(tmp_path, event, head, git("rev-parse", "HEAD"))
    if isinstance(host, GitLab):
        return variables | ({} if event == "push" else {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": git("rev-parse", "main")})
    (tmp_path / "temp").mkdir(exist_ok=True)
    files = {"RUNNER_TEMP": "temp", "GITHUB_OUTPUT": "output", "GITHUB_STEP_SUMMARY": "gate.md"}
    return variables | {name: str(tmp_path / file) for name, file in files.items()}


def assert_failure_posted(host, head, words="worsens occupancy"):
    assert [host.statuses[-1][key] for key in ("commit", "state")] == [head, host.FAILED]
    assert len(host.own()) == 1 and words in host.own()[0]


def test_with_a_server_the_first_push_passes_and_a_worse_pull_request_fails(shell, tmp_path):
    token = wavemill("token", "create", "ci", "--project", "studio/game")[0].strip()
    with server(tmp_path / "api.log", "-j", 1) as (_, url), GitHub() as github, GitLab() as gitlab:
        settings = {"WAVEMILL_SERVER": url, "WAVEMILL_TOKEN": token}
        for values, event in ((4, "push"), (100, "pull_request")):
            head = push({"shaders/a.spv": crowded(values)}, to_main=event == "push")
            script, variables = github_step("github-shaders.yml", None, **settings)
            shell(script, variables | job_of(github, tmp_path, head, event), event != "push")
            script, variables = gitlab_job("gitlab-ci.yml", "shader-gate", event == "push")
            variables |= settings | {"GITLAB_TOKEN": TOKEN}
            shell(script, variables | job_of(gitlab, tmp_path, head, event), event != "push")
            git("clean", "--force")
    for host in (github, gitlab):
        assert [status["state"] for status in host.statuses] == ["success", host.FAILED]
        assert_failure_posted(host, head)
        assert f"({url}/comparisons/" in host.own()[0]


def test_github_with_no_server_and_no_token_that_may_write(shell, tmp_path):
    def step(name, status=0, recipe="github-no-server.yml"):
        script, variables = github_step(recipe, name)
        return shell(script, variables | job, status)

    def found():
        step("Find the base's artefact")
        return dict(line.split("=") for line in (tmp_path / "output").read_text().splitlines())

    tools.find("jq")
    with GitHub() as host:
        host.may_write = False
        base = push({"shaders/a.spv": crowded(4)}, to_main=True)
        job = job_of(host, tmp_path, base, "push")
        name = found()["name"]
        step("Gate")
        head = push({"shaders/a.spv": crowded(100)})
        job = job_of(host, tmp_path, head)
        run = {"id": 3, "head_sha": base, "repository_id": 1, "head_repository_id": 1}
        for expired, changes in ((False, {"head_repository_id": 2}), (False, {"head_sha": head}), (True, {})):
            host.artifacts.append({"name": name, "expired": expired, "workflow_run": run | changes})
        assert found() == {"name": name, "run": ""}
        host.artifacts.append({"name": name, "expired": False, "workflow_run": run})
        assert found() == {"name": name, "run": "3"}
        assert re.match("Imported .*\nFAIL: .* worsens occupancy", step("Gate", 1))
        (tmp_path / "temp/baseline.wavemill").unlink()
        assert re.search("\nFAIL: .* worsens occupancy", step("Gate", 1))

        os.renames(tmp_path / "temp/report.json", tmp_path / "temp/untrusted/report.json")
        host.may_write, job = True, job_of(host, tmp_path, head, "workflow_run")
        step("Post", 1, "github-post.yml")
    assert_failure_posted(host, head)


def test_gitlab_with_no_server(shell, tmp_path):
    with GitLab() as host:
        base = push({"shaders/a.spv": crowded(4), ".gitignore": b"baselines\ngate.*"}, to_main=True)
        script, variables = gitlab_job("gitlab-no-server.yml", "shader-gate")
        shell(script, variables | job_of(host, tmp_path, base, "push"))
        (file,) = Path("baselines").iterdir()
        head = push({"shaders/a.spv": crowded(100)})
        variables |= job_of(host, tmp_path, head)
        assert re.search("\nFAIL: .* worsens occupancy", shell(script, variables, 1))  # As in a fork.
        assert not host.statuses
        host.artifacts["shader-gate", str(file)] = file.read_bytes()
        assert shell(script, variables | {"GITLAB_TOKEN": TOKEN}, 1).startswith("Imported")
    assert_failure_posted(host, head)


@pytest.mark.parametrize("kind", [GitHub, GitLab] if IS_FULL else [GitHub])
def test_two_builds_of_a_native_compiler_in_one_job(kind, shell, tmp_path):
    def giving(values):
        return {"module.inc": ",".join(map(str, crowded(values))).encode()}

    tools.find("cmake")
    push(COMPILER | giving(4) | {"shaders/a.spv": crowded(4)}, to_main=True)
    head = push(giving(100))
    if kind is GitHub:
        script = "\n".join(github_step("github-native-compiler.yml", name)[0] for name in ("Build both", "Gate"))
        variables = {}
    else:
        script, variables = gitlab_job("gitlab-no-server.yml", "compiler-gate")
    with kind() as host:
        assert re.search("FAIL: .* worsens occupancy", shell(script, variables | job_of(host, tmp_path, head), 1))


def test_the_github_recipes_pass_actionlint():
    recipes = sorted(RECIPES.glob("github-*.yml"))
    assert len(recipes) == 5
    tools.run("actionlint", *recipes)
