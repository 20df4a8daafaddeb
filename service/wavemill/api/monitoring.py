"""Health checks and Prometheus metrics. Metrics come from the database, so every server reports the same ones."""

from collections.abc import Iterator

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from wavemill.api.context import Store, Workers
from wavemill.api.messages import Health, Problem
from wavemill.errors import UnavailableError
from wavemill.store.schema import current_revision
from wavemill.store.tables import REVISION
from wavemill.store.totals import Totals, read_totals

router = APIRouter(tags=["monitoring"])


def add_monitoring(app: FastAPI) -> None:
    app.include_router(router)


@router.get("/healthz")
async def check_health() -> Health:
    """The process answers."""
    return Health(status="ok")


@router.get("/readyz", responses={503: {"model": Problem}})
def check_readiness(database: Store, workers: Workers) -> Health:
    """The database has this release's schema, and the broker answers or the local workers are alive."""
    if (revision := current_revision(database)) != REVISION:
        raise UnavailableError(f"the database has schema {revision}, and this server needs {REVISION}")
    workers.check()
    return Health(status="ok")


@router.get("/metrics", response_class=PlainTextResponse, responses={503: {"model": Problem}})
def get_metrics(database: Store) -> Response:
    """Metrics in Prometheus's text format."""
    return Response(generate_latest(_TotalsCollector(read_totals(database))), media_type=CONTENT_TYPE_LATEST)


class _TotalsCollector(Collector):
    def __init__(self, totals: Totals) -> None:
        self._totals = totals

    def collect(self) -> Iterator[Metric]:
        totals = self._totals
        jobs = CounterMetricFamily("wavemill_jobs", "Jobs that have a result.", labels=["status"])
        jobs.add_metric(["ok"], totals.ok)
        jobs.add_metric(["failed"], totals.failed)
        yield jobs
        yield CounterMetricFamily("wavemill_compiles", "Jobs that went to a compiler.", totals.compiled)
        yield CounterMetricFamily("wavemill_cache_hits", "Jobs that took an identical job's result.", totals.cached)
        yield GaugeMetricFamily("wavemill_pending_jobs", "Jobs that wait for a result.", totals.pending_jobs)
        yield GaugeMetricFamily(
            "wavemill_oldest_run_age_seconds", "Age of the oldest unfinished run.", totals.oldest_run_seconds
        )
        yield _by_state("wavemill_runs", "Runs in the store.", totals.runs)
        yield _by_state("wavemill_chunks", "Unfinished chunks of jobs.", totals.chunks)


def _by_state(name: str, documentation: str, counts: dict[str, int]) -> Metric:
    gauge = GaugeMetricFamily(name, documentation, labels=["state"])
    for state, count in counts.items():
        gauge.add_metric([state], count)
    return gauge
