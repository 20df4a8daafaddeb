"""A comparison as one HTML file. It has no script and loads nothing, since CI hosts often allow neither."""

from importlib.resources import files

from markupsafe import Markup

from wavemill.dashboard.comparing import comparison_values
from wavemill.dashboard.templating import render
from wavemill.gate.records import Comparison


def as_html(comparison: Comparison) -> str:
    style = Markup((files("wavemill.dashboard") / "static/dashboard.css").read_text(encoding="utf-8"))
    return render("report.html", style=style, is_linked=False, **comparison_values(comparison, None))
