"""The workers and the queue. A token for some projects sees only their share of it."""

from collections import Counter
from datetime import UTC, datetime

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response

from wavemill.api.access import Who
from wavemill.api.context import Store
from wavemill.dashboard.serving import PageRoute, page
from wavemill.store.queue.workers import list_workers
from wavemill.store.reports.queries import visible_to
from wavemill.store.tables import chunks, projects, runs

_RUNS_SHOWN = 100

router = APIRouter(route_class=PageRoute)


@router.get("/workers")
def show_workers(request: Request, database: Store, caller: Who) -> Response:
    lease, count = chunks.c.lease_expires_at, sa.func.count()
    states = {"waiting": lease.is_(None), "held": lease >= database.now, "expired": lease < database.now}
    counts = [count.filter(state).label(name) for name, state in states.items()]
    visible = sa.select().select_from(chunks.join(runs).join(projects)).where(visible_to(caller))
    about = *runs.c["id", "commit", "total", "ok", "failed", "created_at", "state"], projects.c.name
    by_run = visible.add_columns(*about, *counts).group_by(*about).order_by(runs.c.id).limit(_RUNS_SHOWN)
    with database.read() as connection:
        totals = connection.execute(visible.add_columns(*counts)).one()
        queue = connection.execute(by_run).all()
        busy = Counter(connection.scalars(visible.add_columns(chunks.c.worker).where(states["held"])))
    values = {"workers": list_workers(database), "totals": totals, "queue": queue, "busy": busy}
    return page(request, "workers.html", now=datetime.now(UTC), **values)
