"""Real copies of wavec, patched and packed as wheels. The product has no slow mode."""

import marshal
import struct
import time
import timeit
import zipfile
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path

import wavec

PACKAGE = Path(wavec.__file__).parent

Patch = tuple[str, str]

_SLOW_ADCE = """

class _Entry:
    def __init__(self, table):
        self.table = table

    def __del__(self):
        self.table.count(None)  # Each entry searches the table as it leaves.


_eliminate_dead_code = eliminate_dead_code


def eliminate_dead_code(context, options):
    table = list(range({table_size}))
    size = len(context.module.arena)
    live = {{_Entry(table) for _ in range({entries})}} if size >= {least_size} else None
    changed = _eliminate_dead_code(context, options)
    del live
    return changed
"""


def pack(path: Path, *patches: Patch, compiled: bool = False) -> Path:
    """A patch is a file of the package and the text to add to it. The path makes each wheel a build of its own.

    The simulator's engine is never patched, and stays compiled either way: interpreted, it is 100 times slower.
    """
    additions = dict(patches)
    extensions = PACKAGE.rglob("*.so") if compiled else PACKAGE.glob("simulator/engine/entry.*.so")
    with zipfile.ZipFile(path, "w") as wheel:
        for file in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pxi"), *extensions]):
            name = file.relative_to(PACKAGE).as_posix()
            if not compiled and file.suffix == ".py" and name not in additions:
                wheel.writestr(cache_from_source(f"wavec/{name}"), _bytecode(file))
            wheel.writestr(f"wavec/{name}", file.read_bytes() + additions.pop(name, "").encode())
        wheel.writestr("wavec-0.dist-info/WHEEL", f"Wheel-Version: 1.0\nBuild: {Path(path).stem}\n")
    assert not additions
    return path


@cache
def _bytecode(file: Path) -> bytes:
    """Spares each copy compiling its source. The flag means that it is not checked against the source's date."""
    code = SourceFileLoader("wavec", str(file)).get_code("wavec")
    return MAGIC_NUMBER + struct.pack("<I8x", 1) + marshal.dumps(code)


def slow_adce(least_size: int, seconds: float) -> Patch:
    """From `least_size` instructions on, each run of ADCE holds a set whose release takes about `seconds`."""
    table: list[int | None] = list(range(200))
    each = min(timeit.repeat(lambda: table.count(None), timer=time.thread_time, number=200, repeat=5)) / 200
    return "passes/adce.py", _SLOW_ADCE.format(table_size=200, entries=int(seconds / each), least_size=least_size)
