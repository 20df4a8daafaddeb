"""What instructions of the IR will cost on the target, by the back end's table. These are estimates for passes."""

from typing import Final, final

from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.memory import accessed_root, accessed_storage
from wavec.backend import program as wave
from wavec.backend.costs import LATENCY, machine_instructions
from wavec.ir.arithmetic import GLSL
from wavec.ir.core import Inst
from wavec.ir.handles import IS_HANDLE_TYPE
from wavec.ir.operands import base_of, element_type, execution_model, instruction_number, instruction_set, pointer_of
from wavec.ir.pointers import is_access_chain, is_private_storage, root_of, stays_in_range
from wavec.ir.types import bit_width, is_op, lane_count, member_count, storage_class
from wavec.passes.context import PassContext
from wavec.spirv import op
from wavec.spirv.enums import Decoration, ExecutionModel, Glsl, StorageClass
from wavec.spirv.opcode_traits import IS_CONSTANT, IS_IMAGE, opcode_set

REARRANGES: Final = opcode_set(
    [op.CompositeExtract, op.CompositeInsert, op.CompositeConstruct, op.VectorShuffle, op.CopyObject, op.CopyLogical]
)
"""These only give other names to registers."""
BUFFER_CLASSES: Final = frozenset(
    [StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PushConstant, StorageClass.PhysicalStorageBuffer]
)
ONE_ARM_CYCLES: Final = 3  # Split, skip if empty, and join.
TWO_ARM_CYCLES: Final = 5  # Also swap, and skip again.

_IS_FREE: Final = opcode_set([op.Variable, op.Undef, op.Phi, op.SampledImage, op.Image, op.Transpose])
_PRODUCTS: Final = frozenset([op.Dot, op.MatrixTimesVector, op.VectorTimesMatrix, op.MatrixTimesMatrix])
# Extended instructions that mix components: the operations for each component of the first operand, and the others.
_GEOMETRY: Final = {
    Glsl.Length: (1, 4),
    Glsl.Distance: (2, 4),
    Glsl.Normalize: (2, 4),
    Glsl.Cross: (2, 0),
    Glsl.Reflect: (2, 1),
    Glsl.Refract: (4, 10),
    Glsl.FaceForward: (2, 1),
    Glsl.Determinant: (3, 0),
    Glsl.MatrixInverse: (8, 5),
}
_INTERPOLATION: Final = 2


