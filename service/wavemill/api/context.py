"""What routes get from the application."""

from typing import Annotated

from fastapi import Depends, Request

from wavemill.dispatch import Dispatcher
from wavemill.store.database import Database


async def _database(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


async def _dispatcher(request: Request) -> Dispatcher:
    dispatcher: Dispatcher = request.app.state.dispatcher
    return dispatcher


Store = Annotated[Database, Depends(_database)]
Workers = Annotated[Dispatcher, Depends(_dispatcher)]
