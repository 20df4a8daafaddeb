"""The engine's instructions. Both a wave program and the SPIR-V itself are translated to these.

A *row* is a register with 64 bits for each lane. It holds one number of any width, zero-extended, a boolean as 0 or 1,
or an address. Row 0 is always 0. *Poison* marks an undefined value; it is 1 more than the place of the instruction
that made it.
"""

from typing import Final

# The words of an instruction. A to D are rows that it reads, and X to Z are numbers.
OP: Final = 0
DEST: Final = 1
MODE: Final = 2
A: Final = 3
B: Final = 4
C: Final = 5
D: Final = 6
X: Final = 7
Y: Final = 8
Z: Final = 9
WORDS: Final = 10

# What a write does to the lanes that are not active.
KEEP: Final = 0
ANY: Final = 1  # Nothing will read them.
FIRST: Final = 2  # All take the result of the first active lane.
SPOIL: Final = 3  # They become undefined.
ALL: Final = 4  # They are computed too.

# Values. X is an operation as the wave program numbers them, Y the type of A, and Z the type of the result.
INTEGER: Final = 0
FLOAT: Final = 1
CONVERT: Final = 2
SELECT: Final = 3  # B where A, and else C.
MOVE: Final = 4
FORGET: Final = 5  # X rows from DEST on become undefined.
INDEX: Final = 6  # The address A plus X times the index B, whose type is Y. Undefined unless B < C, if Z.
READ_ROW: Final = 7  # From the row whose number is in A, plus X.
WRITE_ROW: Final = 8  # B goes there.
LANE: Final = 9  # The lane's number in its wave, or in its workgroup if X.
# Memory. The address is A + B + X, Y is the type, and Z has the flags below.
LOAD: Final = 10
STORE: Final = 11  # Of C.
ATOMIC: Final = 12  # Of C, with the comparator D. Z has the opcode.
DESCRIPTOR: Final = 13  # The address for a wave program's descriptor A. X lists the regions, and Y counts them.
SIZE: Final = 14  # Of the buffer at A.
TOUCH: Final = 15  # Counts the lines under Y bytes.
# Images. X lists the operands, as below.
IMAGE: Final = 16  # Y is the opcode, and DEST the first of four rows.
TEXEL: Final = 17  # The address of a storage image's texel. Y says whether it is only read.
# Across lanes.
SUBGROUP: Final = 18  # X is the opcode, Y the type of A, and Z the GroupOperation plus 8 times the cluster's size.
DERIVATIVE: Final = 19  # X is the opcode.
ELEMENT: Final = 20  # Element A of the matrix that X lists.
MULTIPLY: Final = 21  # The matrices that X, Y and Z list, as X * Y + Z. It saturates if A is true.
TRAVERSE: Final = 22  # Takes the ray query in the rows from DEST on to its next candidate.
# Control for the whole wave. X is a place.
JUMP: Final = 23
JUMP_IF: Final = 24  # If A is Y in the first active lane.
JUMP_IF_NO_LANES: Final = 25
SPLIT: Final = 26
SWAP: Final = 27
JOIN: Final = 28
PARK: Final = 29
# Control for each lane. The lanes that are furthest behind run next.
GO: Final = 30
BRANCH: Final = 31  # To X where A, and else to Y.
CALL: Final = 32
RETURN: Final = 33
RESUME: Final = 34  # After the active lanes have stopped.
# Control for either.
BLOCK: Final = 35  # Counts a visit to block X, of Y steps.
STOP: Final = 36  # The active lanes end, in the way X.
END: Final = 37  # A holds the wave's cycles.
BARRIER: Final = 38  # X is the execution scope or -1, and Y has the memory semantics.
MEET: Final = 39  # Waits for the other waves of the group, so that their rows can be read.
DEMOTE: Final = 40
IS_HELPER: Final = 41
EMIT: Final = 42
# Checks.
WATCH: Final = 43  # Notes how A and B, of type Y, compare at comparison X.
ASSERT_AFFINE: Final = 44  # Claim X: A is something plus Z times the lane, in the width of Y.

# Operations that SPIR-V lacks. The wave program's own come first.
GLSL: Final = 1 << 16
MULTIPLY_ADD: Final = 1 << 17
UNSIGNED_MULTIPLY_HIGH: Final = MULTIPLY_ADD + 1
SIGNED_MULTIPLY_HIGH: Final = MULTIPLY_ADD + 2
FREXP_MANTISSA: Final = MULTIPLY_ADD + 3
FREXP_EXPONENT: Final = MULTIPLY_ADD + 4

