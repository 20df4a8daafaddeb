"""The API in this process, with a worker that runs when it is told to."""

from pathlib import Path

from fastapi.testclient import TestClient

from support.containers import zip_of
from wavemill.dispatch.assignment import assign_here
from wavemill.model.limits import DEFAULT_LIMITS
from wavemill.store.queue.leases import claim
from wavemill.web.app import create_app
from wavemill_workers.work.chunks import run_chunk

EXAMPLE_PROJECT = Path(__file__).parents[2] / "example-project"
HEAD = "#version 450\nlayout(binding = 0) buffer Data { int value; };\n"


def compute(body="", before=""):
    """`before` starts on line 3."""
    return f"{HEAD}{before}\nvoid main() {{ {body} }}\n"


def as_bytes(files):
    return {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}


class Service:
    def __init__(self, database, supervisor, limits=DEFAULT_LIMITS):
        self.database, self.supervisor = database, supervisor
        self.http = TestClient(create_app(database, self, limits=limits), base_url="http://testserver/api/v1")

    def assign(self, wanted):
        return assign_here(wanted, 1)

    def wake(self):
        pass

    def work(self):
        while lease := claim(self.database, "worker", 60):
            assert run_chunk(lease, self.supervisor)

    def post(self, archive, headers=None, **options):
        body = zip_of(as_bytes(archive).items()) if isinstance(archive, dict) else archive
        return self.http.post("archives", content=body, params={"verify": False, **options}, headers=headers)

    def run(self, archive, **options):
        """The jobs by name."""
        return self.finish(self.post(archive, **options))

    def finish(self, answer):
        assert answer.status_code == 201, answer.text
        self.accepted = answer.json()
        self.work()
        run = self.get("")
        counts = run["counts"]
        assert run["state"] == "finished" and counts["ok"] + counts["failed"] == counts["total"]
        return {job["name"]: job for job in self.get("/jobs?limit=1000")["items"]}

    def get(self, path):
        """About the last run."""
        return self.http.get(f"runs/{self.accepted['id']}{path}").raise_for_status().json()

    def output(self, job):
        return self.http.get(f"runs/{self.accepted['id']}/jobs/{job['id']}/output").raise_for_status().content


def failures(jobs):
    return {name: job["failure"]["message"] for name, job in jobs.items() if job["failure"]}
