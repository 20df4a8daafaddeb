"""Unpack the files that hold many shaders: zip and tar archives, and Fossilize databases."""

import os
from dataclasses import dataclass

from wavemill.model.errors import RequestError
from wavemill.model.requests import RejectedFile

__all__ = ["Unpacked", "is_container", "suffix_for", "unpack"]

_SUFFIXES = (".zip", ".foz", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tbz", ".tar.xz", ".txz")
_SIGNATURES = (
    (0, b"\x81FOSSILIZEDB", ".foz"),
    (0, b"PK\x03\x04", ".zip"),
    (0, b"PK\x05\x06", ".zip"),
    (0, b"\x1f\x8b", ".tar.gz"),
    (0, b"\xfd7zXZ\0", ".tar.xz"),
    (257, b"ustar", ".tar"),  # Before bzip2, whose signature could start a member's name.
    (0, b"BZh", ".tar.bz2"),
)


@dataclass(frozen=True)
class Unpacked:
    refused: list[RejectedFile]
    """Their names differ from each other, and from those of the files that were written."""
    notes: list[str]
    expanded_bytes: int
    """What counted against `max_total_bytes`."""


def is_container(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def suffix_for(head: bytes) -> str | None:
    """The suffix of a container that starts with these 512 bytes."""
    return next((suffix for offset, magic, suffix in _SIGNATURES if head.startswith(magic, offset)), None)


def unpack(path: str, folder: str, *, max_file_bytes: int, max_total_bytes: int, max_files: int) -> Unpacked:
    """Write the members into the empty `folder`. After an exception, what is in it is only fit to delete.

    Messages do not name `path`, which may be a temporary file.
    """
    from wavec.serve.interface import is_lfs_pointer
    from wavemill.inputs.containers.destination import Destination

    destination = Destination(folder, max_file_bytes, max_total_bytes, max_files)
    try:
        with open(path, "rb") as file:
            head = file.read(512)
            if not head:
                raise RequestError("the file is empty")
            if is_lfs_pointer(head):
                raise RequestError("this is a Git LFS pointer, not the file itself: run `git lfs pull`")
            file.seek(0)
            # The content decides, since browsers decompress downloads and keep the name.
            suffix = suffix_for(head) or os.path.splitext(path)[1].lower()
            if suffix == ".zip":
                from wavemill.inputs.containers.zip_archive import unpack_zip

                unpack_zip(file, destination)
            elif suffix == ".foz":
                from wavemill.inputs.containers.fossilize import unpack_fossilize

                unpack_fossilize(file, destination)
            else:
                from wavemill.inputs.containers.tar_archive import unpack_tar

                unpack_tar(file, suffix, destination)
    except OSError as error:
        raise RequestError(f"cannot unpack it: {error.strerror}") from error
    return Unpacked(destination.refused(), destination.notes, destination.expanded_bytes)
