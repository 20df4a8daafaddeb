"""The routes, on both databases. The tests stand in for the workers, with the real supervisor."""

from base64 import b64decode, b64encode
from contextlib import closing
from dataclasses import asdict
from hashlib import sha256
from json import dumps

import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

import wavec
from tests.service.helpers import ADDITION, DIVERGENT_BARRIERS, EXAMPLES, IdleDispatcher, assembly
from wavemill.model.limits import JobLimits
from wavemill.store.queue.leases import claim
from wavemill.web.app import create_app
from wavemill_workers.processes.supervisor import Supervisor
from wavemill_workers.work.chunks import run_chunk

JSON = {"Content-Type": "application/json"}
CHIP = {"name": "chip", "base": "gfx9", "max_vgprs": 64}


@pytest.fixture(scope="module")
def supervisor():
    with closing(Supervisor(JobLimits())) as supervisor:
        yield supervisor


@pytest.fixture
def api(database):
    app = create_app(database, IdleDispatcher())
    return TestClient(app, base_url="http://testserver/api/v1")


@pytest.fixture
def work(database, supervisor):
    def work():
        while lease := claim(database, "worker", 60):
            assert run_chunk(lease, supervisor)

    return work


def upload(api, files):
    answer = api.post("modules", json={"modules": [b64encode(data).decode() for data in files.values()]})
    return [{"name": name, "digest": digest} for name, digest in zip(files, answer.json()["digests"], strict=True)]


def start_run(api, modules, **options):
    answer = api.post("runs", json={"modules": modules, **options})
    assert answer.status_code == 201, answer.text
    return f"runs/{answer.json()['id']}"


def read_pages(api, path, **parameters):
    pages = [api.get(path, params=parameters).json()]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(api.get(path, params={**parameters, "cursor": cursor}).json())
    return [page["items"] for page in pages]


def assert_refused(answer, status, words):
    assert (answer.status_code, words in answer.json()["detail"]) == (status, True), answer.text


def test_a_module_from_upload_to_output(api, work):
    data = EXAMPLES[0].read_bytes()
    digest = sha256(data).hexdigest()
    assert api.post("modules/missing", json={"digests": [digest, digest]}).json() == {"digests": [digest]}
    assert api.put(f"modules/{digest}", content=data).status_code == 204
    assert api.post("modules/missing", json={"digests": [digest]}).json() == {"digests": []}

    run = start_run(
        api, [{"name": 'é/"a";\r\n.spv', "digest": digest}], project="o'brien/<b>", commit="c1", verify=False
    )
    assert api.get(run).json()["state"] == "running"
    assert_refused(api.get(f"{run}/jobs/1/output"), 404, "pending")
    work()

    assert api.get(run).json()["state"] == "finished"
    output = api.get(f"{run}/jobs/1/output")
    assert output.content == wavec.optimize(data)
    assert output.headers["content-disposition"] == "attachment; filename*=UTF-8''%22a%22%3B%0D%0A.spv"
    job = api.get(f"{run}/jobs/1").json()
    expected = wavec.compile(data)
    assert [(phase["name"], phase["instructions_out"]) for phase in job["phases"]] == [
        (phase.name, phase.instructions_out) for phase in expected.phases
    ]
    assert [(entry["name"], entry["stage"], entry["stats"], entry["verdict"]) for entry in job["entry_points"]] == [
        (entry.name, entry.stage, asdict(entry.stats), None) for entry in expected.entry_points
    ]
    assert (job["target"], job["stats_target"], job["verify_seconds"]) == (None, "gfx10-wave32", None)
    assert 0.5 * job["seconds"] < sum(phase["seconds"] for phase in job["phases"]) < 1.001 * job["seconds"]
    assert job["peak_resident_bytes"] > 1 << 20
    assert api.get(f"{run}/summary").json()["slowest_shaders"][0]["name"] == job["name"]
    assert api.get("projects").json()["items"] == [{"name": "o'brien/<b>"}]

    metrics = text_string_to_metric_families(api.get("http://testserver/metrics").text)
    samples = {(sample.name, *sample.labels.values()): sample.value for family in metrics for sample in family.samples}
    assert samples["wavemill_jobs_total", "ok"] == samples["wavemill_runs", "finished"] == 1
    assert samples["wavemill_pending_jobs",] == 0


