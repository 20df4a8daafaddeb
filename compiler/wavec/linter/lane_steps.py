"""By how much an integer, or an address in bytes, usually grows from one lane to the next.

The divergence analysis must be right for every lane, so to it `y * width + x` and `min(id, last)` are just divergent.
Memory traffic goes by what holds for most lanes. Where that is unclear too, the step is `UNCLEAR` and nothing is said.
"""

from __future__ import annotations

from typing import Final, final

from wavec.analysis.cfg import cfg_of
from wavec.analysis.divergence.affine import NO_STRIDE
from wavec.analysis.divergence.inputs import InputStrides
from wavec.analysis.divergence.scopes import SUBGROUP
from wavec.ir.constants import IS_KNOWN, lane_bits
from wavec.ir.core import Function, Inst
from wavec.ir.effects import PURE, effect_of
from wavec.ir.memory_layout import array_stride
from wavec.ir.module import Module
from wavec.ir.operands import (
    base_of,
    composite_of,
    element_type,
    first_index,
    inserted_into,
    inserted_value,
    instruction_number,
    instruction_set,
    last_index,
    outer_index,
    pointer_of,
)
from wavec.ir.pointers import is_access_chain, root_of
from wavec.ir.types import (
    UNKNOWN,
    bit_width,
    decorated_number,
    integer_value,
    is_pointer,
    lane_count,
    pointee,
    storage_class,
)
from wavec.linter.hits import Link
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Decoration, Glsl, StorageClass

# Steps that are no numbers. In a sum the later one wins.
SCALED: Final = 1 << 40  # A lane id times a uniform value that is known only at run time.
UNCLEAR: Final = SCALED + 1

BUFFERS: Final = frozenset([StorageClass.StorageBuffer, StorageClass.Uniform, StorageClass.PhysicalStorageBuffer])
_KEEPS_STEP: Final = frozenset(
    [op.CopyObject, op.UConvert, op.SConvert, op.Bitcast, op.ConvertUToPtr, op.ConvertPtrToU]
)
_BOUNDS: Final = (Glsl.UMin, Glsl.SMin, Glsl.UMax, Glsl.SMax, Glsl.UClamp, Glsl.SClamp)
_NEIGHBOURS: Final = 2
_ROUNDS: Final = 2  # The second sees what comes round a loop.


