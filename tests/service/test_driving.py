"""A run's last stage, on both databases. Outcomes are made up here; tests/drivers/ runs the real driver."""

from dataclasses import replace
from datetime import timedelta

import pytest
import sqlalchemy as sa

from tests.service.made_up import SUCCESS, TOOLCHAIN
from wavemill.model.errors import ModulesMissingError, NotFoundError, RequestError
from wavemill.model.gpu_figures import ShaderFigures
from wavemill.model.requests import ModuleRef, PipelineRef, RunRequest
from wavemill.operations.stranded import Lookout
from wavemill.operations.submit.admission import Idempotency, Terms
from wavemill.operations.submit.start import create_run
from wavemill.store.pruning import Retention, remove_runs
from wavemill.store.queue.abilities import Assignment, worker_abilities
from wavemill.store.queue.driving import DriverOutcome, read_workloads, settle_figures, split_workloads
from wavemill.store.queue.leases import claim
from wavemill.store.queue.results import Outcome
from wavemill.store.queue.settling import settle, waiting_jobs
from wavemill.store.queue.workers import report_alive
from wavemill.store.reads import queries
from wavemill.store.reads.summary import summarize
from wavemill.store.tables import blobs, driver_results, job_figures, pipelines
from wavemill.store.uploads import add_modules

FILES = {"a.spv": b"a", "b.spv": b"b", "c.spv": b"c"}


def submit(database, files=FILES, radv="mesa-1", captured=None, constants=None, **options):
    digests = dict(zip(files, add_modules(database, list(files.values())), strict=True))
    modules = [ModuleRef(name=name, digest=digests[name], pipeline_constants=constants) for name in files]
    refs = [
        PipelineRef(name=name, digest=add_modules(database, [name.encode()])[0], modules=stages)
        for name, stages in (captured or {}).items()
    ]
    assignment = Assignment(TOOLCHAIN.build, {}, 2, drivers={"radv": radv} if radv else {})
    return create_run(database, RunRequest(modules=modules, **{"pipelines": refs, **options}), assignment, Terms())


def compile_all(database, broken=None):
    while lease := claim(database, "worker", 60, abilities=abilities()):
        waiting = waiting_jobs(lease)
        fresh = {work: replace(SUCCESS, output=f"{work.digest} {work.target}".encode()) for work in waiting}
        fresh |= {work: Outcome.failed("invalid", "why") for work, ids in waiting.items() if broken in ids}
        assert settle(lease, waiting, {}, fresh)


def abilities(**drivers):
    return worker_abilities(TOOLCHAIN.build, {}, toolchains=False, drivers=drivers)


def workloads(lease):
    with lease.database.read() as connection:
        return read_workloads(connection, lease.run_id, lease.number)


def measured(work):
    """Each module's figure tells its place and the size of its pipeline."""
    shaders = [
        ShaderFigures(module=place, stage="compute", name="main", values={"occupancy": 10 * len(work.modules) + place})
        for place in range(len(work.modules))
    ]
    return DriverOutcome(provider="radv", version=work.driver, shaders=shaders, seconds=0.5, listing=b"s_endpgm")


def drive_all(database, outcome=measured, radv="mesa-1"):
    done = []
    while lease := claim(database, "worker", 60, abilities=abilities(radv=radv)):
        waiting = workloads(lease)
        assert settle_figures(lease, waiting, {work: outcome(work) for work in waiting})
        done += waiting
    return done


def figures(database, run):
    return {
        (job.name, job.target, each.gpu, each.pipeline): each.error or each.values["occupancy"]
        for job in queries.list_jobs(database, run.id).items
        for entry in job.entry_points
        for each in entry.figures
    }


def state(database, run):
    return queries.get_run(database, run.id).state


def test_a_run_ends_only_with_its_figures_and_each_is_measured_once(database):
    files = {**FILES, "twin.spv": b"a"}
    run = submit(database, files, gpus=["NAVI21", "vega10/wave64"])
    compile_all(database)
    assert (state(database, run), run.gpus) == ("running", ["navi21", "vega10/wave64"])
    assert drive_all(database, radv="mesa-2") == []
    assert len(drive_all(database)) == 6
    assert state(database, run) == "finished"
    assert figures(database, run) == {(name, None, gpu, None): 10 for name in files for gpu in run.gpus}

    again = submit(database, files)
    assert (again.state, again.gpus) == ("finished", ["navi21"])
    (totals,) = summarize(database, again.id).gpus
    assert (totals.measured, totals.compiled, totals.cached, totals.seconds) == (4, 0, 3, 1.5)
    for other in ({"radv": "mesa-2"}, {"listings": True}, {"constants": {"7": 1}}):
        submit(database, **other)
        compile_all(database)
        assert len(drive_all(database, radv=other.get("radv", "mesa-1"))) == 3, other


