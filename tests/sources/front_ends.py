"""Slang and dxc, called in this process as a child would call them."""

import sys
from functools import cache
from pathlib import Path

import pytest

import wavec
from support import dxc, tools
from support.interfaces import interfaces
from tests.sources.helpers import as_bytes
from wavemill.inputs.sources.front_end import find_front_end
from wavemill.inputs.sources.kinds import language_of, stage_in_name
from wavemill.model.errors import MachineError
from wavemill_workers.child.front_ends.protocol import Source, SourceError
from wavemill_workers.child.front_ends.slang import Slang


@cache
def slang():
    try:
        return Slang(find_front_end("slang").path)
    except MachineError as error:
        pytest.skip(str(error))


def program_in(folder: Path, script: str) -> Path:
    folder.mkdir(exist_ok=True)
    (folder / "dxc").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "dxc").chmod(0o755)
    return folder / "dxc"


def dxc_in(folder: Path) -> Path:
    library = tools.installed_file("lib/dxc/libdxcompiler.so")
    command = f'exec "{sys.executable}" -IS "{dxc.__file__}" "{library}" "$@"'
    return program_in(folder, f'LD_LIBRARY_PATH="{library.parent}" {command}')  # It loads itself again, by name.


def source(files, flags="", **options):
    """The first file is the source."""
    path = next(iter(files))
    usual = {"include_folders": [], "defines": {}, "stage": None, "entry_point": None, "debug_info": False}
    return Source(
        path=path,
        files=as_bytes(files),
        language=language_of(path),
        default_stage=stage_in_name(path),
        flags=flags.split(),
        **{**usual, "env": "vulkan1.1", **options},
    )


def interface(front_end, source):
    spirv, warnings = front_end.compile(source)
    assert not warnings
    return interfaces(wavec.optimize(spirv, env=source.env))


def errors(front_end, source):
    with pytest.raises(SourceError) as raised:
        front_end.compile(source)
    return [f"{each.source_file}:{each.source_line}: {each.message}" for each in raised.value.diagnostics]
