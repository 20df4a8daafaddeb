"""What goes into a run.

Invocations are numbered from 0: in a dispatch by workgroup (x fastest) and then by LocalInvocationIndex, and in a draw
in the order of their inputs. Four consecutive fragments are a quad: top left, top right, bottom left, bottom right.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from wavec.simulator.engine import isa
from wavec.simulator.engine.records import Pages
from wavec.simulator.interface import Binding


@dataclass(frozen=True)
class Image:
    """The texels of all its levels, each by layer, depth, row and column, and each of four 32-bit numbers.

    A level halves the last, rounding down to no less than 1. A cube is six square layers. A multisampled image has its
    samples where the depth would be.
    """

    texels: bytes
    extent: tuple[int, int, int, int]
    """Width, height, depth and layers."""
    levels: int = 1


@dataclass(frozen=True, kw_only=True)
class Sampler:
    linear: bool = True
    """Whether to blend texels and levels. Integer images are never blended."""
    wrapping: int = isa.REPEAT
    passing: int = isa.LESS | isa.EQUAL
    """How the reference may compare with a texel to give 1."""


@dataclass(frozen=True, kw_only=True)
class Invention:
    """How to make up whatever is not given. A value depends on the seed and on its address."""

    seed: int
    draws: bytes
    hints: bytes
    array_length: int
    """Of the arrays whose length the code asks for. Any other has no end."""
    image_size: int
    image_levels: int


@dataclass(kw_only=True)
class Inputs:
    """A binding has one entry for each element of its descriptor array. A run changes none of this."""

    groups: tuple[int, int, int] = (1, 1, 1)
    chosen_groups: Sequence[int] | None = None
    """The numbers of the only ones to run."""
    invocations: int = 0
    """How many there are, in a stage that has no workgroups."""
    covered: bytes = b""
    """If given, a byte for each invocation. One that has 0 does not run, or is a helper if another of its quad runs."""
    screen: tuple[int, int, int] = (4, 0, 0)
    """The quads in a row, and the first pixel."""
    backwards: bool = False
    """Whether the last wave of a workgroup has the first turn."""
    buffers: Mapping[Binding, Sequence[bytes]] = field(default_factory=dict)
    addresses: Mapping[Binding, int] = field(default_factory=dict)
    """The device addresses, multiples of 16, of the buffers that have one. The code need not have their bindings."""
    images: Mapping[Binding, Sequence[Image]] = field(default_factory=dict)
    samplers: Mapping[Binding, Sequence[Sampler]] = field(default_factory=dict)
    varyings: Mapping[str, bytes] = field(default_factory=dict)
    """By the name of its region, an input's bytes for each invocation in turn."""
    invention: Invention | None = None
    """With none, a binding that is left out is unbound, and any other input is 0."""
    settings: Mapping[int, tuple[int, int]] = field(default_factory=dict)
    """Values that are not to be made up: by address, a size and the bits."""
    recorded: Pages = field(default_factory=Pages)
    """What an earlier run with this interface was supplied with, which this one gets too."""
