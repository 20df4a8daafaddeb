"""A failure as JSON. This is apart from `failures` so that `wavec opt` need not load `dataclasses`."""

from dataclasses import asdict

from wavec.cli.failures import cause_of
from wavec.errors import AssemblyError, InvalidModuleError
from wavec.records.diagnostic import Diagnostic


def failure_records(error: Exception) -> list[dict[str, object]]:
    """The objects all have the same keys."""
    line, column = (error.line, error.column) if isinstance(error, AssemblyError) else (None, None)
    if isinstance(error, InvalidModuleError):
        diagnostics = error.diagnostics
    else:
        code = "assembly" if isinstance(error, AssemblyError) else "io" if isinstance(error, OSError) else "internal"
        diagnostics = [Diagnostic(code=code, message=cause_of(error))]
    return [asdict(diagnostic) | {"line": line, "column": column} for diagnostic in diagnostics]
