"""Chooses the loads of a run that start together, and finds all that must be computed for them."""

from typing import Final, final

from wavec.analysis.memory import accessed_storage
from wavec.ir import effects
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.operands import base_of, condition_of, control_mask, element_count, element_type, pointer_of
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import bit_width, is_op, is_scalar, lane_count, scalar_of
from wavec.passes.context import PassContext
from wavec.passes.divergent.machine import BUFFER_CLASSES, REARRANGES, is_constant
from wavec.passes.loads.outline import IS_STRUCTURE, Nest, Outline, Run
from wavec.spirv import op
from wavec.spirv.enums import LoopControl, StorageClass
from wavec.spirv.opcode_traits import opcode_set, opcodes_named

_DEEPEST: Final = 4  # The nests that a load may leave.
_LARGEST_SLICE: Final = 200  # The instructions that may go early for one load.
_OPEN_BATCHES: Final = 3  # So loads that depend on loads can form batches of their own, two deep.
_USUAL_TRIPS: Final = 4  # Only the driver knows them.
_IS_FETCH: Final = opcode_set(
    opcodes_named("OpImageSample", "OpImageFetch", "OpImageGather", "OpImageDrefGather", "OpImageRead")
)


@final
class Batch:
    """Loads that start just before the item `first` of a run."""

    def __init__(self, first: int, place: int) -> None:
        self.first = first
        self.last = first
        self.place = place
        self.loads: dict[Inst, None] = {}
        self.needed: set[Inst] = set()  # The loads, all that they are computed from, and the anchors of their nests.
        self.registers = 0


