"""What routes get from the application."""

from typing import Annotated

from fastapi import Depends, Header, Request

from wavemill.dispatch import Dispatcher
from wavemill.model.limits import Limits
from wavemill.store.database import Database


async def _database(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


async def _dispatcher(request: Request) -> Dispatcher:
    dispatcher: Dispatcher = request.app.state.dispatcher
    return dispatcher


async def _limits(request: Request) -> Limits:
    limits: Limits = request.app.state.limits
    return limits


IdempotencyKey = Annotated[
    str | None, Header(description="Any text. A request that is repeated with the same key has its effect once.")
]
Allowance = Annotated[Limits, Depends(_limits)]
Store = Annotated[Database, Depends(_database)]
Workers = Annotated[Dispatcher, Depends(_dispatcher)]
