"""The linear view of control flow: how a whole wave gets through code that its lanes take in different ways.

A region is a stretch of code with one end, where the lanes that left for it rejoin. Lanes leave by a real jump when no
other lanes are waiting on the way; otherwise they are parked in the region's mask and the wave carries on without them.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from wavec.backend import program as wave
from wavec.backend.program import Instruction, Reg
from wavec.backend.select.builder import Builder

_OUTSIDE: Final = -1
_NONE: Final[list[Reg]] = []  # Shared, since control instructions can be half of a program.


@final
@mypyc_attr(acyclic=True)
class Region:
    def __init__(self, depth: int, end: int, holds_lanes: bool, opening: Instruction) -> None:
        self.depth = depth
        self.end = end
        self.holds_lanes = holds_lanes  # Whether lanes may be waiting for the wave to pass through its end.
        self.opening = opening  # Clears `parked`. It is dead code if nothing ever parks.
        self.parked: Reg | None = None
        self.outermost_exit = depth  # The depth of the outermost region for which lanes were parked from inside.


@final
class Regions:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.stack: list[Region] = []

    def open(self, holds_lanes: bool = False) -> Region:
        builder = self.builder
        region = Region(
            len(self.stack), builder.label(), holds_lanes, builder.emit(wave.CLEAR, wave.SALU, _NONE, _NONE)
        )
        self.stack.append(region)
        return region

    def open_unless_empty(self, holds_lanes: bool) -> Region:
        region = self.open(holds_lanes)
        self.jump(wave.JUMP_IF_NO_LANES, region.end)
        return region

    def close(self) -> bool:
        """End the innermost region. Gives True if it may have lost all its lanes."""
        region = self.stack.pop()
        self.place(region.end)
        if region.parked is not None:
            self.join(region.parked)
        if self.stack:
            self.stack[-1].outermost_exit = min(self.stack[-1].outermost_exit, region.outermost_exit)
        return region.outermost_exit < region.depth

    def skip_if_empty(self, may_be_empty: bool) -> None:
        """Only control instructions may run without lanes: scalar code would overwrite what others still need."""
        if may_be_empty:
            self.jump(wave.JUMP_IF_NO_LANES, self.stack[-1].end)

    def leave(self, target: Region) -> None:
        """Send the active lanes to the end of `target`."""
        for depth in range(len(self.stack) - 1, target.depth, -1):
            if self.stack[depth].holds_lanes:
                self._park(target)
                return
        self.jump(wave.JUMP, target.end)

    def end_lanes(self, operation: int) -> None:
        self.builder.emit(operation, wave.SALU, [], [])
        self._go_on_without_lanes(_OUTSIDE)

    def skip_rest(self) -> None:
        self.jump(wave.JUMP, self.stack[-1].end)

    def _park(self, target: Region) -> None:
        parked = target.parked
        if parked is None:
            parked = target.parked = self.builder.reg(wave.MASK)
            target.opening.dests = [parked]
            target.holds_lanes = True
        self.builder.emit(wave.PARK, wave.SALU, [parked], [parked])
        self._go_on_without_lanes(target.depth)

    def _go_on_without_lanes(self, exit_depth: int) -> None:
        self.stack[-1].outermost_exit = min(self.stack[-1].outermost_exit, exit_depth)
        self.skip_rest()

    def split(self, condition: Reg) -> Reg:
        """Keep the lanes for which `condition` holds, and give a mask of the others."""
        return self.builder.emit(wave.SPLIT, wave.SALU, [self.builder.reg(wave.MASK)], [condition]).dests[0]

    def swap(self, waiting: Reg) -> Reg:
        return self.builder.emit(wave.SWAP, wave.SALU, [self.builder.reg(wave.MASK)], [waiting]).dests[0]

    def join(self, waiting: Reg) -> None:
        self.builder.emit(wave.JOIN, wave.SALU, _NONE, [waiting])

    def jump(self, operation: int, label: int, condition: Reg | None = None) -> None:
        self.builder.emit(operation, wave.BRANCH, _NONE, _NONE if condition is None else [condition], label)

    def place(self, label: int) -> None:
        self.builder.emit(wave.LABEL, wave.NO_UNIT, _NONE, _NONE, label)