# A type is a width in bits, plus an encoding, plus a kind.
WIDTH: Final = 127
ENCODING_SHIFT: Final = 7
FORMAT: Final = 2047
BFLOAT16: Final = 16 | 1 << ENCODING_SHIFT
E4M3: Final = 8 | 2 << ENCODING_SHIFT
E5M2: Final = 8 | 3 << ENCODING_SHIFT
E2M3: Final = 6 | 4 << ENCODING_SHIFT
E3M2: Final = 6 | 5 << ENCODING_SHIFT
E2M1: Final = 4 | 6 << ENCODING_SHIFT
E8M0: Final = 8 | 7 << ENCODING_SHIFT
MXINT8: Final = 8 | 8 << ENCODING_SHIFT
IS_SIGNED: Final = 1 << 11
IS_FLOAT: Final = 1 << 12
IS_ADDRESS: Final = 1 << 13
IS_PRECISE: Final = 1 << 14  # Of a result that must be rounded exactly as written.
BOOL: Final = 1  # In memory it takes 32 bits.

# The flags of an access. Above them is its source, or an atomic's opcode.
IS_ORDERED: Final = 1  # Coherent or volatile.
IS_PARAMETER: Final = 2  # At a fixed place in a buffer.
IS_UNUSED: Final = 4  # Nothing reads the atomic's result.
FLAG_BITS: Final = 8

# The ways to stop.
FINISHED: Final = 0
KILLED: Final = 1
TRAPPED: Final = 2

# A row's head says whether its lanes differ and whether any is undefined. Its other bits are its *taint*: the inputs
# that it was computed from. Loads share a bit by source, and parameters by address.
VARIES: Final = 1
POISONED: Final = 2
SITUATION: Final = 4  # The size of the dispatch, of a wave or of a buffer, and the like.
SOURCE_SHIFT: Final = 3
SOURCES: Final = 19
PARAMETER_SHIFT: Final = SOURCE_SHIFT + SOURCES
PARAMETER_BITS: Final = 41
TAINT: Final = (1 << 63) - 4

# An address with its top bit set names a region, an element of it and an offset. Any other is a device address.
BOUND: Final = 1 << 63
REGION_SHIFT: Final = 52
REGIONS: Final = 2048
ELEMENT_SHIFT: Final = 32
ELEMENTS: Final = 1 << 20
OFFSET: Final = 0xFFFFFFFF
VERTEX_SHIFT: Final = 16  # Each vertex that a geometry shader emits has its own part of an output.

# The first regions.
DEVICE_REGION: Final = 0
SHARED_REGION: Final = 1
SCRATCH_REGION: Final = 2
NO_REGION: Final = 3  # A read gives poison and a write does nothing, and neither is a fault.

# The words of a region.
SHARING: Final = 0
CONTENT: Final = 1
TRAITS: Final = 2
LENGTH: Final = 3  # Of its array of descriptors; 0 for no limit.
FIRST_ENTRY: Final = 4
ENTRY_COUNT: Final = 5
BUILT_IN: Final = 6
REGION_WORDS: Final = 8
# Who shares it.
EVERYONE: Final = 0
GROUP: Final = 1
QUAD: Final = 2
INVOCATION: Final = 3
# What it holds at first.
INVENTED: Final = 0
UNDEFINED: Final = 1
GIVEN: Final = 2
COMPUTED: Final = 3
# Its traits.
IS_RESULT: Final = 1
CAN_RACE: Final = 2
IS_EMITTED: Final = 4
IS_LOG: Final = 8  # Even a write that the reference lacks is a difference.
REPEATS: Final = 16  # Its entries repeat for all elements.

# The words of an entry, which describes one buffer or image.
START: Final = 0  # In the given bytes.
BYTES: Final = 1
EXTENT: Final = 2  # Width, height, depth or samples, and layers.
LEVELS: Final = 6
FILTERS: Final = 7
WRAPPING: Final = 8
COMPARISON: Final = 9
ENTRY_WORDS: Final = 10
REPEAT: Final = 0
MIRROR: Final = 1
CLAMP: Final = 2

# The list of an image instruction. It has a row, or -1, for each operand.
AXES: Final = 0
IS_CUBE: Final = 1
IS_ARRAYED: Final = 2
TEXEL_TYPE: Final = 3
IS_IMPLICIT: Final = 4  # The gradients are derivatives, which an image of one level does not need.
HANDLE: Final = 5
SAMPLER: Final = 6
COORDINATE: Final = 7
DREF: Final = 11
COMPONENT: Final = 12
BIAS: Final = 13
LOD: Final = 14
GRAD_X: Final = 15
GRAD_Y: Final = 18
SHIFT: Final = 21
SHIFTS: Final = 24
SAMPLE: Final = 32
MIN_LOD: Final = 33
IMAGE_WORDS: Final = 34
TEXEL_BYTES: Final = 16

# The list of a cooperative matrix. Element `i`, counted by rows, is in the lane `i % HOLDERS` of row `i // HOLDERS`.
MATRIX_ROWS: Final = 0
MATRIX_COLUMNS: Final = 1
HOLDERS: Final = 2
SPANS_GROUP: Final = 3
MATRIX_TYPE: Final = 4
MATRIX_WORDS: Final = 5
MAX_MATRIX: Final = 1 << 16

