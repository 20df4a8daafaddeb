"""What routes get from the application."""

from typing import Annotated, Any

from fastapi import Depends, Header, Request

from wavemill.dispatch import Dispatcher
from wavemill.model.limits import Limits
from wavemill.store.database import Database


def app_state(name: str) -> Any:
    """A dependency on what `create_app` has put into the application's state."""

    async def read(request: Request) -> Any:
        return getattr(request.app.state, name)

    return Depends(read)


IdempotencyKey = Annotated[
    str | None, Header(description="Any text. A request that is repeated with the same key has its effect once.")
]
Allowance = Annotated[Limits, app_state("limits")]
Store = Annotated[Database, app_state("database")]
Workers = Annotated[Dispatcher, app_state("dispatcher")]
