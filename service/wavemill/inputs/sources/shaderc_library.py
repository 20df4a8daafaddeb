"""Where libshaderc is installed. It stands apart, since `wavemill-glslc` pays for every import."""

import os
import re
import shutil
import sys
import sysconfig

_SHADERC_NAMES = ("libshaderc.so.1", "libshaderc_shared.so.1", "libshaderc_shared.so", "libshaderc_shared.dylib")
_SHADERC_PROGRAMS = ("glslc", "glslang", "glslangValidator")


def shaderc_library() -> str | None:
    """`WAVEMILL_FRONT_END` names the library, or a program that was installed with it."""
    chosen = os.environ.get("WAVEMILL_FRONT_END")
    if chosen and re.search(r"\.(so[.\d]*|dylib)$", chosen):
        return os.path.abspath(chosen) if os.path.isfile(chosen) else None
    programs = filter(None, map(shutil.which, [chosen] if chosen else _SHADERC_PROGRAMS))
    prefixes = [os.path.dirname(os.path.dirname(os.path.realpath(program))) for program in programs]
    if not chosen:
        prefixes += [sys.prefix, "/usr/local", "/usr"]
    folders = ("lib", f"lib/{sysconfig.get_config_var('MULTIARCH')}", "lib64")
    paths = (os.path.join(prefix, folder, name) for prefix in prefixes for folder in folders for name in _SHADERC_NAMES)
    return next(filter(os.path.isfile, paths), None)


def glslc_beside(library: str) -> str | None:
    """The program that was installed with it, which in Debian 12 holds a part of it."""
    folder = os.path.dirname(library)
    prefix = ".." if os.path.basename(folder).startswith("lib") else "../.."
    return path if os.path.isfile(path := f"{folder}/{prefix}/bin/glslc") else None
