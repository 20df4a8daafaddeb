"""The `wavemill` command."""

import gc
import sys
from collections.abc import Callable

from wavemill.model.errors import WavemillError
from wavemill.model.text import printable

EXIT_SHADER_FAILED = 1
EXIT_CANNOT_RUN = 2
EXIT_INTERRUPTED = 130


def main() -> None:
    # Start-up is mostly imports, and at the default threshold they set off many collections that free nothing.
    gc.set_threshold(100_000)
    try:
        if _has_nothing_to_do():
            return
        from wavemill.cli.commands import app

        run_command("wavemill", app)
    except KeyboardInterrupt:
        sys.exit(EXIT_INTERRUPTED)
    finally:
        gc.freeze()  # Nor is there any use in collecting at exit.


def _has_nothing_to_do() -> bool:
    if sys.argv[1:2] != ["run"] or {"--quiet", "-q"}.isdisjoint(sys.argv):
        return False
    from wavemill.client.unchanged import messages_if_unchanged

    if messages := messages_if_unchanged():
        sys.stderr.write(messages)
    return messages is not None


def run_command(name: str, app: Callable[..., object]) -> None:
    """Status 1 means that a shader failed, so nothing else may end with it: not even a fault of ours."""
    try:
        app(prog_name=name)
    except (WavemillError, OSError) as error:
        print(f"{name}: error: {printable(str(error))}", file=sys.stderr)
        sys.exit(EXIT_CANNOT_RUN)
    except Exception:
        sys.excepthook(*sys.exc_info())
        sys.exit(EXIT_CANNOT_RUN)
