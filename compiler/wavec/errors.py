"""The exceptions that wavec raises."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from wavec.records.diagnostic import Diagnostic


class Error(Exception):
    """The base of every exception that wavec raises on purpose."""


class UsageError(Error, ValueError):
    """The request is wrong whatever the module is: an unknown environment, pass or target."""


class InvalidModuleError(Error):
    """The module is malformed or breaks a rule of its environment."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


NEWER: Final = "grammar.newer"
"""The code of the one diagnostic that is no fault."""
_CANNOT_TELL: Final = "cannot tell whether the module is valid: "


class NewerModuleError(InvalidModuleError):
    """The module has something that the grammar tables lack. Whoever can do without reading it catches this."""

    @property
    def reason(self) -> str:
        return self.diagnostics[0].message.removeprefix(_CANNOT_TELL)


class AssemblyError(Error):
    """Assembly text cannot be parsed. Lines and columns count from 1."""

    def __init__(self, message: str, line: int, column: int) -> None:
        super().__init__(message, line, column)
        self.message = message
        self.line = line
        self.column = column

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.message}"


class SimulationError(Error):
    """A shader cannot be simulated, did not end, or ran into undefined behaviour."""


class InternalError(Error):
    """A fault in wavec itself, such as a pass that left the module invalid."""


def malformed(code: str, offset: int, message: str) -> InvalidModuleError:
    """The error for a fault that stops a binary from being read any further."""
    return InvalidModuleError([diagnostic_at(code, offset, message)])


def unknown(what: str, offset: int) -> NewerModuleError:
    return NewerModuleError([diagnostic_at(NEWER, offset, f"{_CANNOT_TELL}wavec does not know {what}")])


def diagnostic_at(code: str, offset: int, message: str) -> Diagnostic:
    from wavec.records.diagnostic import Diagnostic  # It loads `dataclasses`, which `wavec opt` starts without.

    return Diagnostic(code=code, message=message, offset=offset)
