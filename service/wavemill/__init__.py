"""The Wavemill service. Its public surface is the `wavemill` command, the HTTP API and the names in `__all__`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wavemill.client.public import Client
    from wavemill.errors import ForbiddenError, NotFoundError, RequestError, UnavailableError, WavemillError
    from wavemill.gate.records import Comparison, History
    from wavemill.records import Finding, Job, Output, PermutationReport, Remark, Run, Summary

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

_HOMES = {"Client": "client.public", "Comparison": "gate.records", "History": "gate.records"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the commands and the workers do not pay for them."""
    if name not in __all__:
        raise AttributeError(f"module 'wavemill' has no attribute {name!r}")
    return getattr(import_module(f"wavemill.{_HOMES.get(name, 'errors' if 'Error' in name else 'records')}"), name)
