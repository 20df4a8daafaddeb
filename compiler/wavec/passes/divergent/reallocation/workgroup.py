"""Writes the code by which the invocations of a workgroup talk to each other."""

from typing import Final, final

from wavec.ir.core import Block, Inst
from wavec.ir.edit import append_branch, split_before
from wavec.ir.memory_layout import aligned
from wavec.ir.module import Module
from wavec.ir.operands import content_type, element_type, storage_of
from wavec.ir.types import UNKNOWN, bit_width, is_op, member_count
from wavec.passes.context import PassContext
from wavec.passes.subgroups.features import built_in_of
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Capability, Decoration, MemoryAccess, MemorySemantics, Scope, StorageClass
from wavec.spirv.opcode_traits import IS_TYPE
from wavec.spirv.words import SPIRV_1_4

_COMPOSITES: Final = (op.TypeVector, op.TypeMatrix, op.TypeArray)
_WIDEST_ALIGNMENT: Final = 32


@final
class Workgroup:
    """Instructions go in ahead of `position`."""

    def __init__(self, context: PassContext, entry_point: Inst, size: int) -> None:
        self.context = context
        self.module = context.module
        self.entry_point = entry_point
        self.size = size
        self.position = entry_point
        self._is_explicit = Capability.VulkanMemoryModel in context.module.capabilities
        self._operands = [MemoryAccess.NonPrivatePointer] if self._is_explicit else []

    def uint(self, value: int) -> Inst:
        return self.context.pool().uint(value)

    def emit(self, opcode: int, result_type: Inst | None, args: list[Inst]) -> Inst:
        return self.module.new_before(self.position, opcode, result_type, args)

    def test(self, opcode: int, args: list[Inst]) -> Inst:
        return self.emit(opcode, self.context.pool().bool_type(), args)

    def select(self, condition: Inst, chosen: Inst, otherwise: Inst) -> Inst:
        return self.emit(op.Select, chosen.type, [condition, chosen, otherwise])

    def index(self) -> Inst:
        """The built-in LocalInvocationIndex."""
        word = self.uint(0).result_type()
        variables = [each for each in self.entry_point.args[1:] if built_in_of(each) == BuiltIn.LocalInvocationIndex]
        if not variables:
            variables = [self._variable(StorageClass.Input, word)]
            self.module.annotate(op.Decorate, [variables[0]], [Decoration.BuiltIn, BuiltIn.LocalInvocationIndex])
        index = self.emit(op.Load, content_type(variables[0]), variables[:1])
        return index if index.type is word else self.emit(op.Bitcast, word, [index])

    def array(self, element: Inst, length: int) -> Inst:
        """A new one in shared memory. Its type is new too, since an old one may have a stride."""
        array_type = self.module.new(op.TypeArray, None, [element, self.uint(length)])
        self.module.globals.append(array_type)
        return self._variable(StorageClass.Workgroup, array_type)

    def _variable(self, storage: int, content: Inst) -> Inst:
        variable = self.module.new(op.Variable, self.context.pool().pointer_type(storage, content), [], [storage])
        self.module.globals.append(variable)
        if storage == StorageClass.Input or self.module.version >= SPIRV_1_4:
            self.entry_point.append_arg(variable)
        return variable

    def _element(self, array: Inst, index: Inst) -> Inst:
        pointer_type = self.context.pool().pointer_type(StorageClass.Workgroup, element_type(content_type(array)))
        return self.emit(op.AccessChain, pointer_type, [array, index])

    def load(self, array: Inst, index: Inst) -> Inst:
        pointer = self._element(array, index)
        return self.module.new_before(self.position, op.Load, content_type(pointer), [pointer], self._operands)

    def store(self, array: Inst, index: Inst, value: Inst) -> Inst:
        """Gives the first instruction that it adds."""
        pointer = self._element(array, index)
        self.module.new_before(self.position, op.Store, None, [pointer, value], self._operands)
        return pointer

    def barrier(self, semantics: int = 0) -> None:
        """It orders shared memory, and whatever else `semantics` names."""
        semantics |= MemorySemantics.AcquireRelease | MemorySemantics.WorkgroupMemory
        if self._is_explicit:
            semantics |= MemorySemantics.MakeAvailable | MemorySemantics.MakeVisible
        scope = self.uint(Scope.Workgroup)
        self.emit(op.ControlBarrier, None, [scope, scope, self.uint(semantics)])

    def count(self, index: Inst, key: Inst, keys: int) -> tuple[Inst, Inst]:
        """Gives an array with the number of invocations that have each key, and the rank of this one among its own.

        In a loop, another barrier must come between reading the array and the next trip.
        """
        counts = self.array(key.result_type(), keys)
        is_clearing = self.test(op.ULessThan, [index, self.uint(keys)])
        self.only_if(is_clearing, self.store(counts, index, self.uint(0)), self.position)
        self.barrier()
        operands = [self._element(counts, key), self.uint(Scope.Workgroup), self.uint(0), self.uint(1)]
        rank = self.emit(op.AtomicIAdd, key.type, operands)
        self.barrier()
        return counts, rank

    def only_if(self, condition: Inst, first: Inst, stop: Inst) -> tuple[Block, Block]:
        """Put the code from `first` up to `stop` in an `if`. Gives its header, and the last block of its arm."""
        module, header, last = self.module, first.parent(), stop.parent()
        after = split_before(module, stop)
        end = append_branch(module, last, after)
        arm = split_before(module, first)
        header.function.blocks += [arm, after]
        self.branch(header, condition, arm, after, first)
        return header, end.parent()

    def branch(self, header: Block, condition: Inst, arm: Block, after: Block, like: Inst) -> None:
        """End `header` with an `if`, at the source location of `like`."""
        header.append(self.module.new(op.SelectionMerge, None, [after.label], [0])).location = like.location
        branch = self.module.new(op.BranchConditional, None, [condition, arm.label, after.label])
        header.append(branch).location = like.location