@final
class LaneSteps:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._inputs = InputStrides(module, _NEIGHBOURS, SUBGROUP)
        self._steps: dict[Inst, list[int]] = {}  # For each component. An aggregate has one for all its parts.
        self._sources: dict[Inst, Inst] = {}

    def analyse(self, function: Function, wanted: list[Inst]) -> None:
        """Only what these values are computed from is looked at."""
        needed, pending = set(wanted), wanted[:]
        while pending:
            for arg in pending.pop().args:
                if arg.block is not None and arg.op != op.Label and arg not in needed:
                    needed.add(arg)
                    pending.append(arg)
        for parameter in function.parameters:
            self._steps[parameter] = [UNCLEAR] * lane_count(parameter.type)
        code = [inst for block in cfg_of(function).order for inst in block.instructions() if inst in needed]
        for _ in range(_ROUNDS):
            for inst in code:
                if not self._may_step(inst):
                    continue
                steps = self._evaluate(inst)
                if any(steps) or inst in self._steps:
                    if steps != self._steps.get(inst):
                        self._note_source(inst)
                    self._steps[inst] = steps

    def step(self, value: Inst) -> int:
        """Of a vector, that of the component that moves most."""
        steps = self._steps.get(value)
        return 0 if steps is None else _largest(steps)

    def chain(self, pointer: Inst) -> list[Link]:
        links: list[Link] = []
        seen: set[Inst] = set()
        inst: Inst | None = pointer
        while inst is not None and inst not in seen:
            seen.add(inst)
            source = self._sources.get(inst)
            step = self.step(inst)
            if inst.op == op.Load:
                return [*links, (inst, "this numbers the lanes")]
            if source is None or step != self.step(source):
                links.append((inst, _describe(inst, step)))
            inst = source
        return links

    def scale(self, value: Inst) -> Inst | None:
        """The uniform factor that makes a step `SCALED`."""
        seen: set[Inst] = set()
        while value not in seen and value in self._sources:
            seen.add(value)
            source = self._sources[value]
            if value.op == op.IMul and self.step(source) != SCALED:
                return value.args[1] if value.args[0] is source else value.args[0]
            value = source
        return None

    def _note_source(self, inst: Inst) -> None:
        worst = 0
        for arg in inst.args:
            if abs(self.step(arg)) > worst:
                worst = abs(self.step(arg))
                self._sources[inst] = arg

    def _of(self, value: Inst) -> list[int]:
        return self._steps.get(value) or [0] * lane_count(value.type)

    def _may_step(self, inst: Inst) -> bool:
        if inst.op != op.Phi and inst.op != op.Variable and effect_of(self._module, inst) > PURE:
            return True
        for arg in inst.args:
            if arg in self._steps:
                return True
        return False

    def _evaluate(self, inst: Inst) -> list[int]:
        opcode, count = inst.op, lane_count(inst.type)
        if opcode == op.Load:
            return self._load(inst, count)
        if opcode != op.Phi and opcode != op.Variable and effect_of(self._module, inst) > PURE:
            return [UNCLEAR] * count
        if is_access_chain(inst) or opcode == op.PtrAccessChain:
            return [self._address(inst)]
        if opcode == op.Phi or opcode == op.Select:
            choices = [self._of(arg) for arg in (inst.args[::2] if opcode == op.Phi else inst.args[1:])]
            return [_largest([steps[component] for steps in choices]) for component in range(count)]
        if opcode == op.CompositeExtract:
            whole = self._of(composite_of(inst))
            return [whole[outer_index(inst)]] if len(whole) > 1 else [_blurred(whole[0])] * count
        if count > 1 and opcode == op.CompositeInsert:
            steps = list(self._of(inserted_into(inst)))
            steps[outer_index(inst)] = self.step(inserted_value(inst))
            return steps
        if count > 1 and (opcode == op.CompositeConstruct or opcode == op.VectorShuffle):
            parts = [step for arg in inst.args for step in self._of(arg)]
            return [parts[i] if i < len(parts) else 0 for i in inst.literals] if opcode == op.VectorShuffle else parts
        operands = inst.args[1:] if opcode == op.ExtInst else inst.args
        if opcode == op.ImageFetch or any(lane_count(arg.type) != count for arg in operands):
            worst = _largest([self.step(arg) for arg in operands])
            return [_blurred(worst)] * count
        return [self._arithmetic(inst, operands, component) for component in range(count)]

    def _load(self, load: Inst, count: int) -> list[int]:
        pointer = pointer_of(load)
        storage = storage_class(pointer.type)
        if storage in BUFFERS or storage == StorageClass.PushConstant or storage == StorageClass.UniformConstant:
            return [_blurred(self.step(pointer))] * count
        variable = root_of(pointer)
        if storage != StorageClass.Input:
            return [UNCLEAR] * count
        steps = [UNCLEAR if stride == NO_STRIDE else stride for stride in self._inputs.strides(variable)]
        built_in = decorated_number(variable, Decoration.BuiltIn)
        if built_in == BuiltIn.VertexIndex:
            steps = [1]
        elif built_in == BuiltIn.LaunchIdKHR:
            steps = [1, 0, 0]
        if len(steps) == 1 or len(steps) == count:
            return steps * (count // len(steps))
        index = integer_value(last_index(pointer)) if is_access_chain(pointer) else UNKNOWN
        return [steps[index] if 0 <= index < len(steps) else UNCLEAR] * count

    def _address(self, chain: Inst) -> int:
        base = base_of(chain)
        total, content, first = self.step(base), pointee(base.type), 1
        if chain.op == op.PtrAccessChain:
            total, first = _sum(total, _scaled(self.step(first_index(chain)), array_stride(base.result_type()))), 2
        for index in chain.args[first:]:
            if content is None:
                return UNCLEAR
            if content.op == op.TypeStruct:
                content = content.args[integer_value(index)]
            else:
                size = bit_width(content) // 8 if content.op == op.TypeVector else array_stride(content)
                total, content = _sum(total, _scaled(self.step(index), size)), element_type(content)
        return total

    def _arithmetic(self, inst: Inst, operands: list[Inst], component: int) -> int:
        opcode = inst.op
        steps = [self._of(arg)[component] for arg in operands]
        worst = _largest(steps)
        if opcode in _KEEPS_STEP or worst in (0, UNCLEAR):
            return worst
        if opcode == op.IAdd or opcode == op.BitwiseOr:
            return _sum(steps[0], steps[1])
        if opcode == op.ISub or opcode == op.SNegate:
            return _sum(steps[0] if opcode == op.ISub else 0, _scaled(steps[-1], -1))
        if opcode == op.ExtInst:
            return (
                worst if instruction_set(inst) is self._module.glsl and instruction_number(inst) in _BOUNDS else UNCLEAR
            )
        if len(steps) != 2 or steps.count(0) != 1 or not bit_width(inst.type):
            return UNCLEAR
        other = operands[0 if steps[1] else 1]
        bits = lane_bits(other) if IS_KNOWN[other.op] else None
        number = UNKNOWN if bits is None else bits[component]
        if opcode == op.IMul:
            sign = number >> (bit_width(inst.type) - 1) << bit_width(inst.type)
            return SCALED if number == UNKNOWN else _scaled(worst, number - sign)
        if opcode == op.BitwiseAnd:
            return worst if number != UNKNOWN and worst != SCALED and number & abs(worst) else UNCLEAR
        return UNCLEAR if steps[1] else _by_right_operand(opcode, worst, number)


def _by_right_operand(opcode: int, step: int, number: int) -> int:
    if opcode == op.UMod or opcode == op.SMod or opcode == op.SRem:
        return step if number == UNKNOWN or (step != SCALED and abs(step) < number) else UNCLEAR
    if number == UNKNOWN or step == SCALED:
        return UNCLEAR
    if opcode == op.ShiftLeftLogical and number < 64:
        return _scaled(step, 1 << number)
    if (opcode == op.ShiftRightLogical or opcode == op.ShiftRightArithmetic) and number < 64:
        return abs(step) >> number or UNCLEAR
    return (abs(step) // number or UNCLEAR) if (opcode == op.UDiv or opcode == op.SDiv) and number else UNCLEAR


def _largest(steps: list[int]) -> int:
    largest = 0
    for step in steps:
        if abs(step) > abs(largest):
            largest = step
    return largest


def _sum(first: int, second: int) -> int:
    return max(first, second) if first >= SCALED or second >= SCALED else _limited(first + second)


def _scaled(step: int, factor: int) -> int:
    """A factor of 0 stands for a size that is not known."""
    if step and not factor:
        return UNCLEAR
    return step if step >= SCALED else _limited(step * factor)


def _limited(step: int) -> int:
    return step if abs(step) < SCALED else UNCLEAR


def _blurred(step: int) -> int:
    return UNCLEAR if step else 0


def _describe(inst: Inst, step: int) -> str:
    if step == SCALED:
        return "this multiplies the lane's number by a value that is known only at run time"
    unit = " bytes" if is_pointer(inst.type) else ""
    return f"this changes by {abs(step)}{unit} from lane to lane"
