"""What goes into a run of the simulator, and what comes out.

Invocations are numbered from 0: in a dispatch by workgroup (x fastest) and then by LocalInvocationIndex, and in a draw
in the order of their inputs. Four consecutive fragments are a quad: top left, top right, bottom left, bottom right.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Final, Literal

import numpy as np
from numpy.typing import NDArray

from wavec.backend.program import Varying

Array = NDArray[Any]
Binding = tuple[int, int]
VaryingKey = tuple[int, int, int, int]

# The bits of a byte's state. Above them is the size in bytes of the float that it was stored as part of.
DEFINED: Final = 1
WRITTEN: Final = 2
FLOAT_SIZE_SHIFT: Final = 2


def varying_key(varying: Varying) -> VaryingKey:
    """The same for one variable in every program of a module, wherever each has put it."""
    return (varying.built_in, *varying.slot)


class Image:
    """Mip levels, each of shape (layers, depth, height, width, 4) and of float32, uint32 or int32.

    Each level halves the last, rounding down to no less than 1. A cube is six square layers. A multisampled image has
    its samples where the depth would be. No run changes an image, so one can serve any number of bindings and runs.
    """

    def __init__(self, levels: Sequence[Array]) -> None:
        self.levels = levels
        self.prepared: dict[bool, Any] = {}  # The texture unit's own copies, as a cube or not.


@dataclass(frozen=True, kw_only=True)
class Sampler:
    linear: bool = True
    """Whether to blend texels and mip levels. Integer images are never blended."""
    address: Literal["repeat", "mirror", "clamp"] = "repeat"
    compare: Literal["less", "less_equal", "greater", "greater_equal"] = "less_equal"
    """How the reference must compare with a texel to give 1."""


@dataclass(kw_only=True)
class Inputs:
    """A binding has one entry for each element of its descriptor array. A run changes none of this."""

    groups: tuple[int, int, int] = (1, 1, 1)
    invocations: int = 0
    """How many vertices or fragments there are."""
    buffers: Mapping[Binding, Sequence[bytes]] = field(default_factory=dict)
    """The push constants are at `program.PUSH_CONSTANTS`."""
    addresses: Mapping[Binding, int] = field(default_factory=dict)
    """The device addresses, multiples of 16, of the buffers that have one. The program need not have their bindings."""
    images: Mapping[Binding, Sequence[Image]] = field(default_factory=dict)
    samplers: Mapping[Binding, Sequence[Sampler]] = field(default_factory=dict)
    """A binding that is left out has the default `Sampler`."""
    cycle_descriptors: bool = False
    """Whether a binding's entries repeat, to fill its declared length or a runtime array without end."""
    varyings: Mapping[VaryingKey, Array] = field(default_factory=dict)
    """A row of `layout.size` bytes, in any dtype, for each invocation. Built-ins that are left out are made up."""
    covered: Array | None = None
    """A bool for each invocation. One that is false does not run, or is a helper if another of its quad is true."""
    quads_per_row: int = 4
    """Places the quads on the screen, for FragCoord and subpass inputs."""


@dataclass(frozen=True, kw_only=True)
class Options:
    step_budget: int = 2_000_000
    """A step is one instruction, for however many waves. A large dispatch runs in batches, and each has this many."""
    detect_races: bool = False
    poison_nans: bool = False
    """Whether a NaN that a float operation gives is undefined."""
    count_transactions: bool = True
    count_cycles: bool = False


@dataclass(frozen=True)
class Contents:
    """Memory after a run: two uint8 arrays of one shape."""

    data: Array
    state: Array

    @property
    def defined(self) -> Array:
        return (self.state & DEFINED).astype(np.bool_)

    @property
    def written(self) -> Array:
        return (self.state & WRITTEN).astype(np.bool_)

    @property
    def float_size(self) -> Array:
        """For each byte, 2, 4 or 8 if it was last stored as part of a float of that many bytes, and else 0."""
        return self.state >> FLOAT_SIZE_SHIFT


@dataclass(frozen=True)
class Fault:
    """One cause of undefined behaviour. An invocation that branches on an undefined value stops there."""

    cause: str
    invocations: Array
    """A bool for each invocation. Helpers are never counted."""
    only_poisons: bool
    """Whether all it did here was to make a value undefined, as a division by zero or a load out of range does."""


@dataclass(kw_only=True)
class Outcome:
    buffers: dict[Binding, list[Contents]] = field(default_factory=dict)
    """Every buffer of the inputs."""
    images: dict[Binding, list[Contents]] = field(default_factory=dict)
    """The first level of each storage image that the program has, as flat bytes."""
    outputs: dict[VaryingKey, Contents] = field(default_factory=dict)
    """Of shape (invocations, `layout.size`)."""
    discarded: Array
    """A bool for each invocation: it was killed, demoted or not covered. Its outputs are unwritten and undefined."""

    faults: list[Fault] = field(default_factory=list)
    out_of_steps: bool = False
    race: str = ""
    """The first data race, if they were looked for."""
    depends_on_atomic_order: bool = False
    doubt: str = ""
    """Something that is no fault, but after which another correct program may give other results."""
    covered_blocks: set[int] = field(default_factory=set)
    failed_claims: list[str] = field(default_factory=list)
    """The notes of the `ASSERT_AFFINE` instructions that did not hold."""

    steps: int = 0
    instructions: list[int] = field(default_factory=lambda: [0] * 7)
    """Executed, by unit, counting each wave. Labels and checks are under `NO_UNIT`."""
    cycles: int = 0
    """Summed over the waves, if they were counted."""
    lane_operations: int = 0
    """The active lanes, summed over executed VALU, VMEM and LDS instructions."""
    lane_slots: int = 0
    """What that would be if every lane had been active."""
    memory_transactions: int = 0
    """The distinct 64-byte lines that each wave's access to a buffer or an image touched."""

    @property
    def executed_instructions(self) -> int:
        return sum(self.instructions[1:])

    @property
    def lane_utilisation(self) -> float:
        return self.lane_operations / self.lane_slots if self.lane_slots else 1.0

    @property
    def faulted(self) -> Array:
        """A bool for each invocation: whether any undefined behaviour touched it."""
        touched = np.zeros_like(self.discarded)
        for fault in self.faults:
            touched |= fault.invocations
        return touched
