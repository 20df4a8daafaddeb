"""The `wavemill` command."""

import os
import sys
from collections.abc import Callable

from wavemill.errors import WavemillError
from wavemill.text import printable

EXIT_SHADER_FAILED = 1
EXIT_CANNOT_RUN = 2


def main() -> None:
    from wavemill.cli.commands import app

    run_command("wavemill", app)


def run_command(name: str, app: Callable[..., object]) -> None:
    """Status 1 means that a shader failed, so nothing else may end with it: not even a fault of ours."""
    try:
        app(prog_name=name)
    except WavemillError as error:
        print(f"{name}: error: {printable(str(error))}", file=sys.stderr)
        sys.exit(EXIT_CANNOT_RUN)
    except OSError as error:
        print(f"{name}: error: {printable(str(error))}", file=sys.stderr)
        # Standard output may be what failed, and flushing it at exit would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(EXIT_CANNOT_RUN)
    except Exception:
        sys.excepthook(*sys.exc_info())
        sys.exit(EXIT_CANNOT_RUN)
