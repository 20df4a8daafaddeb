"""A SPIR-V compiler. The names in `__all__` are its public interface; every submodule is private."""

from wavec.api import assemble, compile, disassemble, lint, optimize, simulate, validate
from wavec.build import VERSION as __version__
from wavec.errors import (
    AssemblyError,
    Diagnostic,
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
