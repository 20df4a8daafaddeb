"""The service at 10,000 and 100,000 modules: time, memory, latency, comparing and resubmitting."""

import re
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import wavec
from benchmarks.report import Check, show_table
from support.servers import Postgres, Redis
from tests.service.cluster import Cluster
from tests.service.helpers import ADDITION, descendants, finish, numbered, start, write_files

_LIMIT_MB = 300
_ROUNDS_AT_REST = 20
_ROUTES = (
    *("projects", "runs", "comparisons", "runs/{run}", "runs/{run}/jobs", "runs/{run}/jobs?cursor={middle}"),
    *("runs/{run}/jobs?status=failed", "runs/{run}/jobs?status=pending", "runs/{run}/jobs?verdict=mismatch"),
    *("runs/{run}/jobs?name=0/0.spv", "runs/{run}/findings", "runs/{run}/outputs"),
)
_SHADER = wavec.assemble(ADDITION.decode())
_EDITED = wavec.assemble(ADDITION.decode().replace("%new = OpIAdd", "%new = OpIMul"))


class Service:
    def __init__(self, cluster: Cluster, folder: Path) -> None:
        self.cluster, self.folder = cluster, folder
        self.api, *self.workers = cluster.start_api(), cluster.start_worker(), cluster.start_worker()
        self.latencies = defaultdict(list)

    def write(self, name: str, modules: list[bytes]) -> Path:
        return write_files(self.folder / name, {f"{n // 1000}/{n}.spv": data for n, data in enumerate(modules)})

    def submit(self, folder: Path, *, meanwhile=None) -> float:
        started = time.monotonic()
        options = "--no-verify", "--gpu=model", "--wait", "--commit", folder.name
        client = start("submit", folder, *options, env=self.cluster.env)
        while meanwhile and client.poll() is None:
            meanwhile()
            time.sleep(2)
        finish(client)
        return time.monotonic() - started

    def time_routes(self, run: int, size: int) -> None:
        if self.cluster.http.get(f"/api/v1/runs/{run}").status_code == 404:
            return
        for route in _ROUTES:
            answer = self.cluster.http.get("/api/v1/" + route.format(run=run, middle=size // 2)).raise_for_status()
            self.latencies[route].append(answer.elapsed.total_seconds())


@contextmanager
def fresh_service() -> Iterator[Service]:
    with tempfile.TemporaryDirectory() as name, Postgres() as postgres, Redis() as redis:
        with Cluster(Path(name), postgres, redis) as cluster:
            yield Service(cluster, Path(name))


def peak_mb(*pids: int) -> float:
    peaks = (re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1] for pid in pids)
    return sum(map(int, peaks)) * 1024 / 1e6


def run(size: int) -> list[Check]:
    small = size // 10
    with fresh_service() as service:
        folder = service.write("base", [numbered(_SHADER, n) for n in range(small)])
        small_seconds = service.submit(folder)
        resubmit_seconds = service.submit(folder)
    with fresh_service() as service:
        large_seconds = service.submit(service.write("base", [numbered(_SHADER, n) for n in range(size)]))
        edited = service.write("head", [numbered(_EDITED, n) for n in range(size)])
        service.submit(edited, meanwhile=lambda: service.time_routes(2, size))
        for _ in range(_ROUNDS_AT_REST):
            service.time_routes(2, size)
        answer = service.cluster.http.post("/api/v1/comparisons", json={"base": 1, "head": 2}).raise_for_status()
        assert answer.json()["shaders"]["edited"] == size
        api_mb = peak_mb(service.api.pid)
        worker_mb = max(peak_mb(worker.pid, *descendants(worker.pid)) for worker in service.workers)

    compare_seconds = answer.elapsed.total_seconds()
    slow = {route: statistics.quantiles(times, n=20)[-1] * 1000 for route, times in service.latencies.items()}
    rows = [
        (route, f"{statistics.median(service.latencies[route]) * 1000:.0f}", f"{slow[route]:.0f}") for route in slow
    ]
    show_table(f"Milliseconds to answer, during and after a run of {size:,}", ("Route", "Median", "95%"), rows)
    growth = large_seconds / small_seconds
    return [
        Check(f"the API stays under {_LIMIT_MB} MB", f"{api_mb:.0f} MB", api_mb < _LIMIT_MB),
        Check(f"each worker's processes stay under {_LIMIT_MB} MB", f"{worker_mb:.0f} MB", worker_mb < _LIMIT_MB),
        Check("every route is under 200 ms at 95%", f"{max(slow.values()):.0f} ms", max(slow.values()) < 200),
        Check(f"comparing two runs of {size:,} takes under 5 s", f"{compare_seconds:.1f} s", compare_seconds < 5),
        Check(
            f"{size:,} modules take at most 12 times as long as {small:,}",
            f"{growth:.1f} times ({large_seconds:.0f} s and {small_seconds:.1f} s)",
            growth <= 12,
        ),
        Check(f"resubmitting {small:,} takes under 5 s", f"{resubmit_seconds:.1f} s", resubmit_seconds < 5),
    ]
