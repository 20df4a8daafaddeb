"""The shipped CI jobs, with the variables that they set and no others, against a server that needs a token."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import tools
from tests.gate.helpers import commit, crowded, git
from tests.service.helpers import server, wavemill, write_files

RECIPES = Path(__file__).parents[2] / "deploy/ci"


@pytest.fixture
def settings(tmp_path, monkeypatch, store):
    """What the recipes' comments ask the user to set."""
    token = wavemill("token", "create", "ci", "--project", "studio/game")[0].strip()
    with server(tmp_path / "api.log", "-j", 1) as (_, url):
        monkeypatch.setenv("WAVEMILL_HOME", str(tmp_path / "runner"))
        monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        yield {"WAVEMILL_SERVER": url, "WAVEMILL_TOKEN": token}


def github_job(settings, is_push):
    step = yaml.safe_load((RECIPES / "github-shaders.yml").read_bytes())["jobs"]["gate"]["steps"][-1]
    contexts = {
        "vars.WAVEMILL_SERVER": settings["WAVEMILL_SERVER"],
        "secrets.WAVEMILL_TOKEN": settings["WAVEMILL_TOKEN"],
        "github.repository": "studio/game",
    }
    variables = {name: contexts[re.fullmatch(r"\$\{\{ (.*) }}", value)[1]] for name, value in step["env"].items()}
    variables["GITHUB_STEP_SUMMARY"] = "gate.md"
    if is_push:
        return step["run"], variables | {"GITHUB_EVENT_NAME": "push", "GITHUB_REF_NAME": "main"}
    request = {"GITHUB_EVENT_NAME": "pull_request", "GITHUB_HEAD_REF": "topic", "GITHUB_BASE_REF": "main"}
    return step["run"], variables | request


def gitlab_job(settings, is_push):
    job = yaml.safe_load((RECIPES / "gitlab-ci.yml").read_bytes())["shader-gate"]
    variables = job["variables"] | job["rules"][is_push].get("variables", {})
    variables = {name: value.replace("$CI_PROJECT_PATH", "studio/game") for name, value in variables.items()}
    variables |= {"CI_DEFAULT_BRANCH": "main", "CI_COMMIT_REF_NAME": "main" if is_push else "topic"}
    if not is_push:
        variables["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"] = "main"
        variables["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = git("rev-parse", "main")
    return "\n".join(job["script"]), variables | settings


@pytest.mark.parametrize("job", [github_job, gitlab_job])
def test_the_first_push_passes_and_a_worse_pull_request_fails(job, settings, workplace):
    git("init", "--initial-branch", "main")
    for values, is_push in ((4, True), (100, False)):
        write_files(workplace / "shaders", {"a.spv": crowded(values)})
        commit()
        script, variables = job(settings, is_push)
        done = subprocess.run(["bash", "-ec", script], env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == (0 if is_push else 1), done.stderr
        git("switch", "--force-create", "topic")
    assert "worsens occupancy" in Path("gate.md").read_text()


def test_the_github_recipes_pass_actionlint():
    recipes = sorted(RECIPES.glob("github-*.yml"))
    assert len(recipes) == 2
    tools.run("actionlint", *recipes)
