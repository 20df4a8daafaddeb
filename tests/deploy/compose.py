"""docker-compose.yml as docker-compose reads it. That needs no engine."""

import functools
import os
import subprocess

import yaml

from support import tools
from tests.deploy.dockerfile import ROOT

SECRETS = {
    name: f"secret{number}"
    for number, name in enumerate(("POSTGRES_PASSWORD", "REDIS_PASSWORD", "WAVEMILL_ADMIN_TOKEN", "GRAFANA_PASSWORD"))
}


def configure(**variables):
    command = [tools.find("docker-compose"), "--env-file", os.devnull, "config"]
    return subprocess.run(command, cwd=ROOT, env={"PATH": os.defpath, **variables}, capture_output=True, text=True)


@functools.cache
def services():
    done = configure(**SECRETS)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]
