"""The questions that finding the inputs puts to the file system.

Whatever decides a run must be asked through here, or a build would miss that it has changed. It imports little, since
a build that has nothing to do asks them all again.
"""

import hashlib
import os
import unicodedata
from collections.abc import Callable
from contextlib import suppress

from wavemill.config.observations import current_observations, observed

CONFIG_NAME = "wavemill.toml"
TUNING_NAME = "wavemill-tuning.toml"


@observed
def is_file(path: str) -> bool:
    return os.path.isfile(path)


@observed
def is_folder(path: str) -> bool:
    return os.path.isdir(path)


@observed
def exists(path: str) -> bool:
    """A link does, wherever it leads."""
    return os.path.lexists(path)


@observed
def real_path(path: str) -> str:
    return os.path.realpath(path)


@observed
def entries(folder: str) -> list[tuple[str, bool, str | None]]:
    """In order, each name with whether it is a folder, and for a link where it leads."""
    with os.scandir(folder) as listing:
        return sorted(
            (entry.name, os.path.isdir(entry.path), os.path.realpath(entry.path))
            if entry.is_symlink()
            else (entry.name, entry.is_dir(), None)
            for entry in listing
        )


@observed
def config_in(folder: str) -> str | None:
    with suppress(OSError):
        names = [name for name in os.listdir(folder) if name.lower() == CONFIG_NAME]
        return os.path.join(folder, max(names)) if names else None
    return None


def folded(name: str) -> str:
    """One spelling for those that Windows and macOS take to be the same."""
    return unicodedata.normalize("NFC", name).casefold()


def by_folded_name(folder: str) -> dict[str, str]:
    with suppress(OSError):
        return {folded(name): name for name in sorted(os.listdir(folder))}
    return {}


def with_any_case(path: str, listing: Callable[[str], dict[str, str]] = by_folded_name) -> str | None:
    """The file at this absolute path if letter case does not count. `listing` may be a cache of the default."""
    found: str | None = os.sep
    for part in filter(None, path.split(os.sep)):
        if found and not os.path.lexists(os.path.join(found, part)):
            part = listing(found).get(folded(part), "")
        found = os.path.join(found, part) if found and part else None
    if observations := current_observations():
        observations.add(with_any_case, [path], found)
    return found


@observed
def content(path: str) -> str | None:
    """Its digest, or None unless it is a regular file that can be read."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb", buffering=0) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def input_content(path: str) -> str | None:
    """The same question under a name of its own, for the files that a depfile lists."""
    return content(path)


def note_input(path: str, data: bytes | None = None) -> None:
    """With no `data`, call it before another reader opens the file."""
    if observations := current_observations():
        digest = content(path) if data is None else hashlib.sha256(data).hexdigest()
        if os.path.isfile(path):
            observations.add(input_content, [os.path.abspath(path)], digest)
        elif os.path.exists(path) and not os.path.isdir(path):  # A pipe cannot be read a second time.
            observations.is_reliable = False
        else:
            observations.add(content, [path], None)


def note_scratch(folder: str) -> None:
    """What is in it stands for a file that has been noted."""
    if observations := current_observations():
        observations.ignore_under(folder)
