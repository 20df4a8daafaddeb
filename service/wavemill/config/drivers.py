"""Find the Vulkan drivers that are installed, without loading any."""

import hashlib
import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from wavemill.model.gpus import RADV

_MANIFEST_FOLDERS = ("/etc/vulkan/icd.d", "/usr/local/share/vulkan/icd.d", "/usr/share/vulkan/icd.d")


class InstalledDriver(NamedTuple):
    library: str
    identity: str
    """It differs whenever the figures might."""


@cache
def installed_drivers() -> dict[str, InstalledDriver]:
    """By provider: `radv`, or else the first word of the manifest's name."""
    found: dict[str, InstalledDriver] = {}
    for manifest in _manifests():
        if manifest.name.startswith("radeon_icd"):
            with suppress(OSError, ValueError, KeyError):
                library = manifest.parent / json.loads(manifest.read_bytes())["ICD"]["library_path"]
                identity = hashlib.sha256(library.read_bytes()).hexdigest()[:16]
                found.setdefault(RADV, InstalledDriver(str(library), identity))
    return found


def _manifests() -> list[Path]:
    chosen = os.environ.get("VK_DRIVER_FILES") or os.environ.get("VK_ICD_FILENAMES")
    places = map(Path, chosen.split(os.pathsep) if chosen else _MANIFEST_FOLDERS)
    return [path for place in places for path in (sorted(place.glob("*.json")) if place.is_dir() else [place])]
