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

_SLOW_ADCE = """

class _Entry:
    def __init__(self, table):
        self.table = table

    def __del__(self):
        self.table.count(None)  # Each entry searches the table as it leaves.


_eliminate_dead_code = eliminate_dead_code


def eliminate_dead_code(context):
    table = list(range({table_size}))
    size = len(context.module.arena)
    live = {{_Entry(table) for _ in range({entries})}} if size >= {least_size} else None
    changed = _eliminate_dead_code(context)
    del live
    return changed
"""

_HUNGRY_SINGLE_STORE = """

_forward_single_stores = forward_single_stores


def forward_single_stores(context, function):
    insts = [inst for block in function.blocks for inst in block.instructions()]
    later = {inst: dict.fromkeys(insts[place:]) for place, inst in enumerate(insts)}
    return _forward_single_stores(context, function) and bool(later)
"""

_DRAG = """

_end = PhaseRecorder.end


def _dragging_end(self, instructions=None):
    now = time.thread_time()
    share = {share} if {phase!r} in (None, self._name) and not self._profile_memory else 0
    until = now + self._owed + (now - self._clock) * share
    while now < until:
        now = time.thread_time()
    self._owed = until - now  # What one spin overpays counts towards the next.
    _end(self, instructions)


PhaseRecorder._owed = 0
PhaseRecorder.end = _dragging_end
"""


def pack(path, *patches, compiled=False):
    """A patch is a file of the package and the text to add to it. The path makes each wheel a build of its own."""
    additions = dict(patches)
    with zipfile.ZipFile(path, "w") as wheel:
        for file in sorted([*PACKAGE.rglob("*.py"), *(PACKAGE.rglob("*.so") if compiled else ())]):
            name = file.relative_to(PACKAGE).as_posix()
            if not compiled and name not in additions:
                wheel.writestr(cache_from_source(f"wavec/{name}"), _bytecode(file))
            wheel.writestr(f"wavec/{name}", file.read_bytes() + additions.pop(name, "").encode())
        wheel.writestr("wavec-0.dist-info/WHEEL", f"Wheel-Version: 1.0\nBuild: {Path(path).stem}\n")
    assert not additions
    return path


@cache
def _bytecode(file):
    """Spares each copy compiling its source. The flag means that it is not checked against the source's date."""
    code = SourceFileLoader("wavec", str(file)).get_code("wavec")
    return MAGIC_NUMBER + struct.pack("<I8x", 1) + marshal.dumps(code)


def slow_adce(least_size, seconds):
    """From `least_size` instructions on, each run of ADCE holds a set whose release takes about `seconds`."""
    table = list(range(200))
    each = min(timeit.repeat(lambda: table.count(None), timer=time.thread_time, number=200, repeat=5)) / 200
    return "passes/adce.py", _SLOW_ADCE.format(table_size=200, entries=int(seconds / each), least_size=least_size)


def hungry_single_store():
    """A map for each instruction of all that follow it."""
    return "passes/memory/single_store.py", _HUNGRY_SINGLE_STORE


def drag(phase, percent):
    """Makes one phase, or all with None, that much slower. `phases.py` is interpreted in a compiled copy too."""
    return "phases.py", _DRAG.format(phase=phase, share=percent / 100)
