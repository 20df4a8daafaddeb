"""A choice of inputs, before any value has been made up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.inputs import Inputs, Invention
from wavec.simulator.interface import Binding, Interface
from wavec.simulator.machine import Executable
from wavec.spirv.enums import ExecutionModel
from wavec.verifier.styles import Draw, Style

Buffers = Mapping[Binding, Sequence[bytes]]
Settings = dict[int, tuple[int, int]]

_DRAWN: Final = 68  # Over one wave of 64, and whole quads.
_PATCHES: Final = 3
_LANES_FOR_MORE_GROUPS: Final = 64
_SCREENS: Final = ((4, 0, 0), (2, 2, 0), (6, 10, 4), (4, 60, 38))
_SOME_HELPERS: Final = bytes([1, 1, 1, 1, 1, 0, 1, 1, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0])


@dataclass(frozen=True, kw_only=True)
class Case:
    seed: int
    style: Style
    draws: tuple[Draw, ...]
    """One for each source, and last that for parameters."""
    hints: bytes
    spread: int
    settings: Settings = field(default_factory=dict)
    covered: bytes = b""
    is_alone: bool = False
    """Whether the dispatch has one workgroup, however small that is."""
    is_real: bool = False
    """Whether it has the buffers that the user gave."""

    def inputs(self, executable: Executable, buffers: Buffers) -> Inputs:
        style, model = self.style, executable.code.model
        invention = Invention(
            seed=self.seed,
            draws=b"".join([draw.packed for draw in self.draws]),
            hints=self.hints,
            array_length=style.array_length,
            image_size=style.image_size,
            image_levels=style.image_levels,
        )
        inputs = Inputs(invention=invention, settings=self.settings, backwards=self.seed % 2 == 1)
        inputs.buffers = buffers if self.is_real else {}
        if executable.has_groups and self.is_alone:
            inputs.chosen_groups = [0]
        elif executable.has_groups:
            inputs.groups, inputs.chosen_groups = _dispatch(executable.grid.group_size, self.spread)
        else:
            is_patch = model == ExecutionModel.TessellationControl
            inputs.invocations = _PATCHES * executable.grid.group_size if is_patch else _DRAWN
            has_helpers = model == ExecutionModel.Fragment and self.spread == 2
            inputs.screen, inputs.covered = _SCREENS[self.spread], self.covered or _SOME_HELPERS * has_helpers
        return inputs


def case_in(style: Style, seed: int, hints: bytes) -> Case:
    draws = (style.data,) * isa.SOURCES + (style.parameters,)
    return Case(seed=seed, style=style, draws=draws, hints=hints, spread=style.spread)


def own_buffers(interface: Interface, buffers: Buffers) -> Buffers:
    """A project may give more than one shader has."""
    bindings = {region.binding for region in interface.regions if not region.is_handle}
    return {binding: entries for binding, entries in buffers.items() if binding in bindings}


def _dispatch(group_size: int, spread: int) -> tuple[tuple[int, int, int], list[int]]:
    """A few workgroups of it run. They differ along x, since a shader that ignores an axis would race along it."""
    count = min(max(_LANES_FOR_MORE_GROUPS // group_size, 1), 8)
    if spread < 2:
        count = count + 1 if spread and group_size <= _LANES_FOR_MORE_GROUPS else count if group_size < 8 else 1
        return (count, 1, 1), list(range(count))
    width = count + 2
    row = 1 if spread == 2 else 5
    return (width, 3, 2), [row * width + spread - 2 + step for step in range(count)]
