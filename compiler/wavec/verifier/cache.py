"""Keeps studies, so that another target, or another build of the compiler, pays only for its own side."""

import hashlib
import json
import os
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from typing import Final

from wavec.verifier.cases import Buffers
from wavec.verifier.encoding import from_json, to_json
from wavec.verifier.trials import Study

_KEPT_BYTES: Final = 4 << 20
# All that a study depends on. The passes and the back end are not among it.
SOURCES: Final = (
    *(f"{package}/**/*.py" for package in ("spirv", "ir", "simulator", "verifier")),
    "simulator/engine/*.pxi",
    "analysis/subgroup_forms.py",
)
# Writing a byte and reading it again takes about 12 units of work. Most small shaders are quicker to study anew.
_LEAST_WORK_PER_BYTE: Final = 20

_recent: dict[str, Study] = {}
_lock = threading.Lock()


@cache
def _own_digest() -> bytes:
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(path for pattern in SOURCES for path in root.glob(pattern)):
        digest.update(path.read_bytes())
    return digest.digest()


class Shelf:
    """The studies of one module with the same given inputs. They are kept in memory, and in the first of `folders`."""

    def __init__(
        self, spirv: bytes, fixed: dict[int, int], buffers: Buffers, effort: int, folders: Sequence[Path]
    ) -> None:
        given = [(binding, [hashlib.sha256(data).digest() for data in buffers[binding]]) for binding in sorted(buffers)]
        self._key = hashlib.sha256(
            spirv + repr((len(spirv), sorted(fixed.items()), given, effort)).encode()
        ).hexdigest()
        self._folders = folders

    def _path(self, folder: Path, name: str) -> Path:
        return folder / f"{hashlib.sha256(_own_digest() + name.encode()).hexdigest()}.json"

    def get(self, entry: int, wave_size: int) -> Study | None:
        names = [f"{self._key} {entry} {size}" for size in (0, wave_size)]
        for name in names:
            if (study := _recent.get(name)) is not None:
                return study
        for folder, name in product(self._folders, names):
            if (study := _read(self._path(folder, name))) is not None:
                _remember(name, study)
                return study
        return None

    def put(self, entry: int, study: Study) -> None:
        name = f"{self._key} {entry} {study.wave_size}"
        _remember(name, study)
        if self._folders and study.work >= _LEAST_WORK_PER_BYTE * study.size:
            with suppress(OSError):  # A full disk costs time, not the verdict.
                _write(self._path(self._folders[0], name), study)


def _remember(name: str, study: Study) -> None:
    with _lock:
        size = sum(kept.size for kept in _recent.values()) + study.size
        while _recent and size > _KEPT_BYTES:
            size -= _recent.pop(next(iter(_recent))).size
        _recent[name] = study


def _read(path: Path) -> Study | None:
    """A file starts with the digest of the rest, since the engine trusts what it is given."""
    try:
        digest, _, text = path.read_bytes().partition(b"\n")
        with suppress(OSError):  # Whoever bounds the folder can then tell what is in use.
            os.utime(path)
        return from_json(Study, json.loads(text)) if digest.decode() == hashlib.sha256(text).hexdigest() else None
    except (OSError, ValueError):
        return None


def _write(path: Path, study: Study) -> None:
    text = json.dumps(to_json(study)).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, part = tempfile.mkstemp(dir=path.parent, suffix=".part")
    try:
        with open(descriptor, "wb") as file:
            file.write(hashlib.sha256(text).hexdigest().encode() + b"\n" + text)
        os.replace(part, path)
    finally:
        Path(part).unlink(missing_ok=True)
