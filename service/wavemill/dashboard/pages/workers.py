"""The workers and the queue. A token for some projects sees only their share of it."""

from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response

from wavemill.api.access import Who
from wavemill.api.context import Store
from wavemill.dashboard.serving import PageRoute, page
from wavemill.store.queue.workers import list_workers
from wavemill.store.reports.backlog import read_backlog

router = APIRouter(route_class=PageRoute)


@router.get("/workers")
def show_workers(request: Request, database: Store, caller: Who) -> Response:
    values = {"workers": list_workers(database), **read_backlog(database, caller)._asdict()}
    return page(request, "workers.html", now=datetime.now(UTC), **values)
