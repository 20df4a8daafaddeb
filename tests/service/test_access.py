"""Tokens, on every route that the OpenAPI description lists."""

import re
from base64 import b64encode
from contextlib import closing

import httpx
import pytest
from fastapi.testclient import TestClient
from pydantic import SecretStr

from tests.service.helpers import IdleDispatcher, server, wavemill
from tests.service.made_up import drain, submit
from wavemill.api.access import Access
from wavemill.api.app import create_app
from wavemill.digests import digest_of
from wavemill.gate.records import ComparisonRequest
from wavemill.store.gating.comparisons import create_comparison
from wavemill.store.schema import open_database
from wavemill.store.tokens import create_token, revoke_token

SECRET_MODULE = b"the module of project ours"
DIGEST = digest_of(SECRET_MODULE)
PUBLIC = {"/healthz", "/readyz", "/metrics"}
# These tell of no project. What the module routes reveal has a test of its own.
OF_NO_PROJECT = re.compile("/api/v1/(limits|modules|toolchains)")
FOR_ADMINS = {"/api/v1/toolchains", "/api/v1/comparisons/{comparison_id}/acceptances"}
BODIES = {
    "/api/v1/runs": {"project": "ours", "modules": [{"name": "a.spv", "digest": DIGEST}]},
    "/api/v1/comparisons": {"project": "ours", "base": 1, "head": 2},
    "/api/v1/comparisons/{comparison_id}/acceptances": {"reason": "intended"},
    "/api/v1/modules": {"modules": []},
    "/api/v1/modules/missing": {"digests": []},
}


class Service:
    def __init__(self, database, **access):
        self.database = database
        self.api = TestClient(create_app(database, IdleDispatcher(), Access(allow_toolchains=True, **access)))
        for names in (["a.spv", "b.spv"], ["a.spv"]):
            submit(database, dict.fromkeys(names, SECRET_MODULE), project="ours")
            drain(database)
        create_comparison(database, ComparisonRequest(base=1, head=2), allow_toolchains=False)

    def token(self, role, *projects):
        return create_token(self.database, "test", role, projects or None)[1]

    def routes(self):
        paths = self.api.app.openapi()["paths"]
        return [(method, path) for path in paths.keys() - PUBLIC for method in paths[path]]

    def call(self, token, method, path, **options):
        url = re.sub("{.*?}", "1", path.replace("{digest}", DIGEST))
        options = options or {"json": BODIES.get(path), "params": {"project": "ours"}}
        return self.api.request(method, url, headers={"Authorization": f"Bearer {token}"} if token else {}, **options)


@pytest.fixture
def service(database):
    return Service(database)


def test_every_route_refuses_a_missing_unknown_or_revoked_token(service):
    number, revoked = create_token(service.database, "test", "admin", None)
    assert service.call(revoked, "get", "/api/v1/runs").status_code == 200
    revoke_token(service.database, number)
    assert len(service.routes()) > 25
    for route in service.routes():
        for token, words in ((None, "needs a token"), ("wm_guess", "not known"), (revoked, "revoked")):
            answer = service.call(token, *route)
            assert (answer.status_code, words in answer.text) == (401, True), (route, token)
            assert answer.headers["www-authenticate"] == "Bearer"


def test_every_route_asks_for_its_role_and_no_more(service):
    tokens = {role: service.token(role) for role in ("read", "submit", "admin")}
    for method, path in service.routes():
        needed = "read" if method == "get" else "admin" if path in FOR_ADMINS else "submit"
        for role, token in tokens.items():
            status = service.call(token, method, path).status_code
            assert (status == 403) if role != needed else status not in (401, 403), (method, path, role)
            if role == needed:
                break
    assert service.call(service.token("admin", "ours"), "post", "/api/v1/toolchains").status_code == 403


