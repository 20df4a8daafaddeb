"""Limits, repeated requests and cancelling, through the API on both databases."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields

import pytest
from fastapi.testclient import TestClient

from tests.service.helpers import IdleDispatcher, assembly, report, server, wavemill, write_files
from tests.service.made_up import drain
from wavemill.model.digests import digest_of
from wavemill.model.limits import MIB, Limits
from wavemill.model.requests import ModuleRef, RejectedFile, RunRequest, SourceRef
from wavemill.operations.submit.admission import DIGESTED_FIELDS, DIGESTED_IF_GIVEN, Idempotency
from wavemill.store.uploads import add_modules
from wavemill.web.api.archives import ArchiveOptions
from wavemill.web.app import create_app

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def api(database):
    limits = Limits(module_mib=1, request_mib=2, modules_per_run=6, queued_jobs=4)
    return TestClient(create_app(database, IdleDispatcher(), limits=limits), base_url="http://testserver/api/v1")


@pytest.fixture
def start(api, database):
    def start(names, key=None, **options):
        digests = add_modules(database, [name.encode() for name in names])
        modules = [{"name": name, "digest": digest} for name, digest in zip(names, digests, strict=True)]
        return api.post("runs", json={"modules": modules, **options}, headers={"Idempotency-Key": key} if key else {})

    return start


def refusal(answer):
    return answer.status_code, answer.json()["detail"].rpartition("(")[2].partition(")")[0]


def test_each_limit_is_named(api, start):
    limits = {"module_mib": 1, "request_mib": 2, "modules_per_run": 6, "queued_jobs": 4, "unpacked_mib": 1024}
    assert api.get("limits").json() == limits
    data = bytes(MIB + 1)
    assert api.put(f"modules/{digest_of(data[1:])}", content=data[1:]).status_code == 204
    assert refusal(api.put(f"modules/{digest_of(data)}", content=data)) == (413, "WAVEMILL_MAX_MODULE_MIB")
    for body in (data * 2, iter([data, data])):
        assert refusal(api.post("runs", content=body, headers=JSON)) == (413, "WAVEMILL_MAX_REQUEST_MIB")
    assert refusal(start("abcd", targets=["gfx9", "simd8"])) == (413, "WAVEMILL_MAX_MODULES_PER_RUN")
    assert refusal(start("abcde")) == (413, "WAVEMILL_MAX_QUEUED_JOBS")
    assert api.get("runs").json()["items"] == []


def test_a_full_queue_holds_back_only_its_own_project(api, start):
    with ThreadPoolExecutor(4) as pool:
        answers = sorted(pool.map(start, ["abc", "def", "ghi", "jkl"]), key=lambda answer: answer.status_code)
    assert [answer.status_code for answer in answers] == [201, 429, 429, 429]
    assert (refusal(answers[1])[1], answers[1].headers["retry-after"]) == ("WAVEMILL_MAX_QUEUED_JOBS", "30")
    assert start("abc", project="other").status_code == 201
    for _ in range(2):
        assert api.post(f"runs/{answers[0].json()['id']}/cancel").json()["state"] == "cancelled"
    assert start("def").status_code == 201


def test_a_request_that_is_repeated_has_its_effect_once(api, start, database):
    with ThreadPoolExecutor(4) as pool:
        (run,) = {answer.json()["id"] for answer in pool.map(start, ["ab"] * 4, ["key"] * 4)}
    assert f"another request, in run {run}" in start("abc", "key").json()["detail"]
    other = start("ab", "key", project="other").json()["id"]
    drain(database)
    assert [item["id"] for item in api.get("runs").json()["items"]] == [other, run]
    assert api.post(f"runs/{run}/cancel").json()["state"] == "finished"

    def compare(base):
        return api.post("comparisons", json={"base": base, "head": run}, headers={"Idempotency-Key": "key"}).json()

    assert compare(run) == compare(run)
    assert "another request" in compare(other)["detail"]


def test_the_client_keeps_within_the_servers_limits(tmp_path, monkeypatch, store):
    monkeypatch.setenv("WAVEMILL_MAX_REQUEST_MIB", "1")
    padded = {f"{size}.spvasm": assembly(size) + b";" * (size * 300_000) for size in range(1, 5)}
    submit = "submit", write_files(tmp_path / "in", padded), "--no-verify", "--idempotency-key", "build é"
    with server(tmp_path / "log", "-j", 1) as (_, url):
        wavemill(*submit, "--server", url)
        again = report(*submit, "--server", url, "--wait", status=1)
    assert (again["run"]["id"], again["run"]["counts"]["ok"]) == (1, 3)
    assert "limit of 1 MiB" in again["jobs"]["4.spvasm"]["failure"]["message"]


def test_a_request_has_the_digest_that_schema_0004_stored_for_it():
    """Or a key that was used before an upgrade would no longer join its run."""
    request = RunRequest(
        modules=[ModuleRef(name="é.spv", digest="0" * 64, env="vulkan1.1")],
        rejected=[RejectedFile(name="b.spv", reason="it is empty")],
        sources=[SourceRef(name="c.comp", digest="1" * 64, matrix={"N": [1, 2]})],
        project="engine",
        commit="c2",
        ancestors=["c1"],
        targets=["gfx9"],
        passes=["ssa"],
        remarks=True,
        notes=["not a part of it"],
    )

    stored = "ce5f6abf10c31829ca6d89d79dc7cfcba5548211c4df5a089d6c6478c6a836b9"
    assert Idempotency.of("key", request).request_digest == stored
    undigested = {field.name for field in fields(request)} - {"modules", *DIGESTED_FIELDS, *DIGESTED_IF_GIVEN}
    assert undigested == {"baseline_branches", "edits", "skipped", "notes"}
    stored = "ee2e5d72b66f80c01bad0352b443b11ec4e3b5100fa3a0fd5ad5e2dedbde2343"
    assert digest_of(ascii(ArchiveOptions()).encode()) == stored
