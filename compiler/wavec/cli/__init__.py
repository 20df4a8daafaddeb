"""The `wavec` command. Builds run it once per shader, so a subcommand imports only what it uses."""

from collections.abc import Sequence

from wavec.cli.arguments import build_parser
from wavec.cli.failures import report_failure

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        status: int = arguments.run(arguments)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        return report_failure(getattr(arguments, "input", "wavec"), error)
    return status
