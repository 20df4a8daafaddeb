"""One entry point as the engine's code, and the means to write that."""

from __future__ import annotations

from array import array
from typing import Final, final

from wavec.ir.core import Inst
from wavec.simulator.engine import isa
from wavec.simulator.engine.records import Binary
from wavec.simulator.interface import Interface, Region
from wavec.simulator.number_types import BOOL, U32, U64, CannotRunError, bytes_in, is_float, width_in
from wavec.spirv import op
from wavec.spirv.enums import Glsl

ZERO: Final = 0
NOT_CONSTANT: Final = -1
MAX_ROWS: Final = 1 << 21
_FLOAT_TO_OTHER: Final = frozenset(
    [
        *(op.ConvertFToU, op.ConvertFToS, op.ConvertSToF, op.ConvertUToF, op.FConvert, op.IsNan, op.IsInf),
        *range(op.FOrdEqual, op.FUnordGreaterThanEqual + 1),
        *(isa.FREXP_EXPONENT, isa.GLSL + Glsl.Ldexp),
    ]
)
_ON_FLOATS: Final = frozenset(
    [
        *(op.FNegate, op.FAdd, op.FSub, op.FMul, op.FDiv, op.FRem, op.FMod, op.QuantizeToF16),
        *(isa.MULTIPLY_ADD, isa.FREXP_MANTISSA),
        *[isa.GLSL + number for number in range(Glsl.Floor, Glsl.InverseSqrt + 1)],
        *[isa.GLSL + number for number in (Glsl.Round, Glsl.RoundEven, Glsl.Trunc, Glsl.FAbs, Glsl.FSign, Glsl.FMin)],
        *[isa.GLSL + number for number in (Glsl.FMax, Glsl.FClamp, Glsl.FMix, Glsl.Step, Glsl.SmoothStep, Glsl.Fma)],
        *[isa.GLSL + number for number in (Glsl.NMin, Glsl.NMax, Glsl.NClamp)],
    ]
)
_TO_FLOAT: Final = (op.ConvertSToF, op.ConvertUToF, op.FConvert, isa.GLSL + Glsl.Ldexp)
_FROM_INTEGER: Final = (op.ConvertSToF, op.ConvertUToF)