def test_each_module_is_a_job_for_each_target(api, work):
    modules = upload(api, {"add.spvasm": ADDITION})
    options = {"verify": False, "rejected": [{"name": "lost.spv", "reason": "gone"}]}
    run = start_run(api, modules, targets=["simd8", CHIP], **options)
    work()
    answer = api.get(run).json()
    assert (answer["targets"], answer["target_definitions"]["chip"]["wave_size"]) == (["simd8", "chip"], 64)
    assert (answer["state"], answer["counts"]["total"], answer["counts"]["failed"]) == ("finished", 4, 2)
    jobs = api.get(f"{run}/jobs").json()["items"]
    assert [(job["target"], job["stats_target"]) for job in jobs[:3]] == [
        ("simd8",) * 2,
        ("chip",) * 2,
        ("simd8", None),
    ]
    assert [job["id"] for job in api.get(f"{run}/jobs?target=CHIP").json()["items"]] == [2, 4]
    assert [(item["name"], item["target"]) for item in api.get(f"{run}/outputs?target=chip").json()["items"]] == [
        ("add.spv", "chip")
    ]
    totals = api.get(f"{run}/summary").json()["targets"]
    assert [(row["target"], row["ok"], row["failed"], row["mean_occupancy"]) for row in totals] == [
        (job["target"], 1, 1, job["entry_points"][0]["stats"]["occupancy"]) for job in jobs[:2]
    ]

    def cached(**change):
        return api.get(start_run(api, modules, verify=False, **change)).json()["counts"]["cached"]

    assert cached(targets=[answer["target_definitions"]["chip"], {"name": "simd8", "base": "simd8"}]) == 2
    assert cached(targets=[{**CHIP, "max_vgprs": 32}]) == cached(targets=["simd8"], remarks=True) == 0
    assert_refused(api.post("runs", json={"modules": modules, "targets": ["gfx9"] * 33}), 413, "limit of 32")


def test_findings_and_remarks_are_stored_and_paged(api, work):
    modules = upload(api, {"a.spvasm": DIVERGENT_BARRIERS, "b.spvasm": ADDITION, "c.spvasm": DIVERGENT_BARRIERS})
    run = start_run(api, modules, targets=["gfx9", "simd8"], passes=["ssa", "adce"], verify=False, remarks=True)
    work()
    pages = read_pages(api, f"{run}/findings", limit=3)
    assert [[item["job_id"] for item in page] for page in pages] == [[1, 1, 2], [2, 5, 5], [6, 6]]
    expected = asdict(wavec.lint(wavec.assemble(DIVERGENT_BARRIERS.decode()))[0])
    assert pages[0][0] == {
        **expected,
        "causes": list(expected["causes"]),
        "job_id": 1,
        "name": "a.spvasm",
        "target": "gfx9",
    }
    for query, count in {"job_id=5": 2, "target=simd8": 4, "level=note": 0, "code=divergent-barrier": 8}.items():
        assert len(api.get(f"{run}/findings?{query}").json()["items"]) == count
    assert [job["lint"]["warnings"] for job in api.get(f"{run}/jobs?target=gfx9").json()["items"]] == [2, 0, 2]
    lint = api.get(f"{run}/summary").json()["lint"]
    assert (lint["warnings"], lint["errors"], lint["rules"][0]["modules"], lint["seconds"] > 0) == (4, 0, 2, True)

    expected = wavec.compile(wavec.assemble(ADDITION.decode()), passes=["ssa", "adce"], remarks=True).remarks
    assert read_pages(api, f"{run}/remarks", job_id=3, limit=1) == [
        [{**asdict(remark), "job_id": 3, "name": "b.spvasm", "target": "gfx9"}] for remark in expected
    ]
    assert len(api.get(f"{run}/remarks?pass_name=ssa&applied=false").json()["items"]) == 6


def test_a_run_is_verified_by_default_on_its_target(api, work):
    run = start_run(api, upload(api, {"add.spvasm": ADDITION, "huge.spvasm": assembly(8192)}), targets=[" SIMD8"])
    work()
    assert (api.get(run).json()["targets"], api.get(run).json()["verify"]) == (["simd8"], True)
    (job,) = api.get(f"{run}/jobs?verdict=verified").json()["items"]
    (entry,) = job["entry_points"]
    expected = wavec.compile(wavec.assemble(ADDITION.decode()), target="simd8", verify=True).entry_points[0]
    assert (entry["stats"], entry["coverage"], entry["reason"]) == (asdict(expected.stats), 1, None)
    assert entry["runs"] == expected.verification.runs >= 3
    assert (job["target"], job["stats_target"], job["verify_seconds"] > 0) == ("simd8", "simd8", True)
    assert "verify" not in [phase["name"] for phase in job["phases"]]
    summary = api.get(f"{run}/summary").json()
    assert summary["verdicts"] == {"verified": 1, "mismatch": 0, "inconclusive": 0, "unsupported": 1}
    assert [reason["example"] for reason in summary["reasons"]] == ["huge.spvasm"]


def test_env_per_run_and_per_module_with_assembly_and_no_passes(api, work):
    modules = upload(api, {"a.spvasm": assembly(), "b.SPVASM": assembly(), "c.spvasm": b"\n%x = OpNonsense"})
    modules[1]["env"] = "spv1.3"
    run = start_run(api, modules, env="vulkan1.0", passes=[], profile_memory=True)
    work()
    outputs = {item["name"]: b64decode(item["data"]) for item in api.get(f"{run}/outputs").json()["items"]}
    assert {name: data[5] for name, data in outputs.items()} == {"a.spv": 0, "b.spv": 3}  # The minor version.
    first, second, third = api.get(f"{run}/jobs").json()["items"]
    assert (first["env"], second["env"]) == ("vulkan1.0", "spv1.3")
    assert [phase["name"] for phase in first["phases"]] == ["read", "validate", "write", "free", "select", "allocate"]
    assert all(phase["peak_bytes"] > 0 for phase in first["phases"])
    assert (third["failure"]["kind"], third["failure"]["phase"]) == ("invalid", "assemble")
    assert third["failure"]["diagnostics"][0]["source_line"] == 2


