"""Schemathesis sends what the OpenAPI description allows, and what it forbids, to a server that holds some results."""

import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
import uvicorn

from support.servers import free_port, wait_until
from tests.service.helpers import IdleDispatcher
from tests.service.made_up import drain, submit
from wavemill.model.comparisons import ComparisonRequest
from wavemill.operations.compare.comparisons import create_comparison
from wavemill.store.tokens import create_token
from wavemill.web.app import create_app
from wavemill.web.http.access import Access

IS_FULL = bool(os.environ.get("WAVEMILL_FULL"))


@contextmanager
def serving(app):
    port = free_port()
    server = uvicorn.Server(uvicorn.Config(app, port=port, lifespan="off", log_config=None))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        wait_until(lambda: server.started, "the server to start")
        yield f"http://127.0.0.1:{port}"
    finally:
        server.should_exit = True
        thread.join()


@pytest.mark.parametrize("location", ["postgres", *["sqlite"] * IS_FULL], indirect=True)
def test_no_request_gives_a_server_error(database, tmp_path):
    for names in (["a.spv", "b.spv"], ["a.spv"]):
        submit(database, dict.fromkeys(names, b"module"))
        drain(database)
    create_comparison(database, ComparisonRequest(base=1, head=2), allow_toolchains=False)
    _, token = create_token(database, "test", "admin", None)
    # Ids that exist, without which nearly every request would end at its 404.
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"path.run_id" = 1\n"path.comparison_id" = 1\n')
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    effort = ["--max-examples=100"] if IS_FULL else ["--max-examples=8", "--phases=fuzzing", "--seed=1"]
    with serving(create_app(database, IdleDispatcher(), Access(allow_toolchains=True))) as url:
        command = ["run", f"{url}/openapi.json", f"--checks={checks}", "-H", f"Authorization: Bearer {token}", *effort]
        done = subprocess.run(
            [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", *command],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    print(done.stdout)
    assert done.returncode == 0, done.stderr
    assert int(re.search(r"(\d+) generated", done.stdout)[1]) > 100
