"""Which front end compiles a source, and where each is installed. Nothing is loaded here."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from glob import escape, glob
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from wavemill.inputs.sources.shaderc_library import glslc_beside, shaderc_library
from wavemill.model.digests import digest_of
from wavemill.model.errors import MachineError
from wavemill.model.toolchain_ids import front_end_of

PHASE = "front-end"
NEEDS_DXC = "front-end.needs-dxc"
"""The code of an error in HLSL that only DXC can compile."""
CHOICES = {"glslang": ("glslang",), "slang": ("slang",), "dxc": ("dxc",), "hlsl": ("dxc", "slang")}
"""What a source may ask for, and the front ends that will do, best first."""
NO_FRONT_END = "none"
"""In place of a choice, where the run's toolchain compiles the source itself."""
MISSING = {
    "glslang": (
        "GLSL needs the library libshaderc where it is compiled, which glslang-tools does not hold; install it with "
        "`apt install glslc` or `conda install -c conda-forge shaderc`, or name it in WAVEMILL_FRONT_END"
    ),
    "slang": "Slang needs its library where it is compiled; install Wavemill with its extra: `pip install '.[slang]'`",
    "dxc": "the front end dxc is not on PATH where sources are compiled; it comes with the Vulkan SDK",
    "hlsl": (
        "HLSL needs dxc on PATH or else Slang (the extra `wavemill[slang]`) where it is compiled; "
        'for the older HLSL of glslang, set front_end = "glslang" in wavemill.toml'
    ),
}
_SLANG_LIBRARY = re.compile(r"libslang-compiler(?:\.so)?\.0\.(\d[.\d]*?)(?:\.dylib)?")


class InstalledFrontEnd(NamedTuple):
    name: str
    path: str
    """Of its library or program."""
    version: str
    """It starts with the name, differs whenever the SPIR-V might, and is part of the cache key."""


def choice_for(language: str, named: str | None, toolchain: str | None = None) -> str | None:
    """None for SPIR-V and its assembly. A registered front end that will do is the choice itself."""
    default = {"glsl": "glslang", "hlsl": "hlsl", "slang": "slang"}.get(language)
    choice = None if named == NO_FRONT_END else default and (named or default)
    return toolchain if choice and front_end_of(toolchain) in CHOICES[choice] else choice


def version_of(choice: str, installed: Mapping[str, str]) -> str | None:
    return choice if front_end_of(choice) else installed.get(choice)


def find_front_end(choice: str) -> InstalledFrontEnd:
    for name in CHOICES[choice]:
        if found := _FINDERS[name]():
            return found
    raise MachineError(MISSING[choice])


def front_end_versions(choices: Iterable[str] = CHOICES) -> dict[str, str]:
    """Of those that this machine has."""
    versions = {}
    for choice in choices:
        with suppress(MachineError):
            versions[choice] = find_front_end(choice).version
    return versions


def _find_shaderc() -> InstalledFrontEnd | None:
    if not (library := shaderc_library()):
        return None
    try:
        return _identify_shaderc(library, os.stat(os.path.dirname(library)).st_ctime_ns, os.stat(library).st_ctime_ns)
    except OSError as error:
        raise MachineError(f"cannot read {error.filename}: {error.strerror}") from error


@lru_cache(maxsize=8)
def _identify_shaderc(library: str, *_changed_at: int) -> InstalledFrontEnd:
    """It has no call that gives its version, and glslang may be in it, in a library beside it or in glslc."""
    with open(library, "rb") as file:
        code = file.read()
    if needed := re.search(rb"libglslang\.so[.\d]*", code):
        with suppress(FileNotFoundError), open(f"{os.path.dirname(library)}/{needed[0].decode()}", "rb") as file:
            code += file.read()
    elif program := glslc_beside(library):
        with open(program, "rb") as file:
            code += file.read()
    number = re.search(rb"glslang Khronos\.( \d+(\.\d+)+)", code)
    version = f"glslang{number[1].decode() if number else ''} ({digest_of(code)[:8]})"
    return InstalledFrontEnd("glslang", library, version)


def _find_slang() -> InstalledFrontEnd | None:
    """The wheel of slangpy holds it. Importing that package would load a graphics library too."""
    package = find_spec("slangpy")
    for folder in (package and package.submodule_search_locations) or ():
        for name in os.listdir(folder):
            if version := _SLANG_LIBRARY.fullmatch(name):
                return InstalledFrontEnd("slang", os.path.join(os.path.abspath(folder), name), f"slang {version[1]}")
    return None


def _find_dxc() -> InstalledFrontEnd | None:
    """The program is a thin shell around a library, which lies beside it or in `../lib`."""
    if not (program := shutil.which("dxc")):
        return None
    folder = os.path.dirname(os.path.realpath(program))
    libraries = [path for place in (".", "../lib") for path in glob(f"{escape(folder)}/{place}/libdxcompiler*")]
    paths = sorted({os.path.realpath(path) for path in (program, *libraries) if os.path.isfile(path)})
    try:
        digest = _digest_of_files(*((path, os.stat(path).st_ctime_ns) for path in paths))
    except OSError as error:
        raise MachineError(f"cannot read {error.filename}: {error.strerror}") from error
    return InstalledFrontEnd("dxc", os.path.abspath(program), f"dxc ({digest})")


@lru_cache(maxsize=8)
def _digest_of_files(*paths_and_times: tuple[str, int]) -> str:
    return digest_of("".join(sorted(digest_of(Path(path).read_bytes()) for path, _ in paths_and_times)).encode())[:8]


_FINDERS: dict[str, Callable[[], InstalledFrontEnd | None]] = {
    "glslang": _find_shaderc,
    "slang": _find_slang,
    "dxc": _find_dxc,
}
