"""The web dashboard."""

from fastapi import FastAPI


def add_dashboard(app: FastAPI) -> None:
    pass
