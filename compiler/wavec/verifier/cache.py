"""Keeps studies, so that another target, or another build of the compiler, pays only for its own side."""

import hashlib
import json
import os
import tempfile
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Final

from wavec.verifier.cases import Buffers
from wavec.verifier.encoding import from_json, to_json
from wavec.verifier.trials import Study

_KEPT_BYTES: Final = 4 << 20
# All that a study depends on. The passes and the back end are not among it.
_PACKAGES: Final = ("spirv", "ir", "simulator", "verifier")

_recent: dict[str, Study] = {}
_lock = threading.Lock()


@cache
def _own_digest() -> bytes:
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(path for package in _PACKAGES for path in (root / package).rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()


class Shelf:
    """The studies of one module with the same given inputs. They are kept in memory, and in any `folder`."""

    def __init__(self, spirv: bytes, fixed: dict[int, int], buffers: Buffers, effort: int, folder: Path | None) -> None:
        given = [(binding, [hashlib.sha256(data).digest() for data in buffers[binding]]) for binding in sorted(buffers)]
        self._key = hashlib.sha256(
            spirv + repr((len(spirv), sorted(fixed.items()), given, effort)).encode()
        ).hexdigest()
        self._folder = folder

    def _path(self, folder: Path, name: str) -> Path:
        return folder / f"{hashlib.sha256(_own_digest() + name.encode()).hexdigest()}.json"

    def get(self, entry: int, wave_size: int) -> Study | None:
        names = [f"{self._key} {entry} {size}" for size in (0, wave_size)]
        for name in names:
            if (study := _recent.get(name)) is not None:
                return study
        for name in names:
            if self._folder is not None and (study := _read(self._path(self._folder, name))) is not None:
                _remember(name, study)
                return study
        return None

    def put(self, entry: int, study: Study) -> None:
        name = f"{self._key} {entry} {study.wave_size}"
        _remember(name, study)
        if self._folder is not None:
            with suppress(OSError):  # A full disk costs time, not the verdict.
                _write(self._path(self._folder, name), study)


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
        os.utime(path)
        return from_json(Study, json.loads(text)) if digest.decode() == hashlib.sha256(text).hexdigest() else None
    except (OSError, ValueError):
        return None


def _write(path: Path, study: Study) -> None:
    text = json.dumps(to_json(study)).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as file:
        file.write(hashlib.sha256(text).hexdigest().encode() + b"\n" + text)
    os.replace(file.name, path)
