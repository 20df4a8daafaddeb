"""The outside references, SPIRV-Tools and glslang, found on PATH.

A missing or outdated tool raises `SkipTest` with the reason, which pytest reports as a skip.
An `env` is spirv-val's name with its layout flags, such as `vulkan1.0 --scalar-block-layout`.
"""

import functools
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from unittest import SkipTest

from support import libglslang
from support.libspirv import Reference, UnknownEnvError
from support.libspirv import RefusedError as RefusedError

NEWEST_ENV = "vulkan1.4"
REFERENCE_VERSION = (2026, 4)
"""The SPIRV-Tools whose verdicts wavec aims at."""
_OLDEST_GLSLANG = (12, 0)
_OLDEST_GLSLANG_FOR_DEBUG_INFO = (16, 0)  # Debian 12's writes invalid modules.

may_load_glslang = False
"""Tests set this. Benchmarks do not, since the library would count in their memory figures."""


def find(name: str) -> Path:
    if path := shutil.which(name):
        return Path(path)
    raise SkipTest(f"{name} is not on PATH")


def run(name: str, *arguments: str | Path, stdin: bytes = b"") -> bytes:
    """Run a tool and return its standard output. Raises RefusedError with what it printed if it fails."""
    done = subprocess.run([find(name), *arguments], input=stdin, capture_output=True, timeout=120)
    if done.returncode:
        raise RefusedError(f"{name}: {(done.stdout + done.stderr).decode(errors='replace').strip()}")
    return done.stdout


def installed_file(*patterns: str) -> Path:
    """The first match under a prefix whose bin/ is on PATH."""
    for folder in os.get_exec_path():
        for pattern in patterns:
            if matches := sorted(Path(folder).absolute().parent.glob(pattern)):
                return matches[0]
    raise SkipTest(f"{patterns[0]} is not installed beside any folder on PATH")


def grammar_directory() -> Path:
    """The folder of the Khronos JSON grammars, from the package spirv-headers."""
    return installed_file("include/spirv/unified1/spirv.core.grammar.json").parent


@functools.cache
def version(name: str) -> tuple[int, int]:
    """Such as (2026, 4) for a program of SPIRV-Tools and (16, 6) for glslangValidator."""
    match = re.search(rb"(\d+)\.(\d+)", run(name, "--version"))
    assert match, f"{name} --version shows no version"
    return int(match[1]), int(match[2])


def require(name: str, oldest: tuple[int, int]) -> None:
    if (found := version(name)) < oldest:
        raise SkipTest(f"{name} {found[0]}.{found[1]} is too old: this needs {oldest[0]}.{oldest[1]}")


@functools.cache
def reference(env: str = NEWEST_ENV, *, optimizer: bool = False) -> Reference:
    """SPIRV-Tools in process, some hundred times quicker than starting its programs."""
    name = "libSPIRV-Tools-opt.so" if optimizer else "libSPIRV-Tools-shared.so"
    try:
        return Reference(installed_file(f"lib/{name}", f"lib/*/{name}"), env)
    except UnknownEnvError:
        require("spirv-val", (2025, 1))  # The first release that knows every environment we name.
        raise


def validate(spirv: bytes, env: str = NEWEST_ENV) -> str | None:
    """spirv-val's message, or None if the module is valid."""
    return reference(env).validate(spirv)


def assert_valid(spirv: bytes, env: str = NEWEST_ENV) -> None:
    message = validate(spirv, env)
    assert message is None, f"spirv-val refuses the module in {env}: {message}"


def assemble(text: str, env: str = NEWEST_ENV, *, preserve_ids: bool = False) -> bytes:
    """As spirv-as: the module gets the newest SPIR-V version of `env`."""
    return reference(env).assemble(text, preserve_ids=preserve_ids)


def disassemble(spirv: bytes, *, raw_ids: bool = False) -> str:
    return reference("spv1.6").disassemble(spirv, raw_ids=raw_ids)


def optimize(spirv: bytes, env: str = NEWEST_ENV, flags: Sequence[str] = ("-O",)) -> bytes:
    """As spirv-opt."""
    return reference(env, optimizer=True).optimize(spirv, flags)


def glslang(source: str | Path, *flags: str, stage: str = "comp", env: str = "vulkan1.2") -> bytes:
    """Compile GLSL text of the given stage, or a file whose suffix names its stage. Nothing is optimised."""
    kind = stage if isinstance(source, str) else source.suffix[1:]
    is_plain = all(flag.startswith("-I") for flag in flags) and kind in libglslang.STAGES and env in libglslang.VERSIONS
    if may_load_glslang and is_plain and (compiler := _glslang_library()):
        text, folders = (source.encode(), []) if isinstance(source, str) else (source.read_bytes(), [source.parent])
        if spirv := compiler.compile(text, kind, env, [*folders, *(Path(flag[2:]) for flag in flags)]):
            return spirv
    return glslang_program(source, *flags, stage=stage, env=env)


@functools.cache
def _glslang_library() -> libglslang.Compiler | None:
    """Debian 12 has none."""
    library = find("glslangValidator").resolve().parents[1] / "lib/libglslang.so"
    return libglslang.Compiler(library) if library.exists() else None


def glslang_program(source: str | Path, *flags: str, stage: str = "comp", env: str = "vulkan1.2") -> bytes:
    """The library is quicker, but gives neither the same debug information nor, here, its messages."""
    debug_info = any(flag.startswith("-gV") for flag in flags)
    require("glslangValidator", _OLDEST_GLSLANG_FOR_DEBUG_INFO if debug_info else _OLDEST_GLSLANG)
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(source, str):
            text, source = source, Path(folder, f"shader.{stage}")
            source.write_text(text)
        output = Path(folder, "shader.spv")
        run("glslangValidator", "-V", "--quiet", "--target-env", env.split()[0], *flags, "-o", output, source)
        return output.read_bytes()
