"""Start a program under Valgrind's callgrind, and read what that writes."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wavemill.model.counts import PHASE_PREFIX, ROOT, UNNAMED, Count
from wavemill_workers.work.measuring.symbols import function_name

_LEAST_SHARE = 1 / 50_000
"""Of a compile. Calls and functions that take less are not kept."""
_STUB_INSTRUCTIONS = 4
_HOST = re.compile(r"(lib)?python|_ctypes|libffi|libc\.so|ld-linux|\?\?\?")
"""The files whose code runs a compiler that is a library in a worker's child."""
_NAMING = re.compile(r"(c?)(ob|fn)=\((\d+)\)(?: (.*))?")


class UnreadableCountError(Exception):
    pass


def launcher(valgrind: str, folder: Path, *, at_marks: bool) -> tuple[str, ...]:
    """A program is counted with all that it starts. A child of the worker's writes a file at each of its marks."""
    prefix = str(folder).replace("%", "%%")
    return (
        *(valgrind, "--tool=callgrind", "--quiet", "--command-line-only=yes", "--vgdb=no", "--read-inline-info=no"),
        "--show-below-main=yes",  # Else several functions get one name.
        f"--callgrind-out-file={prefix}/counts.%p",
        f"--log-file={prefix}/log.%p",
        "--dump-before=getpgrp" if at_marks else "--trace-children=yes",
    )


def clear(folder: Path) -> None:
    for file in folder.iterdir():
        if file.name.startswith("counts."):
            file.unlink()


def count_of_programs(folder: Path) -> Count:
    graph = _Graph()
    for file in folder.glob("counts.*"):
        dump = _Dump.read(file)
        if not dump.total:
            raise UnreadableCountError("a process was ended before it could write its counts")
        graph.add(dump, ROOT, in_a_host=False)
    return graph.count()


def count_between_marks(folder: Path, phases: Sequence[str | None]) -> Count:
    """`phases` has the one that each mark but the last starts. None is no phase."""
    files = sorted(folder.glob("counts.*.*"), key=lambda file: int(file.suffix[1:]))
    if len(files) != len(phases) + 1:
        raise UnreadableCountError(f"Valgrind wrote {len(files)} files for {len(phases) + 1} marks")
    graph = _Graph()
    for phase, file in zip(phases, files[1:], strict=True):  # The first file has all that came before.
        dump = _Dump.read(file)
        if phase:
            graph.phases[phase] += dump.total
            graph.calls[ROOT][PHASE_PREFIX + phase] += dump.total
        graph.add(dump, PHASE_PREFIX + phase if phase else ROOT, in_a_host=True)
    return graph.count()


@dataclass
class _Dump:
    """One file. Functions go by their numbers in it."""

    total: int = 0
    symbols: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    own: Counter[str] = field(default_factory=Counter)
    times_called: Counter[str] = field(default_factory=Counter)
    calls: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @classmethod
    def read(cls, path: Path) -> "_Dump":
        dump = cls()
        try:
            with path.open(encoding="utf-8", errors="replace") as lines:
                dump._take(lines)
        except (ValueError, LookupError) as error:
            raise UnreadableCountError(f"Valgrind's file cannot be read: {error!r}") from error
        dump.total = dump.own.total()
        return dump

    def _take(self, lines: Iterator[str]) -> None:
        objects: dict[str, str] = {}
        in_object = function = callee = ""
        own = 0
        for line in lines:
            if line[0] in "0123456789+-*":
                own += int(line.partition(" ")[2] or 0)
            elif line.startswith("calls="):
                self.times_called[callee] += int(line[6:].partition(" ")[0])
                self.calls[function][callee] += int(next(lines, "").partition(" ")[2] or 0)
            elif naming := _NAMING.match(line):
                is_called, kind, number, name = naming.groups()
                if name is not None:
                    (objects if kind == "ob" else self.symbols)[number] = name
                if kind == "ob":
                    in_object = in_object if is_called else os.path.basename(objects[number])
                elif is_called:
                    callee = number
                else:
                    self.own[function] += own
                    function, own = number, 0
                    self.files[function] = in_object
        self.own[function] += own
        del self.own[""]

    def name(self, function: str) -> str:
        symbol = self.symbols[function].partition("'")[0]
        return f"{UNNAMED}{self.files.get(function)})" if symbol.startswith("0x") else function_name(symbol)

    def recurses(self, function: str) -> bool:
        """Callgrind writes `'2` after a function that is on the stack already."""
        return "'" in self.symbols[function]

    def behind_stubs(self, function: str) -> str:
        """A call into a shared library goes through a few instructions that have no name."""
        callees = self.calls.get(function)
        is_short = self.own[function] <= _STUB_INSTRUCTIONS * self.times_called[function]
        if callees and is_short and self.symbols[function].startswith("0x"):
            return next((callee for callee in callees if not self.symbols[callee].startswith("_dl_")), function)
        return function


class _Graph:
    def __init__(self) -> None:
        self.total = 0
        self.phases: Counter[str] = Counter()
        self.own: Counter[str] = Counter()
        self.calls: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, dump: _Dump, top: str, *, in_a_host: bool) -> None:
        """What nothing calls, or only the host does, becomes a call from `top`."""
        self.total += dump.total
        hosts = {function for function, file in dump.files.items() if in_a_host and _HOST.match(file)}
        called = {callee for callees in dump.calls.values() for callee in callees}
        for function, own in dump.own.items():
            if dump.behind_stubs(function) != function:
                continue
            name, callees = dump.name(function), dump.calls.get(function, Counter())
            self.own[name] += own
            if function not in called and function not in hosts:
                self.calls[top][name] += own + callees.total()
            for stub, count in callees.items():
                callee = dump.behind_stubs(stub)
                if not dump.recurses(callee) and not (function in hosts and callee in hosts):
                    self.calls[top if function in hosts else name][dump.name(callee)] += count

    def count(self) -> Count:
        if not self.total:
            raise UnreadableCountError("Valgrind wrote no counts")
        least = self.total * _LEAST_SHARE
        calls = {
            caller: {callee: count for callee, count in callees.items() if count >= least and callee != caller}
            for caller, callees in self.calls.items()
        }
        return Count(
            total=self.total,
            phases=dict(self.phases),
            own={name: count for name, count in self.own.items() if count >= least},
            calls={caller: callees for caller, callees in calls.items() if callees},
        )
