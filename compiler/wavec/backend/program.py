"""The program of the model wave machine. This file is the contract between selection, allocation and the simulator.

Registers hold 32 bits. A 64-bit operand is two registers, low then high; a narrower one is zero-extended. Each
instruction reads all its sources before it writes, and what a write does depends on the destination's file alone:

- a vector register changes in the active lanes only;
- a scalar register takes the result of the first active lane;
- a mask is overwritten whole. From the vector unit, inactive lanes become undefined; from the scalar unit, every lane
  gets its result.

Only control instructions, and the compares that feed a `SPLIT`, ever run with no lane active. Code is laid out in
structured order, and the only backward jump of a loop is its last instruction. So running whichever waves are furthest
behind brings all waves of a workgroup to a barrier together.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i32, mypyc_attr

from wavec.backend.layout import Layout
from wavec.targets.target import Target

# Register files.
SCALAR: Final = 0  # One value per wave.
VECTOR: Final = 1  # One value per lane.
MASK: Final = 2  # One bit per lane. Every boolean is a mask, a constant 0 or 1, or undefined.
CONSTANT: Final = 3  # `Reg.number` holds the bits.
UNDEFINED: Final = 4

# Units.
NO_UNIT: Final = 0  # Labels and checks, which real hardware would not run.
SALU: Final = 1
VALU: Final = 2
SMEM: Final = 3
VMEM: Final = 4
LDS: Final = 5
BRANCH: Final = 6

# Control. `number` is a label. `exec` is the mask of active lanes; it starts as the lanes that hold an invocation.
LABEL: Final = 0
JUMP: Final = 1
JUMP_IF: Final = 2  # If sources[0] is true in the first active lane.
JUMP_UNLESS: Final = 3
JUMP_IF_NO_LANES: Final = 4
SPLIT: Final = 5  # dests[0] = exec & ~sources[0]; exec &= sources[0]
SWAP: Final = 6  # dests[0] = exec; exec = sources[0]
JOIN: Final = 7  # exec |= sources[0]
PARK: Final = 8  # dests[0] = sources[0] | exec; exec = 0
CLEAR: Final = 9  # dests[0] = 0
KILL: Final = 10  # The active lanes end, and their outputs are discarded; exec = 0
TRAP: Final = 11  # OpUnreachable: undefined behaviour; exec = 0

# Values.
MOVE: Final = 12  # One register, never to or from a mask.
KEEP_LANES: Final = 13  # Masks: dests[0] = (sources[0] & ~exec) | (sources[1] & exec)
ALU: Final = 14
"""`number` is a component-wise SPIR-V opcode, or `arithmetic.GLSL` plus a GLSL.std.450 instruction, or one of those
below. `widths` has the bits of each operand (1 for a boolean), then those of the result."""
MULTIPLY_ADD: Final = 1 << 17  # a * b + c on floats, rounded after each step.
UNSIGNED_MULTIPLY_HIGH: Final = MULTIPLY_ADD + 1
SIGNED_MULTIPLY_HIGH: Final = MULTIPLY_ADD + 2
FREXP_MANTISSA: Final = MULTIPLY_ADD + 3
FREXP_EXPONENT: Final = MULTIPLY_ADD + 4
DERIVATIVE: Final = 15  # `number` is one of the six OpDPd* opcodes. `widths` as for ALU.
SUBGROUP: Final = 16
"""`number` is an OpGroupNonUniform* opcode, on one component and without its scope. `widths` as for ALU, where a ballot
is 128 bits in four registers and a lane index is 32. `group` says how arithmetic and bit counts combine."""

# Memory. `access` says where. The sources are the address, then any data.
LOAD: Final = 17  # Consecutive elements of `access.size` bytes. One of 8 bytes takes two registers.
STORE: Final = 18
ATOMIC: Final = 19  # `number` is an OpAtomic* opcode. The data is its value, then its comparator, if it has them.
BUFFER_SIZE: Final = 20  # The bytes in the buffer whose descriptor is sources[0].
BARRIER: Final = 21  # `number` is the execution scope, or -1 for a memory barrier alone. `widths` has its semantics.
IMAGE: Final = 22  # `number` is an OpImage* opcode; see `ImageAccess`.

DEMOTE: Final = 23
IS_HELPER: Final = 24
OPAQUE: Final = 25  # `number` is a SPIR-V opcode that the device carries out whole; see `Signature`.

# Spills. `number` is a slot, numbered apart for each file. A slot behaves as a register of that file, so only the
# active lanes of a vector register are saved or restored.
SPILL: Final = 26
RELOAD: Final = 27

# Only in programs that are selected for checking.
ASSERT_AFFINE: Final = 28
"""The active lanes of each wave must hold `something + number * lane index` in sources[0], modulo 2 ** widths[0]. A
`number` of 0 claims a uniform value, which may be a mask. `note` names the value."""

# Affine values.
LANE_OFFSET: Final = 29  # dests[0] = number * lane index
AFFINE: Final = 30
"""dests[0] = sources[1] + number * lane index, which is also in sources[0]. Allocation keeps one form or the other."""

# Address spaces, with the sources that make an address. `Access.offset` is added to the last of them.
BUFFER: Final = 0  # descriptor, byte offset, and with `Access.has_base` a scalar offset
PHYSICAL: Final = 1  # low and high half of a device address
SHARED: Final = 2  # byte offset in the workgroup's memory
SCRATCH: Final = 3  # byte offset in the invocation's own memory
INPUT: Final = 4  # byte offset among the invocation's inputs, built-ins included
OUTPUT: Final = 5  # byte offset among its outputs and payloads
TEXEL: Final = 6  # image descriptor, x, y, z or layer, sample; for atomics alone
OTHER: Final = 7  # byte offset in storage that is counted but cannot be simulated

DESCRIPTOR_SHIFT: Final = 20
"""A descriptor is `index in Program.resources << DESCRIPTOR_SHIFT`, plus the element if the binding is an array."""


@final
@mypyc_attr(acyclic=True)
class Reg:
    """`number` is virtual and dense within its file until allocation makes it physical."""

    def __init__(self, file: int, number: int) -> None:
        self.file = file
        self.number = number
        self.is_variable = False  # It may be read in one trip of a loop for what an earlier trip wrote.
        self.mark: i32 = 0  # Set to a `Program.new_mark` by a sweep over the code, in place of a set of registers.


@final
@mypyc_attr(acyclic=True)
class Access:
    def __init__(self, space: int, offset: int, size: int, kind: int) -> None:
        self.space = space
        self.offset = offset  # Unsigned; addresses other than physical ones wrap at 32 bits.
        self.size = size  # Of one element: 1, 2, 4 or 8 bytes.
        self.kind = kind  # What the elements are, as in `layout`.
        self.has_base = False
        self.is_plain = False  # Neither volatile nor coherent, and without memory-model operands.
        self.image_type: ImageType | None = None  # Of a texel.
        self.is_combined = False  # Each element is then in or out of range by itself.

    def address_sources(self) -> int:
        return ADDRESS_SOURCES[self.space] + (1 if self.has_base else 0)

    def with_base(self) -> Access:
        access = Access(self.space, self.offset, self.size, self.kind)
        access.has_base, access.is_plain, access.is_combined = True, self.is_plain, self.is_combined
        return access


ADDRESS_SOURCES: Final = (2, 2, 1, 1, 1, 1, 5, 1)
"""By address space."""


@final
class ImageType:
    def __init__(
        self, dim: int, arrayed: bool, multisampled: bool, storage: bool, texel_format: int, kind: int
    ) -> None:
        self.dim = dim
        self.arrayed = arrayed
        self.multisampled = multisampled
        self.storage = storage
        self.texel_format = texel_format
        self.kind = kind  # `layout.FLOAT`, `UINT` or `SINT`.


@final
class ImageAccess:
    """`operands` gives the sources of each operand that is present, as (first, count). All are 32 bits wide.

    Their names are `image`, `sampler`, `coordinate`, `dref`, `component`, `texel`, `bias`, `lod`, `grad_x`, `grad_y`,
    `offset`, `offsets`, `sample` and `min_lod`. Projection is already divided out, so no Proj opcode appears.
    The destinations are the first components of the result.
    """

    def __init__(self, image_type: ImageType) -> None:
        self.image_type = image_type
        self.operands: dict[str, tuple[int, int]] = {}
        self.is_plain = True  # As for `Access`.


@final
class Group:
    def __init__(self, operation: int, cluster_size: int, is_float: bool) -> None:
        self.operation = operation  # A GroupOperation; Reduce for an opcode that has none.
        self.cluster_size = cluster_size  # 0 for the whole wave. Rotations have one too.
        self.is_float = is_float


@final
class Argument:
    """An operand or the result of an `OPAQUE`. An address is two registers, as for a pointer that is a value."""

    def __init__(self, scalars: list[Layout], parameters: list[int]) -> None:
        self.scalars = scalars
        self.parameters = parameters  # As in `Layout`.
        self.space = -1  # That of an address.
        self.pointee_bytes = 0
        self.is_plain = True
        self.comes_back = False  # It is what a pointer points to, and its new value is among the destinations.


@final
class Signature:
    """The sources are the operands in order. The destinations are the result, and then the operands that come back."""

    def __init__(self, result: Argument, operands: list[Argument], literals: list[int]) -> None:
        self.result = result
        self.operands = operands
        self.literals = literals


_NO_WIDTHS: Final[list[int]] = []


@final
@mypyc_attr(acyclic=True)
class Instruction:
    def __init__(self, op: int, unit: int, dests: list[Reg], sources: list[Reg], number: int = 0) -> None:
        self.op = op
        self.unit = unit
        self.dests = dests
        self.sources = sources
        self.number = number
        self.widths = _NO_WIDTHS  # May be shared: replace it, never edit it.
        self.access: Access | None = None
        self.image: ImageAccess | None = None
        self.group: Group | None = None
        self.signature: Signature | None = None
        self.note = ""

    def is_ordered(self) -> bool:
        """Whether it is an access to memory or an image that must happen as it is written."""
        access, image = self.access, self.image
        return (access is not None and not access.is_plain) or (image is not None and not image.is_plain)

    def reading(self, sources: list[Reg]) -> Instruction:
        """A copy with other sources."""
        copy = Instruction(self.op, self.unit, self.dests, sources, self.number)
        copy.widths, copy.access, copy.image, copy.group = self.widths, self.access, self.image, self.group
        copy.signature = self.signature
        return copy


@final
class Resource:
    """A binding, or the push constants. Two resources with one `key` are the same memory."""

    def __init__(self, name: str, key: tuple[int, int], count: int) -> None:
        self.name = name
        self.key = key  # (set, binding), `PUSH_CONSTANTS` or `SHADER_RECORD`.
        self.count = count  # The number of descriptors; 0 for a runtime array of them.
        self.layout: Layout | None = None  # For a buffer.
        self.image_type: ImageType | None = None  # For an image. A lone sampler has neither.
        self.is_writable = False


PUSH_CONSTANTS: Final = (-1, 0)
SHADER_RECORD: Final = (-1, 1)


@final
class Varying:
    """An input or output variable, at `offset` in the invocation's `INPUT` or `OUTPUT` space."""

    def __init__(self, name: str, layout: Layout, offset: int) -> None:
        self.name = name
        self.layout = layout
        self.offset = offset
        self.built_in = -1  # A block's built-ins are in `layout.built_ins`.
        self.slot = (-1, 0, 0)  # Location, component and index. With `built_in`, it identifies the variable.
        self.is_flat = False
        self.storage = -1  # Its StorageClass.


