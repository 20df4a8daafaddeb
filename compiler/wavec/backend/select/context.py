"""The state of selection: which registers hold each SPIR-V value."""

from __future__ import annotations

from typing import Final, final

from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.memory import MemoryFacts
from wavec.backend import program as wave
from wavec.backend.layout import BOOL, Layout
from wavec.backend.program import Program, Reg
from wavec.backend.select.builder import UNDEFINED, ZERO, Builder, CannotSelectError, Num, join_words, split_words
from wavec.backend.select.layouts import Layouts, check_size
from wavec.backend.select.pointers import REGISTERS, Pointer, pointer_from_words, pointer_words, whole_base
from wavec.backend.select.variables import Variables
from wavec.backend.tuning import SPLITS_ADDRESSES
from wavec.ir.core import Block, Inst
from wavec.ir.module import Module
from wavec.ir.types import is_op, is_pointer, lane_count, pointee, scalar_of, storage_class
from wavec.spirv import op

OPTIMISED: Final = 0
CHECKING: Final = 1  # Nothing is assumed uniform, and each claim of the divergence analysis is asserted.


@final
class Affine:
    """A vector register holds `base + stride * lane index`. `home` is the block that sets the scalar `base`."""

    def __init__(self, base: Reg, stride: int, home: Block) -> None:
        self.base = base
        self.stride = stride
        self.home = home


@final
class Shared:
    """What all entry points of a module have in common."""

    def __init__(self, module: Module, mode: int, divergence: Divergence | None, is_measured: bool) -> None:
        self.module = module
        self.mode = mode
        self.divergence = divergence
        self.layouts = Layouts(module, is_measured)
        self.memory = MemoryFacts(module)
        self.is_measured = is_measured  # Whether the program is only for statistics, and so is selected as by ACO.
        self.splits_addresses = mode == OPTIMISED and not is_measured and SPLITS_ADDRESSES.get()
        self.constants: dict[Inst, list[Reg]] = {}
        self.unfolded: dict[Inst, None] = {}  # The constants that only a run can work out, in order.
        self.only_indexes: dict[Inst, bool] = {}
        self.uses_odd_numbers = False  # Such as bfloat16.


