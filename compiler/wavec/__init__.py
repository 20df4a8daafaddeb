"""A SPIR-V compiler. The names in `__all__` are its public interface; every submodule is private."""

from typing import TYPE_CHECKING

# Loaded any later, these packages would take the place of the functions of the same names.
import wavec.lint
import wavec.validate
from wavec.build import VERSION as __version__

if TYPE_CHECKING:
    from wavec.api import assemble, compile, disassemble, lint, optimize, simulate, validate
    from wavec.diagnostic import Diagnostic
    from wavec.errors import (
        AssemblyError,
        Error,
        InternalError,
        InvalidModuleError,
        SimulationError,
        UsageError,
    )
    from wavec.findings import Cause, Finding, Lint
    from wavec.remarks import Remark
    from wavec.results import Compilation, EntryPoint, Phase
    from wavec.stats import Stats
    from wavec.verification import Verification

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
]

if not TYPE_CHECKING:
    # Names load on first use, so that a command that needs one submodule does not wait for them all.
    del lint, validate, wavec
    _HOMES = ("errors", "diagnostic", "findings", "remarks", "stats", "verification", "results", "api")

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for home in _HOMES if name in __all__ else ():
            if value := getattr(import_module(f"wavec.{home}"), name, None):
                globals()[name] = value
                return value
        raise AttributeError(f"module 'wavec' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
