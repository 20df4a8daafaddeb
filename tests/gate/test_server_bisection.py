"""The server's own bisections, on runs with made-up results. The test plays the workers."""

import io
import zipfile
from dataclasses import replace
from datetime import timedelta

import pytest
import sqlalchemy as sa

from tests.gate.made_up import outcome
from tests.service.helpers import IdleDispatcher
from wavec.serve.interface import Phases
from wavemill.cli.history import _lines
from wavemill.model.comparisons import Evidence, Regression
from wavemill.model.limits import DEFAULT_LIMITS
from wavemill.operations.bisect.bisector import Bisector
from wavemill.operations.bisect.searching import Service
from wavemill.operations.compare.comparisons import get_comparison
from wavemill.operations.prune import prune
from wavemill.operations.toolchains import register_toolchain
from wavemill.operations.trends.history import read_history
from wavemill.store.gating.comparisons import commit_measurement
from wavemill.store.pruning import Retention
from wavemill.store.queue.leases import claim
from wavemill.store.queue.settling import settle, waiting_jobs
from wavemill.store.reads.queries import get_run
from wavemill.store.tables import comparisons, runs
from wavemill.store.tokens import create_token


def tick(project, allow_toolchains=True):
    """Each time as a server that has just started."""
    Bisector(Service(project.database, IdleDispatcher(), DEFAULT_LIMITS, allow_toolchains)).tick()
    return project.api.get("bisections").json()["items"]


def amount_of_work(database):
    with database.read() as connection:
        return [connection.scalar(sa.select(sa.func.count()).select_from(table)) for table in (runs, comparisons)]


def test_a_failed_gate_is_narrowed_to_two_stored_runs(project):
    for number in (0, 1, 2, 5, 6, 7):
        shaders = {"a": {"instructions": 600 if number >= 4 else 200}, "b": {"instructions": 300 if number else 200}}
        project.run(f"c{number}", shaders, branch="main", ancestors=[f"c{n}" for n in reversed(range(number))])
    project.compare("c1", is_gate=True)
    assert tick(project) == []
    gate = project.compare("c7", "c0", is_gate=True)
    (found,) = tick(project, allow_toolchains=False)
    assert (found["outcome"], found["cause"], found["last_good"], found["commit"]) == ("found", "gate", "c2", "c5")
    command = "wavemill bisect SHADERS --good c2 --bad c5 --project default --metric instructions --shader a"
    assert found["command"] == command and project.api.get(f"bisections/{found['id']}").json() == found
    done = amount_of_work(project.database)
    assert tick(project) == [found] and amount_of_work(project.database) == done
    assert command in "\n".join(_lines(read_history(project.database, "default", branch=None, limit=10)))
    for page in ("/project?name=default&polling=1", f"/comparisons/{gate['id']}"):
        assert "Commit c5 worsens instructions against c2" in project.api.get(f"http://testserver{page}").text

    stranger = {"Authorization": f"Bearer {create_token(project.database, 'x', 'read', ['other'])[1]}"}
    assert project.api.get("bisections", headers=stranger).json()["items"] == []
    assert project.api.get(f"bisections/{found['id']}", headers=stranger).status_code == 404
    prune(project.database, Retention(age=timedelta(0), keep=5, upload_grace=timedelta(0)))
    assert read_history(project.database, "default", branch=None, limit=10).bisections == []


def test_further_pushes_to_a_failing_branch_are_not_bisected_again(local):
    local.run("main", {"a": {}}, branch="main")
    for number in range(4):
        local.run(f"push{number}", {"a": {"instructions": 600} if number else {}}, branch="fix", ancestors=["main"])
        local.compare(f"push{number}", is_gate=True)
        found = tick(local)
    assert [(each["last_good"], each["commit"]) for each in found] == [("push0", "push1")]


def toolchain(database, number):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("bin/spirv-opt", str(number))
    return register_toolchain(database, archive.getvalue(), "spirv-opt -O", ["-O"]).id


def work(database, recorded_from, slow_from):
    """Returns how many shaders each comparison had to time."""
    timed = []
    while lease := claim(database, "host:1", 60):
        if lease.comparison_id:
            comparison = get_comparison(database, lease.comparison_id)
            timed.append(comparison.shaders.shared)
            slower = Regression(metric="time", phase="adce", shader="s0", base=1, head=2, change="+100%")
            is_slower = int(comparison.base.commit) < slow_from <= int(comparison.head.commit)
            commit_measurement(lease, Evidence(regressions=[slower] if is_slower else []))
        else:
            seconds = 2.0 if int(get_run(database, lease.run_id).commit) >= recorded_from else 1.0
            made = replace(outcome({}, "one"), seconds=seconds, phases=Phases(name=["adce"], seconds=[seconds]))
            settle(lease, waiting := waiting_jobs(lease), {}, dict.fromkeys(waiting, made))
    return timed


@pytest.mark.parametrize(("slow_from", "answer"), [(5, ("found", "5")), (99, ("none", None))])
def test_a_step_in_the_history_is_placed_by_measuring(local, slow_from, answer):
    """The recorded times put it at 6. Commit 5 was run for another target, and lends only its toolchain."""
    for number in range(12):
        options = {"toolchain": toolchain(local.database, number), "targets": ["gfx9"] if number == 5 else []}
        local.run(str(number), {f"s{n}": {"vgprs": n} for n in range(4)}, finish=False, branch="main", **options)
        work(local.database, 6, slow_from)
    assert tick(local, allow_toolchains=False) == []
    timed = []
    for _ in range(20):
        (found,) = tick(local)
        waiting = amount_of_work(local.database)
        assert tick(local) == [found] and amount_of_work(local.database) == waiting
        if found["outcome"] != "searching":
            break
        timed += work(local.database, 6, slow_from)
    assert (found["cause"], found["outcome"], found["commit"]) == ("step", *answer)
    assert timed[0] == 4 and set(timed[1:]) <= {1} and len(timed) <= 6
    history = read_history(local.database, "default", branch=None, limit=100)
    assert max(point.run_id for point in history.points) == 12
