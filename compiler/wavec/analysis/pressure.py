"""Register pressure on the IR: the most 32-bit registers of each class that live values need at any one point.

This is an estimate for passes to go by. It leaves out what selection adds, such as addresses and control masks.
"""

from typing import Final, final

from wavec.analysis.constructs import Construct, constructs_of
from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.liveness import Liveness
from wavec.ir.core import Block, Inst
from wavec.ir.module import Module
from wavec.ir.operands import base_of, element_type
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import bit_width, is_op, member_count, scalar_of, storage_class
from wavec.spirv import op
from wavec.spirv.enums import StorageClass
from wavec.spirv.opcode_traits import IS_CONSTANT, IS_TYPE

SCALAR: Final = 0
VECTOR: Final = 1
MASK: Final = 2
CLASS_NAMES: Final = ("scalar", "vector", "mask")


@final
class RegisterNeeds:
    """The class and number of the registers that each value of a module takes."""

    def __init__(self, module: Module, divergence: Divergence | None, has_scalar_unit: bool) -> None:
        """Without `divergence`, no value counts as uniform."""
        self._divergence = divergence
        self._has_scalar_unit = has_scalar_unit
        self._sizes: dict[Inst, int] = {}
        for inst in module.globals:
            if IS_TYPE[inst.op]:
                self._sizes[inst] = self._size(inst)

    def _size(self, value_type: Inst) -> int:
        opcode = value_type.op
        if opcode == op.TypeStruct:
            return sum([self._sizes.get(member, 2) for member in value_type.args])  # Only pointers can come later.
        if opcode == op.TypeVector or opcode == op.TypeMatrix or opcode == op.TypeArray:
            return max(member_count(value_type), 1) * self._sizes.get(element_type(value_type), 2)
        is_address = storage_class(value_type) == StorageClass.PhysicalStorageBuffer
        if is_address or bit_width(value_type) == 64 or opcode == op.TypeSampledImage:
            return 2
        return 0 if opcode == op.TypeVoid else 1

    def size_of(self, value_type: Inst) -> int:
        return self._sizes[value_type]

    def of(self, value: Inst) -> tuple[int, int]:
        value_type = value.type
        if value_type is None or value.op == op.Variable or value.op == op.Undef:
            return VECTOR, 0
        size = self._sizes[value_type]
        if is_access_chain(value) and base_of(value).op == op.Variable:
            size = 0 if all(IS_CONSTANT[index.op] for index in value.args[1:]) else size
        if is_op(scalar_of(value_type), op.TypeBool):
            return MASK, size
        return SCALAR if self._has_scalar_unit and self._stays_uniform(value) else VECTOR, size

    def _stays_uniform(self, value: Inst) -> bool:
        divergence = self._divergence
        if divergence is None or not divergence.is_uniform(value):
            return False
        for user in value.users():
            block = user.block
            if block is not None and user.op != op.Phi and not divergence.is_uniform_at(value, block):
                return False
        return True


@final
class Pressure:
    """Each figure is a list by register class. The classes may peak at different points."""

    def __init__(self, liveness: Liveness, needs: RegisterNeeds) -> None:
        self._liveness = liveness
        self._needs: dict[Inst, tuple[int, int]] = {}
        self._bits_by_need: dict[tuple[int, int], int] = {}  # For the values that hold the bits just now.
        self.blocks: dict[Block, list[int]] = {}  # The reachable ones.
        self.loops: dict[Construct, list[int]] = {}
        for block in liveness.order:
            for value in liveness.leading_values(block) + block.instructions():
                self._define(value, needs.of(value))
            self.blocks[block] = self._walk(block)
        constructs = constructs_of(liveness.order[0].function)
        for block, peak in self.blocks.items():
            self._raise(constructs.loop_of(block), peak)
        for construct in reversed(constructs.all):
            if construct in self.loops:
                self._raise(construct.outer_loop, self.loops[construct])

    def _define(self, value: Inst, need: tuple[int, int]) -> None:
        self._needs[value] = need
        bit = self._liveness.bit_of.get(value)
        if bit is not None:
            by_need = self._bits_by_need
            for other in [other for other, bits in by_need.items() if bits >> bit & 1]:
                by_need[other] ^= 1 << bit
                if not by_need[other]:
                    del by_need[other]
            by_need[need] = by_need.get(need, 0) | 1 << bit

    def _walk(self, block: Block) -> list[int]:
        liveness = self._liveness
        live_out = liveness.bits_out(block)
        current = [0, 0, 0]
        for need, bits in self._bits_by_need.items():
            current[need[0]] += need[1] * (bits & live_out).bit_count()
        peak = list(current)
        read_later: set[Inst] = set()
        for inst in reversed(block.instructions()):
            if inst.op == op.Phi:
                break
            if inst in read_later or self._is_in(inst, live_out):
                kind, size = self._needs[inst]
                current[kind] -= size
            for value in liveness.operands(inst):
                if value not in read_later and not self._is_in(value, live_out):
                    read_later.add(value)
                    kind, size = self._needs[value]
                    current[kind] += size
                    peak[kind] = max(peak[kind], current[kind])
        return peak

    def _is_in(self, value: Inst, bits: int) -> bool:
        bit = self._liveness.bit_of.get(value)
        return bit is not None and bits >> bit & 1 != 0

    def _raise(self, loop: Construct | None, peak: list[int]) -> None:
        if loop is not None:
            known = self.loops.get(loop, peak)
            self.loops[loop] = [max(known[kind], peak[kind]) for kind in range(len(peak))]