# The rows of a ray query.
RAY_FLAGS: Final = 0
CULL_MASK: Final = 1
ORIGIN: Final = 2
T_MIN: Final = 5
DIRECTION: Final = 6
T_MAX: Final = 9
NEXT_PRIMITIVE: Final = 10
HAS_CANDIDATE: Final = 11
CANDIDATE: Final = 12
COMMITTED: Final = 18
QUERY_ROWS: Final = 24
# Those of a hit.
HIT_TYPE: Final = 0
PRIMITIVE: Final = 1
DISTANCE: Final = 2
BARYCENTRICS: Final = 3
IS_FRONT: Final = 5
HIT_ROWS: Final = 6
# The scene: two octahedra round the origin, of eight triangles each, and one box.
TRIANGLES: Final = 16
PRIMITIVES: Final = 17
INNER_RADIUS: Final = 1.25
OUTER_RADIUS: Final = 6.0

# A byte's state. Above the first two bits is the size of the float that it was stored as part of.
DEFINED: Final = 1
WRITTEN: Final = 2
FLOAT_SIZE_SHIFT: Final = 2
SUPPLIED: Final = 64  # It had a value before the run, and the page remembers that.
NOTED: Final = 128  # It is in the list of parameters.
PAGE_SHIFT: Final = 6
PAGE: Final = 64

# How to invent the values of one source. The last draw is for parameters.
INTEGERS: Final = 0
LOW: Final = 1
CHOICES: Final = 2
STEP: Final = 3
FLOAT_LOW: Final = 4
FLOAT_SPAN: Final = 5
FLOAT_STEP: Final = 6
HINT_SHARE: Final = 7
EDGE_SHARE: Final = 8
DRAW_WORDS: Final = 9
IN_RANGE: Final = 0
ASCENDING: Final = 1
NOISE: Final = 2
FLOAT_BITS: Final = 3  # Moderate numbers, whether they are then read as floats of 16 bits or of 32.
# The hints of one source are a count and that many values, for integers and then for floats.
HINTS: Final = 32

# Faults. Those below HARMFUL only make a value undefined.
DIVISION: Final = 0
LOAD_AT_UNDEFINED: Final = 1
LOAD_OUT_OF_RANGE: Final = 2
READ_OF_UNBOUND: Final = 3
HARMFUL: Final = 4
UNDEFINED_BRANCH: Final = 4
UNDEFINED_MASK: Final = 5
UNREACHABLE: Final = 6
STORE_AT_UNDEFINED: Final = 7
STORE_OUT_OF_RANGE: Final = 8
WRITE_TO_UNBOUND: Final = 9
# Remarks, which belong to no invocation.
REMARKS: Final = 10
READ_RACE: Final = 10  # The read is undefined.
WRITE_RACE: Final = 11  # The place is undefined.
LATE_WRITE: Final = 12  # It races with a read that is already past.
UNFENCED: Final = 13  # A barrier orders two accesses, but nothing makes the write visible.
UNORDERED: Final = 14  # Atomic or coherent accesses whose order matters.
PARTIAL_BARRIER: Final = 15
HELPER_FAULT: Final = 16
UNDEFINED_RESULT: Final = 17
CAUSES: Final = 18
# The words of a cause's record. A second record is for its first case that no input has a part in.
COUNT: Final = 0
FIRST_INVOCATION: Final = 1
PLACE: Final = 2
POISON: Final = 3
REGION: Final = 4
OPERAND_TAINT: Final = 5
CONTROL_TAINT: Final = 6
FAULT_WORDS: Final = 7

# The words of a comparison's record: which outcomes it has had, and its closest operands that were not equal.
OUTCOMES: Final = 0
TIMES: Final = 1
LEFT: Final = 2
RIGHT: Final = 3
LEFT_TAINT: Final = 4
RIGHT_TAINT: Final = 5
GAP: Final = 6  # Below 0 if the operands are instead those with which a loop ended after one trip.
PREVIOUS: Final = 7  # The latest group whose first wave made it in all lanes alike, and below that the outcome.
REPEATED: Final = 8  # The outcomes that one wave has had twice running.
SINGLE: Final = 9  # One that it had only once before the opposite. That does not count until it is repeated.
WATCH_WORDS: Final = 10
LESS: Final = 1
EQUAL: Final = 2
GREATER: Final = 4
ALL_OUTCOMES: Final = 7

# An invocation's fate. Above these bits is the number of vertices that it emitted.
KEPT: Final = 1
FAULTED: Final = 2
FATE_BITS: Final = 2

# A difference is an address, a size, and each side's bits and state.
DIFFERENCE_WORDS: Final = 6

# How a run ends.
RAN: Final = 0
OUT_OF_STEPS: Final = 1
OUT_OF_MEMORY: Final = 2
HARMED: Final = 3

# How invocations are placed.
IN_DRAW: Final = 0
IN_QUADS: Final = 1  # Fragments.
IN_GROUPS: Final = 2
IN_SQUARES: Final = 3  # A workgroup whose quads are two by two.
