"""Pruning, on both databases. Outcomes are made up here; no compiler runs."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from tests.service.helpers import wavemill
from tests.service.made_up import SUCCESS, TOOLCHAIN, drain, submit
from wavemill.model.comparisons import ComparisonRequest
from wavemill.model.digests import digest_of
from wavemill.model.errors import ModulesMissingError, NotFoundError
from wavemill.operations.compare.comparisons import create_comparison, get_comparison
from wavemill.operations.prune import prune
from wavemill.operations.trends.history import read_history
from wavemill.store.pruning import Retention
from wavemill.store.queue.cache import find_results
from wavemill.store.queue.cancelling import cancel_run
from wavemill.store.queue.leases import claim
from wavemill.store.queue.settling import settle, waiting_jobs
from wavemill.store.reads import queries
from wavemill.store.schema import open_database
from wavemill.store.tables import blobs, module_holds, runs
from wavemill.store.totals import read_totals
from wavemill.store.uploads import add_modules, missing_modules

EVERYTHING = Retention(age=timedelta(0), keep=0, upload_grace=timedelta(0))
MONTH = Retention(age=timedelta(days=30), keep=0, upload_grace=timedelta(days=1))


def grow_old(database):
    long_ago = datetime.now(UTC) - timedelta(days=40)
    with database.write() as connection:
        connection.execute(runs.update().where(runs.c.state != "running").values(finished_at=long_ago))
        connection.execute(module_holds.update().values(held_at=long_ago))


def stored(database):
    with database.read() as connection:
        return set(connection.scalars(sa.select(blobs.c.data)))


def listed(database):
    return sorted(run.commit for run in queries.list_runs(database).items)


def finished(database, files, **options):
    run = submit(database, files, **options)
    drain(database, replace(SUCCESS, output=f"output of {run.commit}".encode()))
    return run


def test_old_runs_go_and_what_others_need_stays(database):
    old = finished(database, {"a.spv": b"only old", "b.spv": b"shared"}, commit="old")
    add_modules(database, [b"abandoned", b"asked for again"])
    grow_old(database)
    new = finished(database, {"b.spv": b"shared", "c.spv": b"only new"}, commit="new")
    comparison = create_comparison(database, ComparisonRequest(base=old.id, head=new.id), allow_toolchains=False)
    add_modules(database, [b"just uploaded"])
    assert missing_modules(database, [digest_of(b"asked for again")]) == []
    history, compiled = read_history(database, "default", branch=None, limit=10), read_totals(database).compiled

    gone = prune(database, MONTH)

    assert (gone.runs, gone.jobs, gone.results, gone.modules, gone.module_bytes) == (1, 2, 1, 2, 17)
    assert stored(database) == {
        *(b"shared", b"only new", b"output of old", b"output of new", b"just uploaded", b"asked for again")
    }
    assert listed(database) == ["new"]
    with pytest.raises(NotFoundError, match="was pruned on"):
        queries.list_jobs(database, old.id)
    assert len(queries.list_outputs(database, new.id).items) == 2
    assert get_comparison(database, comparison.id).gate == comparison.gate
    assert read_history(database, "default", branch=None, limit=10).points == history.points
    assert read_totals(database).compiled == compiled
    assert prune(database, MONTH).modules == 0


def test_the_newest_unfinished_and_measured_runs_stay(database):
    for commit in ("base", "other", "head", "newest"):
        finished(database, {"a.spv": b"a"}, commit=commit, passes=[] if commit == "base" else None)
    finished(database, {"a.spv": b"a"}, commit="quiet", project="quiet")
    cancel_run(database, submit(database, {"b.spv": b"b"}, commit="cancelled").id)
    submit(database, {"c.spv": b"c"}, commit="running")
    request = ComparisonRequest(base="base", head="head")
    assert create_comparison(database, request, allow_toolchains=False).state == "measuring"
    prune(database, replace(EVERYTHING, keep=1))
    assert listed(database) == ["base", "head", "newest", "quiet", "running"]
    prune(database, replace(EVERYTHING, project="quiet"))
    assert listed(database) == ["base", "head", "newest", "running"]


def test_a_cached_result_that_goes_during_a_chunk_is_compiled_again(database):
    finished(database, {"a.spv": b"a"})
    run = submit(database, {"a.spv": b"a"}, build=None)
    lease = claim(database, "worker", 60)
    waiting = waiting_jobs(lease)
    with database.read() as connection:
        known = find_results(connection, waiting, TOOLCHAIN.build)
    assert prune(database, EVERYTHING).results == len(known) == 1
    assert not settle(lease, waiting, known, {})
    drain(database)
    assert queries.get_output(database, run.id, 1).data == SUCCESS.output


def test_submissions_beside_a_prune_are_whole_or_refused(database):
    files = {f"{number}.spv": b"%d" % number for number in range(20)}
    done = threading.Event()

    def keep_pruning():
        removed = 0
        while not done.is_set():
            removed += prune(database, replace(EVERYTHING, keep=1, upload_grace=timedelta(seconds=0.2))).runs
        return removed

    with ThreadPoolExecutor(1) as pool:
        pruner = pool.submit(keep_pruning)
        try:
            accepted = 0
            while accepted < 12:
                some = {name: files[name] for name in list(files)[accepted % 3 :: 2]}
                try:
                    run = finished(database, some)
                except ModulesMissingError:
                    continue
                accepted += 1
                assert len(queries.list_outputs(database, run.id).items) == len(some)
        finally:
            done.set()
        assert pruner.result() + prune(database, replace(EVERYTHING, keep=1)).runs == 11


def test_the_command(home):
    database = open_database(str(home / "wavemill.db"))
    finished(database, {"a.spv": b"a"})
    grow_old(database)
    database.close()
    assert "no age such as" in wavemill("prune", "--older-than", "soon", status=2)[1]
    assert wavemill("prune", "--older-than", "4W", "--keep", 0, "--dry-run")[0] == "Would remove 1 run with 1 job.\n"
    stdout, _ = wavemill("prune", "--older-than", "30", "--keep", 0)
    assert stdout == "Removed 1 run with 1 job, 1 result and 2 modules (0.0 MiB).\n"
