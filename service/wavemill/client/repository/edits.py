"""Whether a run is of its commit, or of edits that are not committed yet."""

import hashlib
import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from wavemill.client.repository.git import git
from wavemill.config.observations import observed
from wavemill.inputs.containers import is_container
from wavemill.inputs.disk import CONFIG_NAME, TUNING_NAME
from wavemill.inputs.reading import is_within
from wavemill.inputs.selection import MODULE_SUFFIXES
from wavemill.inputs.sources.kinds import HEADER_SUFFIXES, SOURCE_SUFFIXES

_NAME_DIGITS = 12
_WRITTEN_SUFFIXES = (*SOURCE_SUFFIXES, *HEADER_SUFFIXES, CONFIG_NAME, TUNING_NAME)


class Edits(NamedTuple):
    name: str
    """The same for as long as the working tree stays as it is."""
    example: str
    """The path of a file that differs from the commit."""


class _Status(NamedTuple):
    """Paths are absolute, and go through no link."""

    root: str
    changed: list[str]
    untracked: list[str]

    @property
    def name(self) -> str:
        """It leaves out untracked files that nobody writes by hand, so that outputs and logs do not change it."""
        digest = hashlib.sha256()
        for path in (*self.changed, *filter(_is_written, self.untracked)):
            digest.update(os.fsencode(os.path.relpath(path, self.root)) + b"\0")
            if os.path.isfile(path):
                with suppress(OSError), open(path, "rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:_NAME_DIGITS]


def current_edits() -> str | None:
    """The name that a run of this working tree has, if it is one of edits."""
    status = _read_status()
    return status.name if status and (status.changed or any(map(_is_written, status.untracked))) else None


@observed
def edits_among(given: Sequence[str], read: Sequence[str], has_toolchain: bool) -> Edits | None:
    """`given` are the paths that the user named, and `read` is every file that goes into the run."""
    if (status := _read_status()) is None:
        return None
    folders, files = [os.path.realpath(path) for path in given], _with_link_targets(read)
    differing = (*status.changed, *filter(_is_written, status.untracked))
    edited = [path for path in differing if _shapes_the_run(path, folders, files)]
    if not edited:
        tracked = {os.path.join(status.root, name) for name in _names(git("-C", status.root, "ls-files", "-z"))}
        edited = _added_by_hand([path for path in status.untracked if path in files], tracked)
        if not edited and (has_toolchain or not files <= tracked):  # Something was built, perhaps from any file.
            edited = status.changed
    return Edits(status.name, os.path.relpath(edited[0])) if edited else None


def _read_status() -> _Status | None:
    """None if nothing differs."""
    options = "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=untracked"
    if not (entries := _names(git("status", *options))) or not (root := git("rev-parse", "--show-toplevel")):
        return None
    status = _Status(root, [], [])
    for entry in entries:
        (status.untracked if entry.startswith("??") else status.changed).append(os.path.join(root, entry[3:]))
    return status


def _names(listing: str | None) -> list[str]:
    return listing.split("\0")[:-1] if listing else []


def _with_link_targets(paths: Iterable[str]) -> set[str]:
    real_folder = cache(os.path.realpath)
    places = {os.path.join(real_folder(os.path.dirname(path)), os.path.basename(path)) for path in paths}
    return places | {os.path.realpath(path) for path in places if os.path.islink(path)}


def _shapes_the_run(path: str, folders: Collection[str], files: Collection[str]) -> bool:
    """A file that the run does not read may still have been a shader of the commit, or point to a folder of them."""
    if path in files:
        return True
    if os.path.basename(path).lower() in (CONFIG_NAME, TUNING_NAME):
        return any(is_within(folder, os.path.dirname(path)) or is_within(path, folder) for folder in folders)
    may_be_shaders = _is_written(path) or _is_built(path) or os.path.isdir(path)
    return may_be_shaders and any(is_within(path, folder) for folder in folders)


def _added_by_hand(untracked_inputs: list[str], tracked: Collection[str]) -> list[str]:
    """Untracked modules are taken for a build's, unless they lie where the repository keeps such files."""
    kept_in = {os.path.dirname(path) for path in tracked if _is_built(path)}
    return [path for path in untracked_inputs if not _is_built(path) or os.path.dirname(path) in kept_in]


def _is_written(path: str) -> bool:
    return path.lower().endswith(_WRITTEN_SUFFIXES)


def _is_built(path: str) -> bool:
    return path.lower().endswith(MODULE_SUFFIXES) or is_container(path)
