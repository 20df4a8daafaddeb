"""The short cut of `run --quiet`: a command that would only do again what it did last time does nothing.

This runs before the command line is parsed, and imports little. It need not understand the options: only the very same
words, in the same folder and with the same settings, find the record of the earlier command.
"""

import hashlib
import json
import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from wavemill.config.home import home_folder
from wavemill.config.observations import Observations, observed, still_hold
from wavemill.model.errors import WavemillError

_PACKAGES = ("wavec", "wavemill", "wavemill_workers")
_KEPT_SECONDS = 30 * 86_400


@observed
def installation() -> list[tuple[str, int, int, int]]:
    """It differs after any change to our own code, which is quicker to see by the files' times than by their text."""
    files = []
    for package in filter(None, map(find_spec, _PACKAGES)):
        for folder, folders, names in os.walk(os.path.dirname(package.origin or "")):
            folders[:] = set(folders) - {"__pycache__"}
            for path in (f"{folder}/{name}" for name in names):
                status = os.stat(path)
                files.append((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return sorted(files)


def messages_if_unchanged() -> str | None:
    """What this command printed last time, if all that it then saw and wrote is still so."""
    # The whole command will report whatever is wrong. A record of another release may ask what this one cannot answer.
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, ImportError, WavemillError):
        record = json.loads(_record_path().read_bytes())
        if still_hold(record["observations"]):
            return str(record["messages"])
    return None


def remember(observations: Observations, messages: Sequence[str]) -> None:
    """A record that cannot be written only costs the next command its short cut."""
    path = _record_path()
    scratch = path.with_suffix(f".{os.getpid()}")
    record = {"observations": list(observations), "messages": "".join(f"{message}\n" for message in messages)}
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        scratch.write_text(json.dumps(record))
        scratch.replace(path)
        for other in path.parent.iterdir():
            if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                other.unlink()


def _record_path() -> Path:
    settings = sorted((name, value) for name, value in os.environ.items() if name.startswith("WAVEMILL_"))
    command = json.dumps([sys.executable, sys.version, os.getcwd(), sys.argv[1:], settings])
    return home_folder() / "builds" / f"{hashlib.sha256(command.encode()).hexdigest()}.json"
