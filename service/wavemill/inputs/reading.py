"""Input files, and reading one of them."""

import os
import stat
from typing import NamedTuple

from wavemill.inputs.disk import note_input
from wavemill.model.buffers import Buffers
from wavemill.model.limits import MIB
from wavemill.model.requests import Value


class Archive(NamedTuple):
    folder: str
    """Where it is unpacked. Nothing that it holds can refer to a file outside this."""
    origin: str
    """The archive's own path."""


class InputFile(NamedTuple):
    path: str
    """Absolute."""
    relative: str
    """Its name as the file system spells it, which may not be Unicode."""
    problem: str | None = None
    archive: Archive | None = None
    is_named: bool = False
    """Whether it was given by itself."""
    env: str | None = None
    """From `wavemill.toml`."""
    pipeline_constants: dict[str, Value] | None = None
    """Likewise."""
    buffers: Buffers | None = None
    """Likewise, as absolute paths."""

    @property
    def name(self) -> str:
        return as_name(self.relative)

    @property
    def origin(self) -> str:
        """Its path, as if archives were folders."""
        return self.path if self.archive is None else self.archive.origin + self.path[len(self.archive.folder) :]


class UnusableFileError(Exception):
    pass


def as_name(path: str) -> str:
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def read_file(path: str, max_mib: int, *, only_regular: bool = True) -> bytes:
    data = None
    try:
        status = os.stat(path)
        is_regular = stat.S_ISREG(status.st_mode)
        if only_regular and not is_regular:
            raise UnusableFileError("it is not a regular file")
        if status.st_size > max_mib * MIB:
            raise UnusableFileError(f"its {status.st_size:,} bytes are past the limit of {max_mib} MiB")
        with open(path, "rb", buffering=0 if is_regular else -1) as stream:
            data = stream.read(-1 if is_regular else max_mib * MIB)
        return data
    except OSError as error:
        raise UnusableFileError(f"cannot read the file: {error.strerror}") from error
    finally:
        note_input(path, data)