@final
class Machine:
    """With no target named, the default one. Divergence is analysed on first use, so ask before changing anything."""

    def __init__(self, context: PassContext) -> None:
        self.module = context.module
        self.target = target = context.machine
        self.vector_cycles = -(-target.wave_size // target.lanes_per_cycle)
        self.spare_scalars = target.max_sgprs // 2  # The rest are for descriptors and masks, and spare occupancy.
        stages = [execution_model(entry_point) for entry_point in self.module.entry_points]
        self.is_fragment = all(stage == ExecutionModel.Fragment for stage in stages)
        self._in_scratch: dict[Inst, bool] = {}
        self._divergence: Divergence | None = None

    def divergence(self) -> Divergence:
        if self._divergence is None:
            self._divergence = Divergence(self.module, self.target.wave_size)
        return self._divergence

    def diverges(self, branch: Inst) -> bool:
        return self.target.wave_size > 1 and not self.divergence().is_uniform(branch)

    def is_scalar(self, inst: Inst) -> bool:
        return self.target.has_scalar_unit and self.divergence().is_uniform(inst)

    def operations(self, inst: Inst) -> int:
        opcode = inst.op
        if REARRANGES[opcode] or _IS_FREE[opcode] or (inst.type is not None and IS_HANDLE_TYPE[inst.type.op]):
            return 0
        if is_access_chain(inst):
            return len([index for index in inst.args[1:] if not IS_CONSTANT[index.op]])
        if opcode == op.Load and self.is_fragment and reads_varying(inst):
            return _INTERPOLATION * _components(inst.type)
        if opcode == op.Load or inst.type is None or IS_IMAGE[opcode] or not inst.args:
            return 1
        if opcode in _PRODUCTS:
            return _components(inst.args[1].type) * (1 if opcode == op.VectorTimesMatrix else _rows(inst.type))
        if opcode == op.ExtInst:
            if instruction_set(inst) is not self.module.glsl:
                return 1
            if instruction_number(inst) in _GEOMETRY:
                each, rest = _GEOMETRY[instruction_number(inst)]
                return each * _components(inst.args[1].type) + rest
            opcode = GLSL + instruction_number(inst)
        last = inst.args[-1]
        return _components(inst.type) * machine_instructions(opcode, bit_width(last.type) == 64, is_constant(last))

    def cycles(self, inst: Inst) -> int:
        """To issue it, on the vector unit."""
        return self.operations(inst) * self.vector_cycles

    def latency(self, inst: Inst) -> int:
        """The cycles until its result can be read."""
        if inst.op != op.Load:
            is_fetch = IS_IMAGE[inst.op] and inst.type is not None and not _IS_FREE[inst.op]
            return LATENCY[wave.VMEM] if is_fetch else 0
        storage = accessed_storage(inst)
        if storage == StorageClass.UniformConstant:
            return 0
        if is_private_storage(storage):
            return LATENCY[wave.VMEM] if self._is_in_scratch(accessed_root(inst)) else 0
        if storage in BUFFER_CLASSES:
            return LATENCY[wave.SMEM if self.is_scalar(inst) else wave.VMEM]
        if storage == StorageClass.Workgroup:
            return LATENCY[wave.LDS]
        is_at_hand = storage == StorageClass.Input and (self.is_fragment or not reads_varying(inst))
        return 0 if is_at_hand else LATENCY[wave.VMEM]

    def _is_in_scratch(self, variable: Inst) -> bool:
        """A local variable is in registers unless it has a dynamic index."""
        if variable not in self._in_scratch:
            chains = [variable]
            for pointer in chains:
                chains += [user for user in pointer.users() if is_access_chain(user)]
            self._in_scratch[variable] = not all(is_constant(index) for chain in chains[1:] for index in chain.args[1:])
        return self._in_scratch[variable]

    def shared_operands(self, inst: Inst) -> list[Inst]:
        """Those that every component of the result reads, so that they stay until the last is done."""
        if _components(inst.type) == 1 or IS_IMAGE[inst.op] or inst.op == op.Load:
            return []
        if inst.op in _PRODUCTS or (inst.op == op.ExtInst and instruction_number(inst) == Glsl.Cross):
            return inst.args
        return [arg for arg in inst.args if _components(arg.type) == 1]


def cannot_fault(inst: Inst) -> bool:
    """Whether this is an address within an input or the push constants, or a load from one: both always exist."""
    pointer = pointer_of(inst) if inst.op == op.Load else inst
    storage = storage_class(pointer.type)
    if storage != StorageClass.PushConstant and storage != StorageClass.Input:
        return False
    if pointer.op == op.Variable:
        return True
    return is_access_chain(pointer) and base_of(pointer).op == op.Variable and stays_in_range(pointer)


def reads_varying(load: Inst) -> bool:
    """Whether it reads an input that is not in a register on entry."""
    pointer = pointer_of(load)
    return storage_class(pointer.type) == StorageClass.Input and not root_of(pointer).has_decoration(Decoration.BuiltIn)


def reads_constant_memory(context: PassContext, inst: Inst) -> bool:
    memory = context.memory()
    return inst.op == op.Load and memory.is_plain(inst) and memory.is_constant(accessed_root(inst))


def is_constant(value: Inst) -> bool:
    return IS_CONSTANT[value.op] != 0


def _rows(value_type: Inst | None) -> int:
    if value_type is not None and value_type.op == op.TypeMatrix:
        return lane_count(element_type(value_type))
    return lane_count(value_type)


def _components(value_type: Inst | None) -> int:
    columns = member_count(value_type) if value_type is not None and is_op(value_type, op.TypeMatrix) else 1
    return columns * _rows(value_type)
