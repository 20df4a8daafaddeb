"""deploy/Dockerfile. With WAVEMILL_FULL=1 its commands are run, which takes root, debootstrap and some minutes."""

import os
import re
import signal
import subprocess
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from support.servers import Redis, free_port, wait_until
from tests.deploy import compose
from tests.deploy.dockerfile import ROOT, build, instructions
from tests.service.helpers import EXAMPLES, descendants, report


def test_the_build_context_is_what_the_dockerfile_copies():
    copies = [rest.split()[:-1] for keyword, rest in instructions() if keyword == "COPY" and "--from" not in rest]
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    admitted = {rule[1:] for rule in rules[rules.index("*") :] if rule.startswith("!")}
    assert {name for names in copies for name in names} == admitted
    assert all((ROOT / name).exists() for name in admitted)


@contextmanager
def container(image, log, ready, command, settings):
    with log.open("w") as output:
        process = subprocess.Popen(image.command(*command, **settings), stdout=output, stderr=output)
    try:
        wait_until(lambda: ready in log.read_text() or process.poll() is not None, ready)
        assert process.poll() is None, log.read_text()
        yield
        os.kill(descendants(process.pid)[0], signal.SIGTERM)
        process.wait(60)
        assert "Traceback" not in log.read_text()
    finally:
        process.kill()


def check_the_compose_services(image, tmp_path, postgres):
    """Their commands, settings and health checks, with only the addresses changed."""
    services, port = compose.services(), free_port()
    with ExitStack() as stack:
        redis = stack.enter_context(Redis())
        login, password, place = re.fullmatch(r"(.*):(\w+)(@.*)", postgres.create_database()).groups()
        addresses = {"WAVEMILL_DATABASE_URL": login + place, "PGPASSWORD": password, "WAVEMILL_BROKER_URL": redis.url}
        migrate, api, worker = (services[name] for name in ("migrate", "api", "worker"))
        image.run(*migrate["command"], **migrate["environment"] | addresses)
        serve = [*api["command"], "--host", "127.0.0.1", "--port", str(port)]
        for service, command, ready in ((api, serve, "serving on"), (worker, worker["command"], "ready with")):
            settings = service["environment"] | addresses
            stack.enter_context(container(image, tmp_path / f"{ready}.log", ready, command, settings))
            image.run(*(word.replace(":8000", f":{port}") for word in service["healthcheck"]["test"][1:]), **settings)
        url = f"http://127.0.0.1:{port}"
        environment = os.environ | {"WAVEMILL_TOKEN": compose.SECRETS["WAVEMILL_ADMIN_TOKEN"]}
        result = report("submit", *EXAMPLES[:4], "--wait", "--server", url, env=environment)
        assert result["run"]["counts"]["ok"] == 4
        assert "wavemill_compiles_total 4.0" in httpx.get(f"{url}/metrics").text


if os.environ.get("WAVEMILL_FULL"):

    def test_the_image_serves_and_compiles(tmp_path, postgres):
        if os.geteuid() != 0:
            pytest.skip("only root can run debootstrap")
        image = build(tmp_path)
        assert image.run("wavec", "--version").endswith("(compiled)\n")
        assert image.run("id", "-un") == "wavemill\n"
        image.path("a.comp").write_text("#version 450\nvoid main() {}\n")
        image.run(
            "sh", "-c", "glslc a.comp -o a.spv && glslangValidator -V a.comp -o b.spv && wavemill run a.spv b.spv"
        )
        check_the_compose_services(image, tmp_path, postgres)
