"""The values of one invocation in a trial.

A value is a list with the bits of each component, where `NO_RESULT` is one that the trial cannot know. A pointer, and
an aggregate that was loaded from a buffer, is its address: the index of the variable, and then the path. All else that
cannot be known is the empty list.
"""

from __future__ import annotations

from typing import Final, final

from wavec.ir.arithmetic import NO_RESULT, OPERATIONS, evaluate, operation_of
from wavec.ir.constants import arithmetic_width, lane_bits
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import pointer_of
from wavec.ir.pointers import is_access_chain, root_of
from wavec.ir.types import decorated_number, is_pointer, lane_count, storage_class
from wavec.linter.lane_steps import BUFFERS
from wavec.linter.trials.inputs import Inputs, Workgroup
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass
from wavec.spirv.opcode_traits import IS_CONSTANT

_UNKNOWN: Final[list[int]] = []
_FROM_OUTSIDE: Final = frozenset([*BUFFERS, StorageClass.PushConstant, StorageClass.UniformConstant])
_COPIES: Final = frozenset([op.CopyObject, op.CopyLogical, op.Image, op.SampledImage])
_ASSEMBLES: Final = frozenset([op.CompositeConstruct, op.ConstantComposite, op.SpecConstantComposite])
_ASKS_OUTSIDE: Final = frozenset(
    [op.ImageFetch, op.ImageRead, op.ImageSampleExplicitLod, op.ImageQuerySize, op.ImageQuerySizeLod, op.ArrayLength]
)


def global_values(module: Module, workgroup: Workgroup) -> dict[Inst, list[int]]:
    values = Values(module, {}, Inputs(workgroup, 0, 0, 1, [0]), 0)
    for inst in module.globals:
        if inst.op == op.Variable:
            values.known[inst] = [inst.index]
        elif inst.op == op.SpecConstant and arithmetic_width(inst.result_type()) <= 32:
            default = inst.literals[0] & ((1 << arithmetic_width(inst.result_type())) - 1)
            values.known[inst] = [workgroup.specialized.get(decorated_number(inst, Decoration.SpecId), default)]
        elif inst.op == op.SpecConstantTrue or inst.op == op.SpecConstantFalse:
            values.known[inst] = [int(inst.op == op.SpecConstantTrue)]
        elif IS_CONSTANT[inst.op] and arithmetic_width(inst.result_type()):
            values.known[inst] = lane_bits(inst) or values.compute(inst)
    return values.known


@final
class Values:
    def __init__(self, module: Module, constants: dict[Inst, list[int]], inputs: Inputs, index: int) -> None:
        self._module = module
        self._constants = constants
        self._inputs = inputs
        self._index = index
        self.known: dict[Inst, list[int]] = {}

    def of(self, value: Inst) -> list[int]:
        found = self.known.get(value)
        return self._constants.get(value, _UNKNOWN) if found is None else found

    def _components(self, value: Inst) -> list[int]:
        return self.of(value) or [NO_RESULT] * lane_count(value.type)

    def compute(self, inst: Inst) -> list[int]:
        opcode, literals, args = operation_of(self._module, inst), inst.literals, inst.args
        if opcode == op.SpecConstantOp:
            opcode, literals = literals[0], literals[1:]
        if opcode == op.Load:
            return self._load(inst)
        if is_access_chain(inst):
            return self._address(args)
        if opcode in _COPIES:
            return self.of(args[0])
        if opcode == op.CompositeExtract:
            whole = self.of(args[0])
            if whole and arithmetic_width(args[0].result_type()):
                return whole[literals[0] : literals[0] + 1]
            return self._read(whole + literals, inst) if whole else _UNKNOWN
        if not arithmetic_width(inst.result_type()):
            return _UNKNOWN
        if opcode in _ASKS_OUTSIDE:
            return self._read(self._address(args[:2]), inst)
        if opcode == op.AtomicIIncrement or opcode == op.AtomicIAdd:  # Invocations take their turns in order.
            step = 1 if opcode == op.AtomicIIncrement else self._components(args[3])[0]
            return [self._index * step] if 0 <= step < 1 << 20 and not args[-1].block else _UNKNOWN
        operands = [self._components(arg) for arg in (args[1:] if inst.op == op.ExtInst else args)]
        if opcode in OPERATIONS or opcode == op.Select:
            return _by_component(opcode, inst, operands)
        return _rearranged(opcode, operands, literals)

    def _address(self, parts: list[Inst]) -> list[int]:
        address: list[int] = []
        for part in parts:
            known = self.of(part)
            if not known or NO_RESULT in known:
                return _UNKNOWN
            address += known
        return address

    def _load(self, load: Inst) -> list[int]:
        pointer = pointer_of(load)
        address, storage = self.of(pointer), storage_class(pointer.type)
        if storage == StorageClass.Input and address:
            whole = self._inputs.built_in(decorated_number(root_of(pointer), Decoration.BuiltIn), self._index)
            return whole if len(address) == 1 else whole[address[1] : address[1] + 1]
        return self._read(address, load) if storage in _FROM_OUTSIDE else _UNKNOWN

    def _read(self, address: list[int], reader: Inst) -> list[int]:
        kind = reader.result_type()
        if not address or is_pointer(kind) or not arithmetic_width(kind):
            return address
        return self._inputs.read(address, kind) if arithmetic_width(kind) > 1 else _UNKNOWN


def _by_component(opcode: int, inst: Inst, operands: list[list[int]]) -> list[int]:
    count = lane_count(inst.type)
    if opcode == op.Select and len(operands[0]) == 1:
        operands[0] = operands[0] * count
    width = arithmetic_width(inst.args[1 if inst.op == op.ExtInst else 0].result_type())
    if not width or any(len(operand) != count for operand in operands):
        return _UNKNOWN
    results: list[int] = []
    for lane in range(count):
        bits = [operand[lane] for operand in operands]
        if opcode == op.Select:
            results.append(NO_RESULT if bits[0] == NO_RESULT else bits[1 if bits[0] else 2])
        elif NO_RESULT not in bits:
            results.append(evaluate(opcode, bits, width, arithmetic_width(inst.result_type())))
        elif opcode == op.LogicalAnd or opcode == op.LogicalOr:
            decisive = int(opcode == op.LogicalOr)
            results.append(decisive if decisive in bits else NO_RESULT)
        else:
            results.append(NO_RESULT)
    return results


def _rearranged(opcode: int, operands: list[list[int]], literals: list[int]) -> list[int]:
    joined = [bits for operand in operands for bits in operand]
    if opcode in _ASSEMBLES:
        return joined
    if opcode == op.VectorShuffle:
        return [joined[lane] if lane < len(joined) else NO_RESULT for lane in literals]
    if opcode == op.CompositeInsert:
        return [*operands[1][: literals[0]], *operands[0], *operands[1][literals[0] + 1 :]]
    if opcode == op.Any or opcode == op.All:
        decisive = int(opcode == op.Any)
        return [decisive if decisive in joined else NO_RESULT if NO_RESULT in joined else 1 - decisive]
    return _UNKNOWN
