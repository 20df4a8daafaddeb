"""Write a run's optimised modules under a folder, and remove the earlier ones that it has made stale."""

import fcntl
import os
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import BinaryIO

from wavemill.client.embedding import BANNER, as_c, embedded_names
from wavemill.client.ownership import LocalInputs, Owner
from wavemill.inputs.output_record import RECORD_NAME, Entry, OutputRecord, is_unchanged
from wavemill.model.digests import digest_of
from wavemill.model.errors import RequestError
from wavemill.model.jobs import Output
from wavemill.model.text import check_module_name

_NAMES_SHOWN = 20
_Identity = tuple[int, int]


@dataclass
class Written:
    modules: list[str] = field(default_factory=list)
    unchanged: int = 0
    """Of those, the files that held the right bytes already, and were left alone."""
    digests: dict[str, str] = field(default_factory=dict)
    """By path, of every file that is now in place."""
    problems: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    """Stale too, but no longer as they were written."""

    @property
    def count(self) -> int:
        return len(self.modules)

    def targets(self) -> list[str]:
        return sorted(path for path in self.digests if os.path.basename(path) != RECORD_NAME)

    def notes(self) -> Iterator[str]:
        for path in self.removed[:_NAMES_SHOWN]:
            yield f"removed the stale output {path}, whose shader has failed or is gone"
        if len(self.removed) > _NAMES_SHOWN:
            yield f"removed {len(self.removed) - _NAMES_SHOWN:,} more stale outputs"
        for path in self.changed:
            yield f"the shader of {path} has failed or is gone, but the file stays, since it has been changed"


