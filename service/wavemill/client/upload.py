"""Read the input files a batch at a time, and send the store only what it lacks."""

import os
import stat
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from wavemill.client.backend import Backend
from wavemill.client.discovery import InputFile
from wavemill.digests import digest_of
from wavemill.limits import MAX_MODULES_PER_UPLOAD, TRANSFER_BYTES, Limits
from wavemill.records import ModuleRef, RejectedFile


@dataclass
class Uploaded:
    modules: list[ModuleRef] = field(default_factory=list)
    rejected: list[RejectedFile] = field(default_factory=list)
    sent: int = 0
    """Distinct modules that the store lacked."""


class _UnusableFileError(Exception):
    pass


def upload_files(
    backend: Backend,
    files: Sequence[InputFile],
    env_for: Callable[[str], str | None],
    on_progress: Callable[[int], None],
) -> Uploaded:
    uploaded = Uploaded()
    batch: dict[str, bytes] = {}
    batch_bytes = 0
    for count, file in enumerate(files, 1):
        env = env_for(file.name)
        try:
            data = _read(file, backend.limits)
        except _UnusableFileError as error:
            uploaded.rejected.append(RejectedFile(name=file.name, reason=str(error)))
        else:
            digest = digest_of(data)
            uploaded.modules.append(ModuleRef(name=file.name, digest=digest, env=env))
            batch[digest] = data
            batch_bytes += len(data)
        if batch_bytes >= TRANSFER_BYTES or len(batch) == MAX_MODULES_PER_UPLOAD or count == len(files):
            if missing := backend.missing_modules(list(batch)):
                backend.add_modules([batch[digest] for digest in missing])
                uploaded.sent += len(missing)
            batch, batch_bytes = {}, 0
            on_progress(count)
    return uploaded


def _read(file: InputFile, limits: Limits) -> bytes:
    if file.problem:
        raise _UnusableFileError(file.problem)
    try:
        status = os.stat(file.path)
        if not stat.S_ISREG(status.st_mode):
            raise _UnusableFileError("it is not a regular file")
        if status.st_size > min(limits.module_bytes, limits.request_bytes):
            raise _UnusableFileError(
                f"its {status.st_size:,} bytes are past the limit of {min(limits.module_mib, limits.request_mib)} MiB"
            )
        with open(file.path, "rb", buffering=0) as stream:
            data = stream.read()
    except OSError as error:
        raise _UnusableFileError(f"cannot read the file: {error.strerror}") from error
    if not data:
        raise _UnusableFileError("the file is empty")
    return data
