"""A SPIR-V compiler. The names in `__all__` are its public interface; every submodule is private."""

from typing import TYPE_CHECKING

from wavec.build import VERSION as __version__

if TYPE_CHECKING:
    from wavec.api import assemble, compile, disassemble, lint, optimize, simulate, validate, verify
    from wavec.errors import (
        AssemblyError,
        Error,
        InternalError,
        InvalidModuleError,
        SimulationError,
        UsageError,
    )
    from wavec.records.diagnostic import Diagnostic
    from wavec.records.findings import Cause, Finding, Lint
    from wavec.records.remarks import Remark
    from wavec.records.results import Compilation, EntryPoint, Phase
    from wavec.records.stats import Stats
    from wavec.records.verdicts import Verification

__all__ = [
    "AssemblyError",
    "Cause",
    "Compilation",
    "Diagnostic",
    "EntryPoint",
    "Error",
    "Finding",
    "InternalError",
    "InvalidModuleError",
    "Lint",
    "Phase",
    "Remark",
    "SimulationError",
    "Stats",
    "UsageError",
    "Verification",
    "__version__",
    "assemble",
    "compile",
    "disassemble",
    "lint",
    "optimize",
    "simulate",
    "validate",
    "verify",
]

if not TYPE_CHECKING:
    # Names load on first use, so that a command that needs one submodule does not wait for them all.
    _RECORDS = ("diagnostic", "findings", "remarks", "stats", "verdicts", "results")
    _HOMES = ("errors", *(f"records.{name}" for name in _RECORDS), "api")

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for home in _HOMES if name in __all__ else ():
            if value := getattr(import_module(f"wavec.{home}"), name, None):
                globals()[name] = value
                return value
        raise AttributeError(f"module 'wavec' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
