"""A comparison in whichever format is asked for."""

from collections.abc import Iterable
from typing import Literal

from pydantic_core import to_json

from wavemill.model.comparisons import Comparison
from wavemill.reports.documents import as_markdown, as_text
from wavemill.reports.junit import as_junit
from wavemill.reports.rows import JobsOf, as_csv, as_shader_db

Format = Literal["text", "json", "markdown", "html", "junit", "csv", "shader-db", "shader-db-base"]

MEDIA_TYPES: dict[Format, str] = {
    "text": "text/plain",
    "json": "application/json",
    "markdown": "text/markdown",
    "html": "text/html",
    "junit": "application/xml",
    "csv": "text/csv",
    "shader-db": "text/plain",
    "shader-db-base": "text/plain",
}


def render(format: Format, comparison: Comparison, jobs_of: JobsOf) -> Iterable[str]:
    match format:
        case "text":
            return as_text(comparison)
        case "json":
            return [to_json(comparison, ensure_ascii=True).decode(), "\n"]
        case "markdown":
            return as_markdown(comparison)
        case "html":
            from wavemill.reports.html import as_html  # Brings in Jinja.

            return [as_html(comparison)]
        case "junit":
            return [as_junit(comparison, jobs_of(comparison.head.id))]
        case "csv":
            return as_csv(comparison, jobs_of)
        case "shader-db":
            return as_shader_db(comparison, comparison.figures_run_ids[1], jobs_of)
        case "shader-db-base":
            return as_shader_db(comparison, comparison.figures_run_ids[0], jobs_of)
