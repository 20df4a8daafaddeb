"""Reads a command's input and writes its output."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from wavec.text.loading import assemble_module, is_assembly, load_module, looks_like_assembly

STREAM = "-"
_STANDARD_OUTPUT = (STREAM, "/dev/stdout")


def display_name(name: str) -> str:
    return "<stdin>" if name == STREAM else name


def read_file(name: str) -> bytes:
    with _blaming(display_name(name), "read"):
        if name == STREAM:
            return sys.stdin.buffer.read()
        with open(name, "rb") as file:
            return file.read()


def read_module(name: str, env: str | None) -> bytes:
    data = read_file(name)
    if name == STREAM and looks_like_assembly(data):
        return assemble_module(data, env)
    return load_module(name, data, env)


def make_folder(name: str) -> None:
    with _blaming(name, "write"):
        os.makedirs(name, exist_ok=True)


def write_module(name: str, spirv: bytes) -> None:
    if is_assembly(name):
        from wavec.text.disassembler import disassemble_module

        write_file(name, disassemble_module(spirv).encode())
    else:
        write_file(name, spirv)


def is_stream(name: str) -> bool:
    """Whether a second write would follow the first, and not replace it."""
    return name in _STANDARD_OUTPUT or (os.path.exists(name) and not os.path.isfile(name) and not os.path.isdir(name))


def write_file(name: str, data: bytes) -> None:
    """A file ends up with all of `data`, or stays as it was."""
    if name in _STANDARD_OUTPUT:
        with _blaming("<stdout>", "write"), open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            stream.write(data)
        return
    with _blaming(name, "write"):
        mode = os.stat(name).st_mode if os.path.exists(name) else None
        if name.endswith(os.sep) or (mode is not None and not stat.S_ISREG(mode)):  # Never replace a device or a pipe.
            with open(name, "wb") as file:
                file.write(data)
        else:
            _replace(os.path.realpath(name), data, mode)


def _replace(path: str, data: bytes, mode: int | None) -> None:
    temporary = os.path.join(os.path.dirname(path), f".wavec-{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            file.write(data)
        if mode is not None:
            os.chmod(temporary, stat.S_IMODE(mode))
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


@contextmanager
def _blaming(name: str, action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, f"cannot {action}: {error.strerror or error}", name) from None
