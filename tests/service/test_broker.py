"""Only WAVEMILL_BROKER_URL picks the broker, and servers and workers check its certificate alike."""

import subprocess
from contextlib import closing, contextmanager

import pytest
import redis
from kombu.exceptions import OperationalError

from support import tools
from support.servers import Redis, free_port, wait_until
from tests.service.cluster import Cluster
from tests.service.helpers import EXAMPLES, report
from wavemill.dispatch.broker import celery_app
from wavemill.dispatch.sweeper import Sweeper
from wavemill.model.errors import RequestError, UnavailableError


@contextmanager
def tls_redis(folder):
    """Yields its port. Its certificate, for localhost, is its own authority."""
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    files = ["-keyout", folder / "key.pem", "-out", folder / "ca.pem"]
    tools.run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", *names, *files)
    port = free_port()
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-cert-file ca.pem --tls-key-file key.pem"
    command = [tools.find("redis-server"), *options.split(), "--tls-auth-clients", "no", "--logfile", "log"]
    with subprocess.Popen([*command, "--requirepass", "a;b/c"], cwd=folder) as process:
        try:
            wait_until(lambda: (folder / "log").exists() and "Ready" in (folder / "log").read_text(), "Redis")
            yield port
        finally:
            process.kill()


def connects(url):
    """For the server's check, and for Celery."""
    answers = []
    with closing(celery_app(url).connection_for_read()) as connection:
        for attempt in (Sweeper(None, url).check, lambda: connection.ensure_connection(max_retries=0)):
            try:
                attempt()
                answers.append(True)
            except (UnavailableError, OperationalError, redis.RedisError) as error:
                assert "CERTIFICATE_VERIFY_FAILED" in str(error)
                answers.append(False)
    return answers


def test_the_certificate_and_the_host_name_are_checked(tmp_path):
    trusted = f"?ssl_ca_certs={tmp_path / 'ca.pem'}"
    with tls_redis(tmp_path) as port:
        for host, query, is_right in (
            ("localhost", "", False),
            ("127.0.0.1", trusted, False),
            ("localhost", trusted, True),
            ("localhost", "?ssl_cert_reqs=none", True),
        ):
            assert connects(f"rediss://:a%3Bb%2Fc@{host}:{port}/0{query}") == [is_right] * 2, (host, query)


@pytest.mark.parametrize("url", ["redis://localhost?ssl_ca_certs=ca.pem", "rediss://localhost?ssl_cert_reqs=yes"])
def test_a_url_that_only_seems_checked_is_refused(url):
    with pytest.raises(RequestError, match="WAVEMILL_BROKER_URL"):
        celery_app(url)


def test_another_applications_celery_settings_change_nothing(tmp_path, postgres):
    (tmp_path / "celeryconfig.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w')")
    with Redis() as broker, Cluster(tmp_path, postgres, broker) as cluster:
        other = broker.url.rpartition("/")[0] + "/1"
        urls = ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND")
        cluster.env |= {f"CELERY_{name}": other for name in urls}
        cluster.env |= {"CELERY_LOADER": "absent", "CELERY_CONFIG_MODULE": "celeryconfig", "PYTHONPATH": str(tmp_path)}
        cluster.start_api()
        cluster.start_worker(cwd=tmp_path)
        assert report("submit", EXAMPLES[0], "--no-verify", "--wait", env=cluster.env)["run"]["counts"]["ok"] == 1
        with broker.client() as client:
            assert list(client.info("keyspace")) == ["db0"]
    assert not (tmp_path / "imported").exists()