def test_every_route_refuses_another_projects_token(service):
    theirs, ours = service.token("admin", "theirs"), service.token("admin", "ours")
    for route in service.routes():
        if not OF_NO_PROJECT.match(route[1]) and route != ("get", "/api/v1/projects"):
            assert service.call(theirs, *route).status_code in (403, 404), route
            assert service.call(ours, *route).status_code not in (401, 403, 404), route
    for listing in ("projects", "runs", "comparisons"):
        counts = [len(service.call(t, "get", f"/api/v1/{listing}", params={}).json()["items"]) for t in (theirs, ours)]
        assert counts[0] == 0 < counts[1]


def test_no_comparison_reaches_into_another_project(service):
    run = submit(service.database, {"a.spv": SECRET_MODULE}, project="theirs")
    theirs, both = service.token("submit", "theirs"), service.token("submit", "theirs", "ours")
    for body in ({"base": 1, "head": run.id}, {"base": run.id, "head": 1}):
        assert service.call(theirs, "post", "/api/v1/comparisons", json=body).status_code == 404
        number = service.call(both, "post", "/api/v1/comparisons", json=body).json()["id"]
        assert service.call(theirs, "get", f"/api/v1/comparisons/{number}").status_code == 404


def test_knowing_a_digest_gives_no_module(service):
    theirs, colleague = service.token("submit", "theirs"), service.token("submit", "theirs")
    upload = {"modules": [b64encode(SECRET_MODULE).decode()]}
    service.call(service.token("submit", "ours", "theirs"), "post", "/api/v1/modules", json=upload)

    def try_to_use(token, digest):
        missing = service.call(token, "post", "/api/v1/modules/missing", json={"digests": [digest]}).json()["digests"]
        body = {"project": "theirs", "modules": [{"name": "a.spv", "digest": digest}]}
        return missing == [digest], service.call(token, "post", "/api/v1/runs", json=body).status_code

    output = digest_of(b"output")
    assert try_to_use(theirs, DIGEST) == try_to_use(theirs, output) == try_to_use(theirs, "0" * 64) == (True, 422)
    service.call(theirs, "post", "/api/v1/modules", json=upload)
    assert try_to_use(colleague, DIGEST) == (False, 201)


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_a_server_without_tokens_is_open_only_to_its_own_machine_and_site(database):
    service = Service(database, admin_token=SecretStr("operator"))
    assert service.call(None, "post", "/api/v1/runs").status_code == 201
    assert service.call(None, "post", "/api/v1/toolchains").status_code == 403
    assert service.api.post("/api/v1/runs/1/cancel", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    exposed = Service(database, admin_token=SecretStr("operator"), is_exposed=True)
    statuses = [exposed.call(token, "get", "/api/v1/runs").status_code for token in (None, "wrong", "operator")]
    assert statuses == [401, 401, 200]


def test_the_commands(tmp_path, home, store, monkeypatch):
    assert "loopback only" in wavemill("serve", "--host", "0.0.0.0", "--port", 0, status=2)[1]
    with server(tmp_path / "log", "-j", 1) as (_, url):
        assert httpx.get(f"{url}/api/v1/runs").status_code == 200
        secret = wavemill("token", "create", "ci", "--role", "read", "--project", "é")[0].strip()
        assert httpx.get(f"{url}/api/v1/runs").status_code == 401
        monkeypatch.setenv("WAVEMILL_TOKEN", secret)
        assert "yours has the read role" in wavemill("cancel", 1, "--server", url, status=2)[1]
        wavemill("token", "revoke", 1)
        assert "revoked" in httpx.get(f"{url}/api/v1/runs", headers={"Authorization": f"Bearer {secret}"}).text
    assert re.fullmatch(r"  1  \S+  revoked  ci  \(é\)\n", wavemill("token", "list")[0])
    with closing(open_database(str(home / "wavemill.db"))) as database, database.read() as connection:
        assert secret not in str(connection.exec_driver_sql("SELECT * FROM tokens").all())