@final
class Selection:
    """A value that is used after a loop which lanes leave at different times has a second, per-lane form: `kept`.

    A scalar register or a mask would by then hold only what the last trip made.
    """

    def __init__(self, shared: Shared, program: Program, folds: bool) -> None:
        self.shared = shared
        self.module = shared.module
        self.layouts = shared.layouts
        self.mode = shared.mode
        self.builder = Builder(program, shared.mode == OPTIMISED and program.target.has_scalar_unit, folds)
        self.variables = Variables(shared.module, shared.layouts, self.builder)
        self.block: Block | None = None
        self.in_loop = False  # Whether `block` is in a loop of its own function.
        self.values: dict[Inst, list[Reg]] = {}
        self.pointers: dict[Inst, Pointer] = {}
        self.affine: dict[Reg, Affine] = {}
        self._kept: dict[Inst, list[Reg]] = {}

    def is_uniform(self, value: Inst) -> bool:
        divergence = self.shared.divergence
        return self.builder.uses_scalar_unit and divergence is not None and divergence.is_uniform(value)

    def is_uniform_here(self, value: Inst) -> bool:
        divergence, block = self.shared.divergence, self.block
        if not self.builder.uses_scalar_unit or divergence is None or block is None:
            return False
        return divergence.is_uniform_at(value, block)

    def layout(self, value: Inst) -> Layout:
        return self.layouts.of[value.result_type()]

    def width(self, value: Inst) -> int:
        """The bits of each scalar of a number, vector or matrix."""
        layout = self.layout(value)
        while layout.count:
            layout = layout.members[0]
        return 1 if layout.kind == BOOL else layout.size * 8

    def undefined(self, value: Inst) -> list[Reg]:
        check_size(self.layout(value))
        return [UNDEFINED] * self.layout(value).words

    def words(self, value: Inst) -> list[Reg]:
        """The registers that hold `value` for the lanes of the current block."""
        words = self.values.get(value)
        if words is None:
            words = self.shared.constants.get(value)
            if words is not None:
                return words
            if value in self.pointers or value.op == op.Variable or value.op == op.UntypedVariableKHR:
                return pointer_words(self.builder, self.pointer(value))
            return self.undefined(value)
        if value.block is not self.block:
            if value in self._kept and not self._lane_dominates(value, self.block):
                words = self._kept[value]
            if self.mode == CHECKING:
                self._assert_use(value, words)
        return words

    def numbers(self, value: Inst) -> list[Num]:
        return split_words(self.words(value), self.width(value))

    def number(self, value: Inst) -> Num:
        return Num(self.words(value), self.width(value))

    def pointer(self, value: Inst) -> Pointer:
        pointer = self.pointers.get(value)
        if pointer is not None:
            is_stale = value in self._kept and not self._lane_dominates(value, self.block)
            return pointer.with_base(self._kept[value]) if is_stale else pointer
        if value.op == op.Variable or value.op == op.UntypedVariableKHR:
            pointer = self.pointers[value] = self.variables.place(value)
            return pointer
        if not is_pointer(value.type):
            raise CannotSelectError("an instruction takes an address from a value that is no pointer")
        content = pointee(value.type)
        layout = None if content is None else self.layouts.of[content]
        return pointer_from_words(storage_class(value.type), layout, self.words(value))

    def define(self, inst: Inst, words: list[Reg]) -> None:
        self.values[inst] = words
        if self.in_loop:
            self._keep_if_needed(inst, words)
        if self.mode == CHECKING:
            self._assert_definition(inst, words)

    def define_numbers(self, inst: Inst, numbers: list[Num]) -> None:
        self.define(inst, join_words(numbers))

    def define_pointer(self, inst: Inst, pointer: Pointer) -> None:
        self.pointers[inst] = pointer
        if self.in_loop and pointer.space != REGISTERS:
            if (pointer.uniform is not ZERO or pointer.is_affine) and self._outlives_trip(inst):
                pointer = self.pointers[inst] = pointer.with_base(whole_base(self.builder, pointer))
                pointer.uniform, pointer.is_affine = ZERO, False
            self._keep_if_needed(inst, pointer.base)

    def _lane_dominates(self, value: Inst, use: Block | None) -> bool:
        home, divergence = value.block, self.shared.divergence
        if home is None or use is None or home is use:
            return True
        return self.mode == OPTIMISED and divergence is not None and divergence.lane_dominates(home, use)

    def _keep_if_needed(self, inst: Inst, words: list[Reg]) -> None:
        self._kept.pop(inst, None)
        if not any(reg.file == wave.SCALAR or reg.file == wave.MASK for reg in words) or not self._outlives_trip(inst):
            return
        kept = list(words)
        for position in range(len(words)):
            reg = words[position]
            if reg.file == wave.SCALAR or reg.file == wave.MASK:
                kept[position] = self.builder.reg(wave.MASK if reg.file == wave.MASK else wave.VECTOR)
                self.builder.assign(kept[position], reg)
        self._kept[inst] = kept

    def _outlives_trip(self, inst: Inst) -> bool:
        for user in inst.users():
            if user.op != op.Phi:
                if not self._lane_dominates(inst, user.block):
                    return True
                continue
            for slot in range(0, len(user.args), 2):  # A phi uses its operand on the incoming edge.
                if user.args[slot] is inst and not self._lane_dominates(inst, user.args[slot + 1].block):
                    return True
        return False

    def _assert_use(self, value: Inst, words: list[Reg]) -> None:
        divergence, block = self.shared.divergence, self.block
        if divergence is not None and block is not None and divergence.is_uniform_at(value, block):
            for reg in words:
                self._assert(reg, 0, 32, f"%{value.id} in block %{block.label.id}")

    def _assert_definition(self, inst: Inst, words: list[Reg]) -> None:
        divergence = self.shared.divergence
        if divergence is None:
            return
        if divergence.is_uniform(inst):
            for reg in words:
                self._assert(reg, 0, 32, f"%{inst.id}")
        elif is_op(scalar_of(inst.type), op.TypeInt):
            numbers = split_words(words, self.width(inst))
            for component in range(lane_count(inst.type)):
                stride, width = divergence.stride(inst, component), min(self.width(inst), 32)
                if stride is not None:
                    self._assert(numbers[component].regs[0], stride % (1 << width), width, f"%{inst.id}[{component}]")

    def _assert(self, reg: Reg, stride: int, width: int, note: str) -> None:
        if reg.file != wave.UNDEFINED and (stride or reg.file != wave.CONSTANT):
            claim = self.builder.emit(wave.ASSERT_AFFINE, wave.NO_UNIT, [], [reg], stride)
            claim.widths = [1 if reg.file == wave.MASK else width]
            claim.note = note
