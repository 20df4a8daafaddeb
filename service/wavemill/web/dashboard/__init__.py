"""The web dashboard. Commands use its links and its report, so importing the package brings in no web framework."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastapi import FastAPI


def add_dashboard(app: "FastAPI") -> None:
    from wavemill.web.dashboard.site import router

    app.include_router(router)
