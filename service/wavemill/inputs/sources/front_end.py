"""Find the program that turns GLSL and HLSL into SPIR-V."""

import os
import re
import shutil
import subprocess
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from wavemill.model.digests import digest_of
from wavemill.model.errors import MachineError

PHASE = "front-end"
MISSING = (
    "GLSL and HLSL need glslang or glslc where they are compiled, and neither is on PATH or named by "
    "WAVEMILL_FRONT_END; install one with `apt install glslang-tools` or `conda install -c conda-forge glslang`"
)
_PROGRAMS = ("glslang", "glslangValidator", "glslc")
_VERSION_SECONDS = 30


class FrontEnd(NamedTuple):
    program: str
    is_glslc: bool
    version: str
    """Part of the cache key."""


def find_front_end() -> FrontEnd:
    chosen = os.environ.get("WAVEMILL_FRONT_END")
    faults = []
    for program in filter(None, map(shutil.which, [chosen] if chosen else _PROGRAMS)):
        try:
            return _identify(os.path.abspath(program), os.stat(program).st_ctime_ns)
        except (OSError, subprocess.SubprocessError) as error:
            faults.append(f"the front end {program} does not run: {error}")
    raise MachineError(faults[0] if faults else MISSING)


def front_end_version() -> str | None:
    with suppress(MachineError):
        return find_front_end().version
    return None


@lru_cache(maxsize=8)
def _identify(program: str, _changed_at: int) -> FrontEnd:
    banner = subprocess.run([program, "--version"], capture_output=True, check=True, timeout=_VERSION_SECONDS).stdout
    is_glslc = not banner.startswith(b"Glslang")
    number = re.search(rb"\d+(\.\d+)+", banner)
    words = "glslc" if is_glslc else "glslang", number[0].decode() if number else "", f"({digest_of(banner)[:8]})"
    return FrontEnd(program, is_glslc, " ".join(filter(None, words)))
