"""The Wavemill service. Its public surface is the `wavemill` command, the HTTP API and the names in `__all__`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wavemill.client.public import Client
    from wavemill.model.comparisons import Comparison
    from wavemill.model.errors import ForbiddenError, NotFoundError, RequestError, UnavailableError, WavemillError
    from wavemill.model.history import History
    from wavemill.model.jobs import Finding, Job, Output, Remark
    from wavemill.model.runs import Run
    from wavemill.model.summaries import PermutationReport, Summary

__all__ = [
    "Client",
    "Comparison",
    "Finding",
    "ForbiddenError",
    "History",
    "Job",
    "NotFoundError",
    "Output",
    "PermutationReport",
    "Remark",
    "RequestError",
    "Run",
    "Summary",
    "UnavailableError",
    "WavemillError",
]

_MODULES = (
    "model.errors",
    "model.runs",
    "model.jobs",
    "model.summaries",
    "model.comparisons",
    "model.history",
    "client.public",
)


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the commands and the workers do not pay for them."""
    for module in _MODULES if name in __all__ else ():
        if found := getattr(import_module(f"wavemill.{module}"), name, None):
            return found
    raise AttributeError(f"module 'wavemill' has no attribute {name!r}")