@final
class Code:
    """A row that `value` makes is written in all lanes at once, unless it turns out to be read in another block."""

    def __init__(self, name: str, model: int, wave_size: int, interface: Interface) -> None:
        self.name = name
        self.model = model
        self.target_name = ""  # A wave program's.
        self.wave_size = wave_size
        self.interface = interface
        self.workgroup_size = (1, 1, 1)
        self.modes: dict[int, list[int]] = {}
        self.size_is_specialized = False
        self.shared_bytes = 0
        self.shared_is_zeroed = False
        self.scratch_bytes = 0
        self.makes_addresses = False
        self.counts_lines = False
        self.depends_on_waves = False  # Whether another size of wave could change its result.
        self.origin: Inst | None = None  # What the next instructions stand for.
        self.origins: list[Inst | None] = []
        self.block_count = 0
        self.block_units: list[list[int]] = []  # For a wave program, each block's instructions by unit.
        self.source_blocks = 0  # For SPIR-V, a bit for each block that is its own and could run.
        self.spec_values: dict[int, int] = {}  # And the bits of its specialization constants, by id.
        self.free_specs: set[int] = set()  # Those that a run may change.
        self.watch_types: list[int] = []
        self.claims: list[str] = []
        self.tested: set[tuple[int, int]] = set()  # The constants that it compares with, as their type and bits.
        self.words: list[int] = []
        self.lists: list[int] = []
        self._smallest_write = 4
        self._constants: list[int] = [ZERO, 0, 0]
        self._rows_by_bits: dict[int, int] = {0: ZERO}
        self._bits_by_row: dict[int, int] = {ZERO: 0}
        self._writers: list[int] = [-1]  # By row, where the instruction starts that `value` made it with.
        self._block_start = 0
        self._varyings: set[str] = set()
        self.undefined = self.rows(1)
        self._constants += [self.undefined, isa.POISONED, 0]
        self.log_length = self.rows(1)

    def place(self) -> int:
        return len(self.origins)

    def rows(self, count: int) -> int:
        """The first of that many new ones."""
        first = len(self._writers)
        if first + count > MAX_ROWS:
            raise CannotRunError(f"an invocation would hold over {MAX_ROWS} numbers")
        if count == 1:
            self._writers.append(-1)
        else:
            self._writers += [-1] * count
        return first

    def constant(self, bits: int) -> int:
        row = self._rows_by_bits.get(bits, -1)
        if row < 0:
            row = self._rows_by_bits[bits] = self.rows(1)
            self._bits_by_row[row] = bits
            self._constants += [row, 0, bits]
        return row

    def bits_of(self, row: int) -> int:
        return self._bits_by_row.get(row, NOT_CONSTANT)

    def use(self, row: int) -> int:
        writer = self._writers[row]
        if 0 <= writer < self._block_start:
            self.words[writer + isa.MODE] = isa.KEEP
        return row

    def listed(self, numbers: list[int]) -> int:
        """Any rows among them must have been through `use`."""
        self.lists += numbers
        return len(self.lists) - len(numbers)

    def emit(
        self,
        kind: int,
        dest: int = 0,
        mode: int = isa.KEEP,
        a: int = ZERO,
        b: int = ZERO,
        c: int = ZERO,
        d: int = ZERO,
        x: int = 0,
        y: int = 0,
        z: int = 0,
    ) -> int:
        """Gives where its words start."""
        self.words += [kind, dest, mode, self.use(a), self.use(b), self.use(c), self.use(d), x, y, z]
        self.origins.append(self.origin)
        return len(self.words) - isa.WORDS

    def value(
        self, kind: int, a: int = ZERO, b: int = ZERO, c: int = ZERO, d: int = ZERO, x: int = 0, y: int = 0, z: int = 0
    ) -> int:
        row = self.rows(1)
        self._writers[row] = self.emit(kind, row, isa.ANY, a, b, c, d, x, y, z)
        return row

    def direct_last(self, dest: int, mode: int) -> None:
        """Have the last `value` go there instead."""
        start = len(self.words) - isa.WORDS
        self._writers.pop()
        self.words[start + isa.DEST], self.words[start + isa.MODE] = dest, mode

    def begin_block(self, steps: int) -> int:
        """Gives its number."""
        self._block_start = self.emit(isa.BLOCK, x=self.block_count, y=steps)
        self.block_count += 1
        return self.block_count - 1

    def alu(self, operation: int, source: int, result: int, a: int, b: int = ZERO, c: int = ZERO, d: int = ZERO) -> int:
        """`source` is the type of `a`. The operation decides whether that and the `result` are floats."""
        if operation == op.Select:
            return self.value(isa.SELECT, a, b, c)
        kind = isa.INTEGER
        if operation in _ON_FLOATS:
            kind, source, result = isa.FLOAT, source | isa.IS_FLOAT, result | isa.IS_FLOAT
        elif operation in _FLOAT_TO_OTHER:
            kind = isa.CONVERT
            source = source if operation in _FROM_INTEGER else source | isa.IS_FLOAT
            result = result | isa.IS_FLOAT if operation in _TO_FLOAT else result
        if op.IEqual <= operation <= op.FUnordGreaterThanEqual:
            self._note_test(source, a)
            self._note_test(source, b)
        return self.value(kind, a, b, c, d, operation, source, result)

    def _note_test(self, number_type: int, row: int) -> None:
        if row in self._bits_by_row:
            self.tested.add((number_type & ~isa.IS_SIGNED, self._bits_by_row[row]))

    def same(self, operation: int, number_type: int, a: int, b: int = ZERO, c: int = ZERO) -> int:
        """An operation whose result has the type of its operands."""
        return self.alu(operation, number_type, number_type, a, b, c)

    def test(self, operation: int, number_type: int, a: int, b: int) -> int:
        return self.alu(operation, number_type, BOOL, a, b)

    def select(self, condition: int, chosen: int, otherwise: int) -> int:
        return self.value(isa.SELECT, condition, chosen, otherwise)

    def copy(self, row: int) -> int:
        return self.value(isa.MOVE, row)

    def assign(self, dest: int, source: int, mode: int = isa.KEEP) -> None:
        self.emit(isa.MOVE, dest, mode, source)

    def resized(self, row: int, source: int, result: int) -> int:
        """By the signedness of `source`."""
        if source & isa.FORMAT == result & isa.FORMAT:
            return row
        conversion = op.FConvert if is_float(source) else op.SConvert if source & isa.IS_SIGNED else op.UConvert
        return self.alu(conversion, source, result, row)

    def repacked(self, rows: list[int], old: int, new: int) -> list[int]:
        """The same bits as numbers of another width. The first number has the lowest bits."""
        if old == new:
            return rows
        if old > new:
            shifts = [self.constant(shift) for shift in range(0, old, new)]
            return [self.alu(op.ShiftRightLogical, old, new, row, shift) for row in rows for shift in shifts]
        packed: list[int] = []
        for position in range(len(rows)):
            shift = position * old % new
            if shift:
                offset, count = self.constant(shift), self.constant(old)
                packed[-1] = self.alu(op.BitFieldInsert, new, new, packed[-1], rows[position], offset, count)
            else:
                packed.append(rows[position])
        return packed

    def load(self, base: int, offset: int, added: int, number_type: int, flags: int) -> int:
        return self.value(isa.LOAD, base, offset, x=added, y=number_type, z=flags)

    def store(self, base: int, offset: int, added: int, number_type: int, flags: int, row: int, can_race: bool) -> None:
        if can_race:
            self._smallest_write = min(self._smallest_write, bytes_in(number_type))
        self.emit(isa.STORE, a=base, b=offset, c=row, x=added, y=number_type, z=flags)

    def atomic(self, address: list[int], added: int, number_type: int, flags: int, opcode: int, data: list[int]) -> int:
        """`address` is a base and an offset, and `data` any value and comparator."""
        value, comparator = [*data, ZERO, ZERO][:2]
        self._smallest_write = min(self._smallest_write, bytes_in(number_type))
        self.depends_on_waves = True
        flags |= opcode << isa.FLAG_BITS
        return self.value(isa.ATOMIC, address[0], address[1], value, comparator, added, number_type, flags)

    def scaled_address(self, base: int, index: int, stride: int) -> int:
        return self.value(isa.INDEX, base, self.alu(op.UConvert, U32, U64, index), x=stride, y=U64)

    def derivative(self, opcode: int, number_type: int, row: int) -> int:
        is_narrow = self.wave_size < 4
        self.meet(is_narrow)
        slope = self.value(isa.DERIVATIVE, row, x=opcode, y=width_in(number_type))
        self.meet(is_narrow)
        return slope

    def meet(self, spans_waves: bool) -> None:
        """Stands before and after an instruction that reads the rows of other waves."""
        if spans_waves:
            self.emit(isa.MEET)

    def note_varying(self, region: Region) -> None:
        """Two variables may name one built-in input. Any others could not be told apart."""
        if region.name in self._varyings and region.name.startswith(("output", "input with")):
            raise CannotRunError(f"two of its {region.name.split()[0]}s have the same location, or none")
        self._varyings.add(region.name)

    def state_bytes(self, lanes: int) -> int:
        return (12 * len(self._writers) + 2 * self.scratch_bytes) * lanes + 18 * self.shared_bytes

    def binary(self) -> Binary:
        return Binary(
            words=array("q", self.words).tobytes(),
            lists=array("q", self.lists).tobytes(),
            constants=array("Q", self._constants).tobytes(),
            row_count=len(self._writers),
            block_count=self.block_count,
            watch_count=len(self.watch_types),
            claim_count=len(self.claims),
            shared_bytes=self.shared_bytes,
            shared_is_zeroed=self.shared_is_zeroed,
            scratch_bytes=self.scratch_bytes,
            smallest_write=self._smallest_write,
            makes_addresses=self.makes_addresses,
            counts_lines=self.counts_lines,
        )
