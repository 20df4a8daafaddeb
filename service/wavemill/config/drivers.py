"""Find the Vulkan drivers that are installed, where Vulkan's loader would, without loading any."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from glob import glob
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from wavemill.model.gpus import RADV

DRIVER_CHILD = "wavemill_workers.child.drivers"

_RADV_MANIFEST = "radeon"
_SEARCH_PATHS = (
    ("XDG_CONFIG_HOME", "~/.config"),
    ("XDG_CONFIG_DIRS", "/etc/xdg"),
    ("", "/etc"),
    ("XDG_DATA_HOME", "~/.local/share"),
    ("XDG_DATA_DIRS", "/usr/local/share:/usr/share"),
)
_DEVICES = ("/sys/class/drm/renderD*/device/modalias", "/sys/bus/pci/drivers/nvidia/*/modalias")
_HEAD_BYTES = 4096
_BUILD_ID = re.compile(rb"\x04\0\0\0.\0\0\0\x03\0\0\0GNU\0", re.DOTALL)


class InstalledDriver(NamedTuple):
    library: str
    identity: str
    """It differs whenever the figures might, and is the same on machines that are set up alike."""


@cache
def installed_drivers() -> dict[str, InstalledDriver]:
    """By provider: the first word of the manifest's name for a device, and `radv` for chips that the machine lacks."""
    found: dict[str, InstalledDriver] = {}
    for manifest in _manifests():
        name = re.split(r"_icd|\.", manifest.name.lower())[0]
        with suppress(OSError, ValueError, KeyError, TypeError):
            if name not in found and (library := next(filter(_is_loadable, _libraries(manifest)), None)):
                build = _build_of(library)
                found[name] = InstalledDriver(str(library), _identity(build, _devices()))
                if name == _RADV_MANIFEST:
                    found[RADV] = InstalledDriver(str(library), _identity(build))
    return found


def _split(paths: str) -> list[Path]:
    return [Path(os.path.expanduser(path)).absolute() for path in paths.split(os.pathsep) if path]


def _manifests() -> list[Path]:
    setting = os.environ.get
    places = _split(setting("VK_DRIVER_FILES") or setting("VK_ICD_FILENAMES") or "")
    if not places:
        folders = [folder for variable, default in _SEARCH_PATHS for folder in _split(setting(variable) or default)]
        places = [*_split(setting("VK_ADD_DRIVER_FILES", "")), *(folder / "vulkan/icd.d" for folder in folders)]
    return [path for place in places for path in (sorted(place.glob("*.json")) if os.path.isdir(place) else [place])]


def _libraries(manifest: Path) -> Iterator[Path]:
    """A path counts from the manifest's folder. A bare name is sought as the dynamic linker does."""
    name = json.loads(manifest.read_bytes())["ICD"]["library_path"]
    if "/" in name:
        yield manifest.parent / name
        return
    yield from (folder / name for folder in _split(os.environ.get("LD_LIBRARY_PATH", "")))
    with suppress(OSError):
        known = os.fsdecode(Path("/etc/ld.so.cache").read_bytes()).split("\0")
        yield from (Path(path) for path in known if path.endswith(f"/{name}"))
    yield from (Path(folder, name) for folder in ("/usr/lib64", "/usr/lib"))


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _is_loadable(library: Path) -> bool:
    """Machines often have a 32-bit twin of each driver. An ELF file starts with its width, and later names its CPU."""
    try:
        theirs, ours = _head(library), _head(Path(sys.executable))
    except OSError:
        return False
    return (theirs[:6], theirs[18:20]) == (ours[:6], ours[18:20])


def _build_of(library: Path) -> bytes:
    """The linker's hash of the library is near its start, which saves reading many megabytes."""
    head = _head(library)
    return head if _BUILD_ID.search(head) else library.read_bytes()


@cache
def _devices() -> bytes:
    return b"".join(sorted({Path(path).read_bytes() for pattern in _DEVICES for path in glob(pattern)}))


@cache
def setup_identity() -> str:
    """Of the code that makes pipelines and names statistics, which decides figures as much as a driver does."""
    workers = find_spec("wavemill_workers")
    files = sorted(Path(workers.origin).parent.glob("child/drivers/*.py")) if workers and workers.origin else []
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:16]


def _identity(*parts: bytes) -> str:
    return hashlib.sha256(b"".join((setup_identity().encode(), *parts))).hexdigest()[:16]