@final
class Program:
    """One entry point. Resources and varyings are listed in the order in which the code first needs them."""

    def __init__(self, name: str, model: int, target: Target) -> None:
        self.name = name
        self.model = model  # An ExecutionModel.
        self.target = target
        self.code: list[Instruction] = []
        self.label_count = 0
        self.register_counts = [0, 0, 0]  # By file.
        self.spill_slots = [0, 0, 0]  # By file.
        self.resources: list[Resource] = []
        self.inputs: list[Varying] = []
        self.outputs: list[Varying] = []
        self.input_bytes = 0
        self.output_bytes = 0
        self.shared_bytes = 0
        self.shared_is_zeroed = False
        self.scratch_bytes = 0  # For each lane, without spills.
        self.workgroup_size = (1, 1, 1)
        self.modes: dict[int, list[int]] = {}  # Execution modes, with their literals.
        self.unsupported = ""  # Why the simulator cannot run it, if it cannot.
        self.unknown: set[str] = set()  # The instructions whose cost is a guess.
        self.is_complete = True  # False when it could not even be selected, and has no code.
        self._marks = 0

    def new_mark(self) -> int:
        self._marks += 1
        return self._marks

    @staticmethod
    def refused(name: str, model: int, target: Target, reason: str) -> Program:
        program = Program(name, model, target)
        program.is_complete = False
        program.unsupported = reason
        return program
