"""The `wavec` command. Builds run it once per shader, so a subcommand imports only what it uses."""

import gc
import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    if argv is not None:
        return _run(argv)
    # The process is ours, and nearly all that it imports lives until the end. Collecting among that, as it loads and
    # again at exit, would take longer than compiling a small shader.
    gc.disable()
    import wavec.cli.arguments  # noqa: F401

    gc.freeze()
    gc.enable()
    return _run(sys.argv[1:])


def _run(argv: Sequence[str]) -> int:
    from wavec.cli.arguments import parse_arguments
    from wavec.cli.failures import INTERRUPTED, report_failure

    arguments = None
    try:
        arguments = parse_arguments(argv)
        status: int = arguments.run(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        return report_failure(getattr(arguments, "input", "wavec"), error)
    return status
