"""Styles and scripts. Plotly's comes from its installed package, which is never imported."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

from wavemill import reports
from wavemill.model.errors import NotFoundError

router = APIRouter()


@cache
def _files() -> dict[str, Path]:
    plotly = find_spec("plotly")
    assert plotly and plotly.origin
    charts = Path(plotly.origin).parent / "package_data/plotly.min.js"
    style = Path(reports.__file__).with_name("templates") / "dashboard.css"
    return {path.name: path for path in (*Path(__file__).with_name("static").iterdir(), charts, style)}


def asset_url(name: str) -> str:
    """It changes with the file, so that browsers may keep the file for good."""
    return f"/static/{name}?v={_files()[name].stat().st_mtime_ns:x}"


@router.get("/static/{name}")
def get_asset(name: str) -> FileResponse:
    if name not in _files():
        raise NotFoundError("there is no such file")
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "X-Content-Type-Options": "nosniff"}
    return FileResponse(_files()[name], headers=headers)