def test_a_runs_gpus_come_one_after_another(database):
    submit(database, {f"{number}.spv": b"%d" % number for number in range(150)}, gpus=["navi21", "vega10"])
    compile_all(database)
    assert [work.gpu for work in drive_all(database)] == ["navi21"] * 150 + ["vega10"] * 150


def test_pipelines_are_measured_whole_for_each_target_and_go_with_pruning(database):
    captured = {"ba": ["b.spv", "a.spv"], "a": ["a.spv"], "lost": ["c.spv", "d.spv"]}
    run = submit(database, {**FILES, "d.spv": b"d"}, captured=captured, targets=["gfx9", "simd8"])
    compile_all(database, broken=7)
    drive_all(database)
    both = {("a.spv", "a"): 10, ("a.spv", "ba"): 21, ("b.spv", "ba"): 20}
    expected = {(name, target, "navi21", at): value for (name, at), value in both.items() for target in run.targets}
    expected |= {("c.spv", "simd8", "navi21", "lost"): 20, ("d.spv", "simd8", "navi21", "lost"): 21}
    assert figures(database, run) == expected | {("c.spv", "gfx9", "navi21", None): 10}
    assert queries.get_listing(database, run.id, 3) == "=== navi21, pipeline ba ===\ns_endpgm"
    with pytest.raises(NotFoundError, match="has no GPU vega10; it has navi21"):
        queries.get_listing(database, run.id, 3, "vega10")

    remove_runs(database, [run.id], Retention(age=timedelta(0), keep=0, upload_grace=timedelta(0)))
    with database.read() as connection:
        for table in (job_figures, pipelines, driver_results, blobs):
            assert not connection.scalar(sa.select(sa.func.count()).select_from(table)), table


def test_a_reason_stands_for_figures_and_is_kept_only_if_the_module_decides_it(database):
    run = submit(database)
    compile_all(database)
    lease = claim(database, "worker", 60)
    assert split_workloads(lease, workloads(lease))
    reasons = iter([("it crashed", True), ("it timed out", False), ("it crashed", True)])
    drive_all(
        database,
        lambda _: DriverOutcome(provider="radv", **dict(zip(("error", "repeatable"), next(reasons), strict=True))),
    )
    assert sorted(figures(database, run).values()) == ["it crashed", "it crashed", "it timed out"]
    assert queries.get_run(database, run.id).counts.ok == 3
    (totals,) = summarize(database, run.id).gpus
    assert (totals.missing, totals.reasons[0].reason, totals.reasons[0].count) == (3, "it crashed", 2)
    submit(database)
    assert len(drive_all(database)) == 1


@pytest.mark.parametrize(
    ("gpus", "left", "outcome"),
    [([], {"radv": "mesa-2"}, ["navi21"]), ([], {}, []), (["navi21"], {}, "no worker has Mesa's RADV")],
)
def test_a_run_whose_driver_has_left(database, gpus, left, outcome):
    run = submit(database, gpus=gpus)
    compile_all(database)
    report_alive(database, "worker", 1, TOOLCHAIN.build, abilities(**left))
    Lookout(database, 0).look()
    compile_all(database)
    drive_all(database, radv="mesa-2")
    run = queries.get_run(database, run.id)
    if gpus:
        assert (run.state, run.counts.ok) == ("cancelled", 3)
        assert outcome in run.error
    else:
        summary = summarize(database, run.id)
        assert (run.state, run.gpus, summary.lacks_driver) == ("finished", outcome, not left)
        assert [totals.version for totals in summary.gpus] == [*left.values()]


def test_what_is_refused(database):
    for options, message in (
        ({"gpus": ["navi21"], "radv": None}, "the GPU navi21 cannot be had: no worker has Mesa's RADV"),
        ({"gpus": ["device:nvidia"]}, "no worker has a Vulkan driver named nvidia"),
        ({"gpus": ["navi21/wave16"]}, "unknown GPU 'navi21/wave16'"),
        ({"gpus": ["model:gfx8"]}, "the model has no target 'gfx8'"),
        ({"gpus": ["model", "navi21"]}, "needs the name of a target"),
        ({"captured": {"p": ["a.spv", "z.spv"]}}, "the pipeline 'p' must name modules of this run"),
        ({"constants": {"A B": 1}}, "a.spv: the pipeline constant 'A B' is neither a name"),
        ({"constants": {"A": "1"}}, "must be a finite number"),
    ):
        with pytest.raises(RequestError, match=message):
            submit(database, **options)
    with pytest.raises(ModulesMissingError):
        submit(database, pipelines=[PipelineRef(name="p", digest="0" * 64, modules=["a.spv"])])
    assert not queries.list_runs(database).items


def test_the_new_fields_make_another_request():
    module = ModuleRef(name="a.spv", digest="0" * 64)
    changes = {}, {"gpus": ["vega10"]}, {"listings": True}, {"modules": [replace(module, pipeline_constants={"1": 2})]}
    assert len({Idempotency.of("key", RunRequest(**{"modules": [module], **change})) for change in changes}) == 4
