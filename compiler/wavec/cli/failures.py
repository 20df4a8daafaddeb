"""How a failure is shown, and the exit status it gives."""

import sys

from wavec.cli.files import display_name
from wavec.errors import AssemblyError, Error, InvalidModuleError, UsageError

FINE = 0
BAD_SHADER = 1
USAGE_OR_IO = 2


def exit_status(error: Exception) -> int:
    return USAGE_OR_IO if isinstance(error, UsageError | OSError | MemoryError) else BAD_SHADER


def report_failure(name: str, error: Exception) -> int:
    """Tell standard error what went wrong with the input `name`, and return the exit status."""
    if not isinstance(error, BrokenPipeError):  # The reader, such as `head`, has had enough.
        place = _place(display_name(name), error)
        for diagnostic in error.diagnostics if isinstance(error, InvalidModuleError) else [_cause(error)]:
            print(f"{place}: error: {diagnostic}", file=sys.stderr)
    return exit_status(error)


def failure_records(error: Exception) -> list[dict[str, object]]:
    """The same as JSON objects, which all have the same keys."""
    from dataclasses import asdict

    from wavec.records.diagnostic import Diagnostic

    line, column = (error.line, error.column) if isinstance(error, AssemblyError) else (None, None)
    if isinstance(error, InvalidModuleError):
        diagnostics = error.diagnostics
    else:
        code = "assembly" if isinstance(error, AssemblyError) else "io" if isinstance(error, OSError) else "internal"
        diagnostics = [Diagnostic(code=code, message=_cause(error))]
    return [asdict(diagnostic) | {"line": line, "column": column} for diagnostic in diagnostics]


def short_cause(error: Exception) -> str:
    """Words that many files can share, for a summary."""
    if isinstance(error, AssemblyError):
        return "the assembly has a syntax error"
    if not isinstance(error, InvalidModuleError):
        return _cause(error).partition("\n")[0]
    first = error.diagnostics[0]
    says_what_it_is = first.code == "binary.empty" or first.message.startswith(("this is", "not a SPIR-V binary"))
    return first.message.partition(":")[0] if says_what_it_is else f"the module is invalid [{first.code}]"


def _place(name: str, error: Exception) -> str:
    if isinstance(error, AssemblyError):
        return f"{name}:{error.line}:{error.column}"
    if isinstance(error, OSError) and error.filename is not None:
        return str(error.filename)
    return "wavec" if isinstance(error, UsageError) else name


def _cause(error: Exception) -> str:
    if isinstance(error, AssemblyError):
        return error.message
    if isinstance(error, OSError):
        return error.strerror or str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    return str(error) if isinstance(error, Error) else f"internal error: {error!r}"
