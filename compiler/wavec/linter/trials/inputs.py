"""What a trial gives an entry point: the size of its workgroup, its ids, and the contents of its buffers."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.arithmetic import NO_RESULT, from_float
from wavec.ir.core import Function, Inst
from wavec.ir.module import Module
from wavec.ir.operands import function_named, mode_kind
from wavec.ir.types import UNKNOWN, bit_width, decorated_number, integer_value, is_op, lane_count, scalar_of
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Decoration, ExecutionMode

_USUAL_SIZE: Final = 64  # Along x, for a workgroup whose size is left to specialization.
_LARGEST_SIZE: Final = 1024
_MASK: Final = (1 << 30) - 1


def scramble(numbers: list[int]) -> int:
    state = 1
    for number in numbers:
        state = ((state ^ (number & _MASK)) * 747796405 + 12345) & _MASK
        state ^= state >> 13
    return state


@final
class Workgroup:
    """Specialization constants keep their defaults, unless one leaves the workgroup a single invocation wide."""

    def __init__(self, module: Module, entry: Function) -> None:
        self.specialized: dict[int, int] = {}  # By SpecId.
        sizes: list[Inst] = []
        self.shape = [1, 1, 1]
        for mode in module.execution_modes:
            if function_named(mode) is entry.definition:
                if mode_kind(mode) == ExecutionMode.LocalSize:
                    self.shape = mode.literals[1:4]
                elif mode_kind(mode) == ExecutionMode.LocalSizeId:
                    sizes = mode.args[1:]
                elif mode_kind(mode) == ExecutionMode.OutputVertices and self.shape == [1, 1, 1]:
                    self.shape = [mode.literals[1], 1, 1]
        defaults: dict[int, int] = {}
        for inst in module.globals:
            if inst.op == op.SpecConstant:  # A front end gives the size a constant of its own, which is often 1.
                spec_id = decorated_number(inst, Decoration.SpecId)
                defaults[spec_id] = max(defaults.get(spec_id, 0), inst.literals[0])
            elif inst.op != op.Variable and decorated_number(inst, Decoration.BuiltIn) == BuiltIn.WorkgroupSize:
                sizes = inst.args
        for axis, size in enumerate(sizes[:3]):
            number, spec_id = integer_value(size), decorated_number(size, Decoration.SpecId)
            if spec_id != UNKNOWN and size.op == op.SpecConstant:
                number = self.specialized[spec_id] = _USUAL_SIZE if defaults[spec_id] == 1 > axis else defaults[spec_id]
            self.shape = [*self.shape[:axis], number, *self.shape[axis + 1 :]]
        is_known = all(0 < size <= _LARGEST_SIZE for size in self.shape)
        self.size = self.shape[0] * self.shape[1] * self.shape[2] if is_known else 0


@final
class Inputs:
    """Each word of a buffer is one of `words`, chosen by its address."""

    def __init__(self, workgroup: Workgroup, number: int, group_id: int, wave_size: int, words: list[int]) -> None:
        self.workgroup = workgroup
        self.number = number
        self.group_id = group_id  # Along x.
        self.wave_size = wave_size
        self.pins: dict[tuple[int, ...], int] = {}  # Words that are not left to chance.
        self._words = words

    def read(self, address: list[int], value_type: Inst) -> list[int]:
        """A scalar or a vector."""
        count, width = lane_count(value_type), bit_width(value_type)
        found: list[int] = []
        for lane in range(count):
            word = self._words[scramble([self.number, *address, *([lane] if count > 1 else [])]) % len(self._words)]
            word = self.pins.get(tuple(address), word)
            if is_op(scalar_of(value_type), op.TypeFloat):
                found.append(from_float(min(word, 1000) * 0.75 - 0.5, width) if width >= 16 else NO_RESULT)
            else:
                found.append(word & ((1 << width) - 1))
        return found

    def built_in(self, name: int, index: int) -> list[int]:
        """For the invocation with this LocalInvocationIndex. Empty if the trial has no such built-in."""
        shape, size, wave = self.workgroup.shape, self.workgroup.size, self.wave_size
        local = [index % shape[0], index // shape[0] % shape[1], index // (shape[0] * shape[1])]
        if name == BuiltIn.LocalInvocationId:
            return local
        if name == BuiltIn.GlobalInvocationId:
            return [self.group_id * shape[0] + local[0], local[1], local[2]]
        if name == BuiltIn.LocalInvocationIndex or name == BuiltIn.InvocationId:
            return [index]
        if name == BuiltIn.WorkgroupId:
            return [self.group_id, 0, 0]
        if name == BuiltIn.NumWorkgroups:
            return [self.group_id + 1, 1, 1]
        if name == BuiltIn.SubgroupLocalInvocationId:
            return [index % wave]
        if name == BuiltIn.SubgroupId:
            return [index // wave]
        if name == BuiltIn.SubgroupSize:
            return [wave]
        return [(size + wave - 1) // wave] if name == BuiltIn.NumSubgroups else []