def type_sizes(module: Module) -> dict[Inst, int]:
    """The most bytes that each type takes as an element in shared memory, by std430. `UNKNOWN` if that is not fixed."""
    sizes: dict[Inst, int] = {}
    alignments: dict[Inst, int] = {}
    for inst in module.globals:
        if not IS_TYPE[inst.op]:
            continue
        size = alignment = bit_width(inst) // 8 or (4 if is_op(inst, op.TypeBool) else 8)
        if inst.op in _COMPOSITES:
            element, count = element_type(inst), member_count(inst)
            size = sizes.get(element, 8) * (4 if inst.op == op.TypeVector and count == 3 else count)
            alignment = size if inst.op == op.TypeVector else alignments.get(element, 8)
            size = UNKNOWN if count == UNKNOWN or size < 0 else size
        elif inst.op == op.TypeStruct:
            size, alignment = 0, max([alignments.get(member, 8) for member in inst.args] or [1])
            for member in inst.args:
                size = aligned(size, alignments.get(member, 8)) + sizes.get(member, 8)
            size = UNKNOWN if any(sizes.get(member) == UNKNOWN for member in inst.args) else aligned(size, alignment)
        sizes[inst], alignments[inst] = size, alignment
    return sizes


def bytes_declared(module: Module) -> int:
    """Of shared memory, in whatever order a driver lays the variables out. `UNKNOWN` if that is not fixed."""
    sizes = type_sizes(module)
    variables = [each for each in module.globals if each.op == op.Variable]
    taken = [sizes[content_type(variable)] for variable in variables if storage_of(variable) == StorageClass.Workgroup]
    return UNKNOWN if UNKNOWN in taken else sum([padded(size) for size in taken])


def padded(size: int) -> int:
    return aligned(size, _WIDEST_ALIGNMENT)