@final
class Planner:
    def __init__(self, context: PassContext, outline: Outline, most_registers: int) -> None:
        self._context = context
        self._outline = outline
        self._most_registers = most_registers
        self._batch_of: dict[Inst, Batch] = {}
        self._looped: set[Inst] = set()  # Loads in loops that an outer run has taken.
        self._unrolls: dict[Nest, bool] = {}

    def batches(self, run: Run) -> list[Batch]:
        """Each load joins the earliest open batch that can take it, or else starts one."""
        batches: list[Batch] = []
        self._batch_of = {}
        for index, item in enumerate(run.items):
            own = Batch(index, self._outline.place[item])
            for load in self._loads_in(run, item):
                for batch in [*batches[-_OPEN_BATCHES:], own]:
                    if self._add(batch, run, load):
                        batch.last = index
                        break
            if own.loads:
                batches.append(own)
        batches = [batch for batch in batches if self._may_gain(run, batch)]
        self._looped.update([load for batch in batches for load in batch.loads if self._loop_around(run, load)])
        return batches

    def _may_gain(self, run: Run, batch: Batch) -> bool:
        """Some load must pass other work. Loads that lie in one `if` are left to the runs of its arms."""
        if any(self._loop_around(run, load) for load in batch.loads):
            return True
        outline, module = self._outline, self._context.module
        for place in range(batch.place, outline.place[list(batch.loads)[-1]] if batch.last > batch.first else 0):
            inst = outline.code[place]
            if not (inst in batch.needed or inst.op == op.Phi or IS_STRUCTURE[inst.op] or is_debug(module, inst)):
                return True
        return False

    def _loads_in(self, run: Run, item: Inst) -> list[Inst]:
        if item not in run.nests:
            return [item] if is_slow(item) and item not in self._looped else []
        loads: list[Inst] = []
        nests = [run.nests[item]]
        for _ in range(_DEEPEST):
            runs = [each for nest in nests if self._can_leave(nest) for each in nest.runs[1 if nest.is_loop else 0 :]]
            loads += [inst for each in runs for inst in each.items if is_slow(inst) and inst not in self._looped]
            nests = [nest for each in runs for nest in each.nests.values()]
        return sorted(loads, key=self._outline.place.__getitem__)

    def _can_leave(self, nest: Nest) -> bool:
        """Early values of a loop wait in an array, which is in registers only if the driver unrolls the loop."""
        if nest.is_loop and nest not in self._unrolls:
            self._unrolls[nest] = control_mask(nest.merge) & LoopControl.Unroll != 0 and self._has_fixed_trips(nest)
        return not nest.is_loop or self._unrolls[nest]

    def _has_fixed_trips(self, loop: Nest) -> bool:
        found = [condition_of(loop.branch)]
        for inst in found:
            is_counting = inst in loop.phis or effects.effect_of(self._context.module, inst) <= effects.PURE
            if not is_counting or len(found) > _LARGEST_SLICE:
                return False
            found += [arg for arg in _operands(inst) if not is_constant(arg) and arg not in found]
        return True

    def _nests_around(self, run: Run, inst: Inst) -> list[Nest] | None:
        """None unless `inst` lies in `run`, or in few enough of its nests."""
        nests: list[Nest] = []
        home = self._outline.run_of[inst]
        while home is not run:
            nest = home.parent
            if nest is None or len(nests) == _DEEPEST:
                return None
            nests.append(nest)
            home = nest.home
        return nests

    def _loop_around(self, run: Run, inst: Inst) -> Nest | None:
        return next((nest for nest in self._nests_around(run, inst) or [] if nest.is_loop), None)

    def _add(self, batch: Batch, run: Run, load: Inst) -> bool:
        loop = self._loop_around(run, load)
        registers = batch.registers + _registers(load.result_type()) * (1 if loop is None else _USUAL_TRIPS)
        if registers > self._most_registers:
            return False
        needed = self._slice(batch, run, load, loop)
        if not needed:
            return False
        batch.registers, batch.loads[load], self._batch_of[load] = registers, None, batch
        batch.needed.update(needed)
        return True

    def _slice(self, batch: Batch, run: Run, load: Inst, loop: Nest | None) -> set[Inst]:
        """What the batch needs for `load`. Empty if some of that cannot be computed so early."""
        outline = self._outline
        end = outline.place[load] if loop is None else loop.end
        if outline.may_end(batch.place, end):
            return set()
        needed: set[Inst] = set()
        pending = [load]
        while pending:
            inst = pending.pop()
            if inst in needed or outline.place.get(inst, -1) < batch.place:
                continue
            nests = self._nests_around(run, inst)
            if nests is None or len(needed) > _LARGEST_SLICE or any(n.is_loop and n is not loop for n in nests):
                return set()
            is_looped = loop is not None and loop in nests
            if inst is not load and is_slow(inst):
                earlier = self._batch_of.get(inst)
                if earlier is None or earlier.place >= batch.place or is_looped:
                    return set()
            if inst in batch.needed:
                continue
            if not self._can_go_early(inst, batch.place, end if is_looped else outline.place[inst]):
                return set()
            if nests and is_handed_over(inst) and not (self._can_hand_over(inst) and (inst is load or not is_looped)):
                return set()
            needed.add(inst)
            pending += _operands(inst)
            for nest in [*nests, outline.nest_of[inst]] if inst.op == op.Phi else nests:
                needed.add(nest.anchor)
                pending.append(condition_of(nest.branch))
        return needed

    def _can_go_early(self, inst: Inst, start: int, end: int) -> bool:
        if inst.op == op.Phi:
            nest = self._outline.nest_of.get(inst)
            return nest is not None and self._outline.place[nest.anchor] >= start
        if inst.op == op.Load or inst.op == op.ImageRead:
            return not self._context.memory().must_read(inst) and not self._outline.may_change(inst, start, end)
        return effects.effect_of(self._context.module, inst) <= effects.DERIVATIVE

    def _can_hand_over(self, inst: Inst) -> bool:
        value_type = inst.result_type()
        column = element_type(value_type) if value_type.op == op.TypeMatrix else value_type
        return (is_scalar(column) or column.op == op.TypeVector) and self._context.pool().can_hold(column)


def is_slow(inst: Inst) -> bool:
    """A buffer's word at a fixed address comes from the scalar cache."""
    if inst.op != op.Load:
        return _IS_FETCH[inst.op] != 0
    storage, pointer = accessed_storage(inst), pointer_of(inst)
    while is_access_chain(pointer) and all(is_constant(index) for index in pointer.args[1:]):
        pointer = base_of(pointer)
    return storage in BUFFER_CLASSES and storage != StorageClass.PushConstant and pointer.op != op.Variable


def is_handed_over(inst: Inst) -> bool:
    """Whether the original takes its copy's result. A driver may round two copies of float arithmetic differently."""
    if inst.op == op.Load or inst.op == op.Phi or inst.op == op.Select or REARRANGES[inst.op]:
        return is_slow(inst)
    value_type = inst.type
    return is_slow(inst) or is_op(value_type, op.TypeMatrix) or is_op(scalar_of(value_type), op.TypeFloat)


def _operands(inst: Inst) -> list[Inst]:
    return [arg for arg in inst.args if arg.op != op.Label and arg.op != op.ExtInstImport]


def _registers(value_type: Inst) -> int:
    if value_type.op == op.TypeMatrix:
        return element_count(value_type) * _registers(element_type(value_type))
    return max(1, lane_count(value_type) * bit_width(value_type) // 32)