class OutputFolder:
    def __init__(
        self, path: str, owner: Owner | None = None, targets: Sequence[str] = (), embedded_as: str | None = None
    ) -> None:
        """Fails now, before any work is done, if the folder is unusable or an output would replace an input.

        With several `targets`, each gets a subfolder. With no `owner`, nothing is recorded or removed.
        `embedded_as` names the C files that hold all the recorded modules.
        """
        self.path = path
        self._owner = owner
        self._subfolders: dict[str | None, str] = {name: name for name in targets if len(targets) > 1}
        self._spellings: dict[str, str] = {}
        self._inputs: set[str] = set()
        self._embedded_as = embedded_as
        for name in embedded_names(embedded_as) if embedded_as else ():
            _refuse_unless_embedded(os.path.join(path, name))
        if isinstance(owner, LocalInputs):
            self._spellings = owner.spellings
            self._refuse_to_replace(owner)
        try:
            os.makedirs(path, exist_ok=True)
        except OSError as error:
            cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
            raise RequestError(f"cannot write to {path}: {cause}") from error

    def write(self, outputs: Iterable[Output], *, is_whole: bool = True) -> Written:
        """One output that cannot be written does not stop the rest. A run that is not whole makes nothing stale."""
        written = Written()
        try:
            if self._owner is None:
                self._write_all(outputs, written, lambda *_: None)
            else:
                with _locked(self.path):
                    self._write_and_record(outputs, written, self._owner, is_whole)
        except OSError as error:
            written.problems.append(f"cannot write {os.path.join(self.path, RECORD_NAME)}: {error.strerror}")
        return written

    def _write_and_record(self, outputs: Iterable[Output], written: Written, owner: Owner, is_whole: bool) -> None:
        record = OutputRecord(self.path)
        earlier, made = record.read(), list[Entry]()
        journal: BinaryIO | None = None
        with ExitStack() as stack:

            def announce(output: Output, path: str, digest: str, is_new: bool) -> None:
                """Before the file is written, so that a command that is killed leaves none unrecorded."""
                nonlocal journal
                origin = owner.origin_of(output.name)
                made.append(Entry(owner.command, path, output.name, output.target, digest, *origin))
                if journal:
                    journal.write(record.encode(made[-1:], owner.command))
                elif is_new:
                    # Replaced first, so that what is appended to is our own, and whole.
                    _replace(record.path, record.encode([*earlier, *made]))
                    journal = stack.enter_context(open(record.path, "ab", buffering=0))

            fresh = self._write_all(outputs, written, announce)
        made += owner.failures()
        current = {(entry.name, entry.target) for entry in made if entry.digest}
        stale = [
            entry
            for entry in (owner.own(earlier, made) if is_whole else ())
            if entry.path not in fresh and (not entry.digest or (entry.name, entry.target) not in current)
        ]
        settled = self._remove(record, stale, set(fresh.values()), written)
        kept = [entry for entry in earlier if entry.path not in fresh and id(entry) not in settled]
        now = [*kept, *made]
        # Commands that share the folder would otherwise change its order each time.
        data = record.encode(earlier if Counter(earlier) == Counter(now) else now)
        write_if_changed(record.path, data)
        written.digests[record.path] = digest_of(data)
        if self._embedded_as:
            self._embed(self._embedded_as, record, now, written)

    def _embed(self, name: str, record: OutputRecord, entries: Sequence[Entry], written: Written) -> None:
        """Those of other commands too, or commands that share the folder would drop each other's."""
        try:
            modules = {}
            for entry in entries:
                if entry.digest and (path := record.locate(entry)) and is_unchanged(path, entry):
                    modules[entry.path] = Path(path).read_bytes()
            for file, data in as_c(name, modules).items():
                _refuse_unless_embedded(target := os.path.join(self.path, file))
                write_if_changed(target, data)
                written.digests[target] = digest_of(data)
        except RequestError as error:
            written.problems.append(str(error))
        except OSError as error:
            written.problems.append(f"cannot embed the modules of {self.path}: {error.strerror}")

    def _write_all(
        self, outputs: Iterable[Output], written: Written, announce: Callable[[Output, str, str, bool], None]
    ) -> dict[str, _Identity]:
        """Returns the files written, by their paths from the folder."""
        fresh: dict[str, _Identity] = {}
        folders: dict[str, str] = {}
        for output in outputs:
            subfolder = self._subfolders.get(output.target, "")
            relative = os.path.join(subfolder, self._spellings.get(output.name, output.name))
            target = os.path.join(self.path, relative)
            try:
                check_module_name(output.name)
                if subfolder:
                    check_module_name(subfolder)
                folder, base = os.path.split(target)
                if base.lower() == RECORD_NAME:
                    raise RequestError(f"cannot write {target}: that name is for the record of outputs")
                if folder not in folders:
                    os.makedirs(folder, exist_ok=True)
                    folders[folder] = os.path.realpath(folder)
                if os.path.join(folders[folder], base) in self._inputs:
                    raise RequestError(f"cannot write {target}: it is an input")
                digest, same = digest_of(output.data), _holding(target, output.data)
                announce(output, relative, digest, same is None)
                fresh[relative] = same or _replace(target, output.data)
                written.digests[target] = digest
                written.modules.append(target)
                written.unchanged += same is not None
            except RequestError as error:
                written.problems.append(str(error))
            except OSError as error:
                written.problems.append(f"cannot write {target}: {error.strerror}")
        return fresh

    def _remove(self, record: OutputRecord, stale: list[Entry], fresh: set[_Identity], written: Written) -> set[int]:
        """Returns the ids of the entries that need no longer be kept."""
        settled = set()
        changed: dict[str, None] = {}
        for entry in stale:
            shown = os.path.join(self.path, entry.path)
            try:
                path = record.locate(entry) if entry.digest else None
                # Through a link, or where letter case does not count, an old path can lead to a new output.
                if path and path not in self._inputs and _identity(os.lstat(path)) not in fresh:
                    if is_unchanged(path, entry):
                        os.unlink(path)
                        written.removed.append(shown)
                    else:
                        changed[shown] = None
                settled.add(id(entry))
            except OSError as error:
                written.problems.append(f"cannot remove the stale output {shown}: {error.strerror}")
        # After an interruption a file has two entries, of which one matches.
        written.changed = [path for path in changed if os.path.lexists(path)]
        return settled

    def _refuse_to_replace(self, inputs: LocalInputs) -> None:
        if not os.path.isdir(self.path):
            return
        self._inputs = inputs.paths()
        for subfolder, relative in product(self._subfolders.values() or [""], self._spellings.values()):
            if (target := inputs.place(os.path.join(self.path, subfolder, relative))) in self._inputs:
                raise RequestError(f"writing to {self.path} would replace the input {target}; choose another folder")


def write_if_changed(target: str, data: bytes) -> None:
    if not _holding(target, data):
        _replace(target, data)


def _holding(path: str, data: bytes) -> _Identity | None:
    """The file's identity, if it has just these bytes."""
    with suppress(OSError):
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode) and status.st_size == len(data) and Path(path).read_bytes() == data:
            return _identity(status)
    return None


def _replace(target: str, data: bytes) -> _Identity:
    """A reader sees the old file or the new one, never a part."""
    # A short name, since the output's own may be as long as the file system allows.
    scratch = os.path.join(os.path.dirname(target), f".wavemill-{os.urandom(8).hex()}.tmp")
    try:
        with open(scratch, "xb") as stream:
            stream.write(data)
            identity = _identity(os.fstat(stream.fileno()))
        os.replace(scratch, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(scratch)
        raise
    return identity


def _refuse_unless_embedded(path: str) -> None:
    if os.path.isfile(path):
        with open(path, "rb") as file:
            if file.read(len(BANNER)) not in (BANNER, b""):
                raise RequestError(f"--embed would replace {path}, which it did not write; give another --embed-name")


def _identity(status: os.stat_result) -> _Identity:
    return status.st_dev, status.st_ino


@contextmanager
def _locked(folder: str) -> Iterator[None]:
    """Commands that share a folder take turns."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems cannot lock a folder.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