def test_lists_are_paged_and_filtered(api, work, monkeypatch):
    modules = upload(api, {f"{size}.spvasm": assembly(size) for size in range(1, 5)} | {"0.spv": b"junk"})
    runs = [start_run(api, modules, commit=commit) for commit in ("c1", "c2", "c1")]
    work()
    assert [api.get(run).json()["counts"]["compiled"] for run in runs] == [5, 0, 0]
    assert [[run["id"] for run in page] for page in read_pages(api, "runs", commit="c1", limit=1)] == [[3], [1]]
    assert read_pages(api, "runs", project="other") == [[]]
    assert [[job["id"] for job in page] for page in read_pages(api, "runs/1/jobs", limit=2)] == [[1, 2], [3, 4], [5]]
    assert [job["name"] for job in read_pages(api, "runs/1/jobs", status="failed")[0]] == ["0.spv"]
    assert [job["id"] for job in read_pages(api, "runs/1/jobs", name="3.spvasm")[0]] == [4]
    assert list(map(len, read_pages(api, "runs/1/outputs", limit=3))) == [3, 1]
    monkeypatch.setattr("wavemill.store.reads.queries.TRANSFER_BYTES", 1)
    assert list(map(len, read_pages(api, "runs/1/outputs"))) == [1, 1, 1, 1]


def test_bad_requests_name_their_fault_and_store_nothing(api):
    (module,) = upload(api, {"a.spv": b"data"})
    for change, words in [
        ({"modules": []}, "at least one"),
        ({"modules": [module, module]}, "2 modules are named"),
        ({"modules": [{**module, "digest": "0" * 64}]}, "not been uploaded"),
        ({"modules": [{**module, "digest": "\0"}]}, "not a SHA-256"),
        ({"modules": [{**module, "env": "vulkan9"}]}, "a.spv: unknown environment"),
        ({"modules": [{**module, "evn": "spv1.0"}]}, "evn"),
        *(({"modules": [{**module, "name": name}]}, "relative path") for name in ("../a", "/a", "a//b", "a/..")),
        *(({"modules": [{**module, "name": name}]}, "nicode") for name in ("a\0", "a\ud800")),
        ({"modules": [{**module, "name": "é" * 513}]}, "limit of 1024 bytes"),
        ({"rejected": [{"name": "../a", "reason": ""}]}, "relative path"),
        ({"project": ""}, "project is empty"),
        ({"commit": "\0"}, "NUL"),
        ({"env": "vulkan1.2 --nonsense"}, "--nonsense"),
        ({"passes": ["nonsense"]}, "nonsense"),
        ({"targets": ["gfx1"]}, "unknown target 'gfx1'"),
        ({"targets": ["chip.toml"]}, "send its keys and values"),
        ({"targets": [{**CHIP, "wave_size": 5}]}, "wave_size must be"),
        ({"targets": [{**CHIP, "name": "../up"}]}, "name must be"),
        ({"targets": [CHIP, {**CHIP, "max_vgprs": 32}]}, "two different targets"),
        ({"pases": []}, "pases"),
    ]:
        assert_refused(api.post("runs", content=dumps({"modules": [module], **change}), headers=JSON), 422, words)
    assert_refused(api.post("runs", content="{", headers=JSON), 422, "JSON")
    assert_refused(api.post("runs", data={"modules": "a"}), 422, "Content-Type: application/json")
    assert_refused(api.post("modules", json={"modules": ["not base64!"]}), 422, "modules.0")
    assert_refused(api.put(f"modules/{'0' * 64}", content=b"data"), 422, module["digest"])
    assert api.get("runs").json()["items"] == []

    run = start_run(api, [module])
    for path, status, words in [
        ("runs/2", 404, "no run 2"),
        (f"runs/{10**17}/jobs", 404, "no run"),
        (f"runs/{10**30}", 422, "run_id"),
        (f"{run}/jobs/{10**17}", 404, "no job"),
        (f"{run}/jobs?cursor=x", 422, "not a cursor"),
        (f"{run}/jobs?name=%00", 422, "NUL"),
        (f"{run}/jobs?limit=1001", 422, "1000"),
        (f"{run}/findings?job_id={10**17}", 404, "no job"),
        (f"{run}/findings?code=%00", 422, "NUL"),
        (f"{run}/outputs?target=gfx9", 404, "its output is portable"),
        ("runs?project=%00", 422, "NUL"),
    ]:
        assert_refused(api.get(path), status, words)
    assert api.get(f"{run}/outputs?cursor={10**17}").json()["items"] == []


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_openapi_types_every_answer(api):
    paths = api.get("http://testserver/openapi.json").json()["paths"]
    assert "/api/v1/runs/{run_id}/jobs" in paths
    for path, operations in paths.items():
        for operation in operations.values():
            for status, answer in operation["responses"].items():
                assert status == "204" or all(body["schema"] for body in answer["content"].values()), (path, status)
