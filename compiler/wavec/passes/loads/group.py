"""`group-loads`: start independent loads together, across the branches and loops at which a driver's scheduler stops.

if (a) s[0] = x[i];        becomes    if (a) p = x[i];  if (b) q = x[j];
if (b) s[1] = x[j];                   if (a) s[0] = p;  if (b) s[1] = q;

Nothing is speculated. A load keeps the conditions and the loop that it stood in, as copies with only what it needs.
It passes no write that may change what it reads, and nothing that may end the invocation. A loop's copy makes the first
eight trips and keeps their values in an array, and later trips load as before.
"""

from typing import Final, final

from wavec.ir.core import Block, Function, Inst
from wavec.ir.edit import absorb, add_variable, append_branch, drop_empty_blocks, split_before
from wavec.ir.handles import keep_handles_local
from wavec.ir.operands import condition_of, content_type, element_type
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import remove_unused
from wavec.passes.loads.batches import Batch, Planner, is_handed_over, is_slow
from wavec.passes.loads.outline import Nest, Outline, Run
from wavec.passes.memory.ssa import promote
from wavec.passes.options import Options
from wavec.spirv import op
from wavec.spirv.enums import Capability, LoopControl, StorageClass
from wavec.spirv.opcode_traits import IS_BRANCH

_REGISTERS: Final = 32  # For the loads of one batch.
_EARLY_TRIPS: Final = 8
_DEEPEST: Final = 1000  # A loop's load gets a branch around it, and SPIR-V allows 1,023 levels.


def group_loads(context: PassContext, options: Options) -> bool:
    if Capability.Shader not in context.module.capabilities:
        return False
    changed = False
    for function in context.module.defined_functions():
        if not any(is_slow(inst) for block in function.blocks for inst in block.instructions()):
            continue
        outline, editor = Outline(context, function), _Editor(context, function)
        planner = Planner(context, outline, _REGISTERS if options.number is None else options.number)
        for run in outline.runs if outline.depth <= _DEEPEST else []:
            for batch in planner.batches(run):
                context.did(next(iter(batch.loads)), f"started a batch of loads here: {len(batch.loads)}")
                editor.start_early(outline, run, batch)
        changed |= editor.finish()
        outline.release()
    return changed


@final
class _Editor:
    def __init__(self, context: PassContext, function: Function) -> None:
        self._context = context
        self._module = context.module
        self._function = function
        self._block = function.blocks[0]  # Where code is being added.
        self._following: dict[Block, Block] = {}  # Each new block, by the one that it comes right after.
        self._needed: set[Inst] = set()
        self._copies: dict[Inst, Inst] = {}
        self._handed: list[tuple[Inst, Inst]] = []  # Originals, with the variables that have their copies' results.
        self._variables: list[Inst] = []
        self._arrays: dict[Nest, list[tuple[Inst, Inst]]] = {}  # Each load of a loop, with its array.
        self._array_types: dict[Inst, Inst] = {}
        self._maybe_unused: list[Inst] = []
        self._rests: list[Block] = []  # Those that were split off, to be joined again to the end of their batch.

    def start_early(self, outline: Outline, run: Run, batch: Batch) -> None:
        items = [item for item in run.items[batch.first : batch.last + 1] if item in batch.needed]
        self._needed, self._copies = batch.needed, {}
        rest = self._split(run.items[batch.first])
        for item in items:
            if item in run.nests:
                before = self._block
                self._copy_nest(run.nests[item])
                for original, variable in self._take_handed(0, before):
                    original.rewrite(op.Load, [variable])
            elif item.op != op.Phi and outline.place[item] >= batch.place:  # An earlier batch may have moved it.
                item.unlink()
                self._block.append(item).set_args([self._copy_of(arg) for arg in item.args])
                outline.place[item] = batch.place
        append_branch(self._module, self._block, rest)
        self._rests.append(rest)

    def finish(self) -> bool:
        if not self._rests:
            return False
        for loop, arrays in self._arrays.items():
            self._read_arrays(loop, arrays)
        function, blocks = self._function, list[Block]()
        for block in function.blocks:
            blocks.append(block)
            while blocks[-1] in self._following:
                blocks.append(self._following[blocks[-1]])
        for rest in self._rests:
            absorb(_jumps_to(rest)[0], rest)
        function.blocks = blocks
        drop_empty_blocks(function)
        keep_handles_local(self._module, function.blocks)
        if self._variables:
            promote(self._context, function, self._variables)
        remove_unused(self._context, self._maybe_unused)
        return True

    def _copy_of(self, value: Inst) -> Inst:
        return self._copies.get(value, value)

    def _emit(self, opcode: int, result_type: Inst | None, args: list[Inst], literals: list[int] | None = None) -> Inst:
        return self._block.append(self._module.new(opcode, result_type, args, literals or []))

    def _enter(self, block: Block) -> None:
        """Go on in a new block, which comes right after the present one."""
        if self._block in self._following:
            self._following[block] = self._following[self._block]
        self._following[self._block] = block
        self._block = block

    def _split(self, position: Inst) -> Block:
        """Go on just before `position`. Gives the block that now starts with that."""
        head = self._block = position.parent()
        self._enter(split_before(self._module, position))
        rest, self._block = self._block, head
        return rest

    def _new_blocks(self, count: int) -> list[Block]:
        return [self._module.new_block(self._function) for _ in range(count)]

    def _copy_run(self, run: Run) -> None:
        for item in run.items:
            if item in self._needed and item in run.nests:
                self._copy_nest(run.nests[item])
            elif item in self._needed and item.op != op.Phi:
                copy = self._module.clone(item, [self._copy_of(arg) for arg in item.args])
                self._copies[item] = self._block.append(copy)
                self._maybe_unused += [copy, *item.args]
                if is_handed_over(item):
                    self._variables.append(self._variable(item.result_type()))
                    self._handed.append((item, self._variables[-1]))
                    self._emit(op.Store, None, [self._variables[-1], copy])

    def _copy_nest(self, nest: Nest) -> None:
        """It recurses no deeper than the few nests that a load may leave."""
        phis = {phi: slot for phi, slot in nest.phis.items() if phi in self._needed}
        if nest.is_loop:
            self._copy_loop(nest, phis)
            return
        blocks = self._new_blocks(3)
        self._branch(self._copy_of(condition_of(nest.branch)), blocks)
        for side in range(2):
            self._enter(blocks[side])
            self._copy_run(nest.runs[side])
            blocks[side] = self._block
            append_branch(self._module, self._block, blocks[2])
        self._enter(blocks[2])
        for phi, slot in phis.items():
            args = [self._copy_of(phi.args[slot]), blocks[0].label, self._copy_of(phi.args[2 - slot]), blocks[1].label]
            self._copies[phi] = self._block.append(self._module.clone(phi, args))

    def _branch(self, condition: Inst, blocks: list[Block]) -> None:
        self._emit(op.SelectionMerge, None, [blocks[2].label], [0])
        self._emit(op.BranchConditional, None, [condition, blocks[0].label, blocks[1].label])

    def _copy_loop(self, loop: Nest, phis: dict[Inst, int]) -> None:
        pool, before = self._context.pool(), self._block.label
        header, test, body, latch, merge = self._new_blocks(5)
        append_branch(self._module, self._block, header)
        self._enter(header)
        trip = self._emit(op.Phi, pool.unsigned_type(32), [pool.uint(0), before])
        for phi, slot in phis.items():
            self._copies[phi] = header.append(self._module.clone(phi, [self._copy_of(phi.args[slot]), before]))
        self._copy_run(loop.runs[0])
        self._emit(op.LoopMerge, None, [merge.label, latch.label], [LoopControl.Unroll])
        targets = [merge.label, test.label] if loop.skips_if_true else [test.label, merge.label]
        self._emit(op.BranchConditional, None, [self._copy_of(condition_of(loop.branch)), *targets])
        self._enter(test)
        self._emit(op.BranchConditional, None, [self._is_early(trip), body.label, merge.label])
        self._enter(body)
        outside = len(self._handed)
        self._copy_run(loop.runs[1])
        for load, variable in self._take_handed(outside, test):
            array = self._variable(self._array_type(load.result_type()))
            self._arrays.setdefault(loop, []).append((load, array))
            self._emit(op.Store, None, [self._element(array, trip), self._emit(op.Load, load.type, [variable])])
        append_branch(self._module, self._block, latch)
        self._enter(latch)
        following = self._emit(op.IAdd, trip.type, [trip, pool.uint(1)])
        trip.set_args([*trip.args, following, latch.label])
        for phi, slot in phis.items():
            copy = self._copies[phi]
            copy.set_args([*copy.args, self._copy_of(phi.args[2 - slot]), latch.label])
        append_branch(self._module, latch, header)
        self._enter(merge)

    def _is_early(self, trip: Inst) -> Inst:
        pool = self._context.pool()
        return self._emit(op.ULessThan, pool.bool_type(), [trip, pool.uint(_EARLY_TRIPS)])

    def _take_handed(self, first: int, before: Block) -> list[tuple[Inst, Inst]]:
        """Their variables are cleared in `before`. Else a skipped load would keep a register all around a loop."""
        handed, self._handed = self._handed[first:], self._handed[:first]
        for original, variable in handed:
            nothing = self._context.pool().undef(original.result_type())
            self._module.new_before(before.body_end(), op.Store, None, [variable, nothing])
        return handed

    def _variable(self, value_type: Inst) -> Inst:
        pointer_type = self._context.pool().pointer_type(StorageClass.Function, value_type)
        return add_variable(self._module, self._function, pointer_type, None)

    def _array_type(self, value_type: Inst) -> Inst:
        if value_type not in self._array_types:
            length = self._context.pool().uint(_EARLY_TRIPS)
            self._array_types[value_type] = self._module.new(op.TypeArray, None, [value_type, length])
            self._module.globals.append(self._array_types[value_type])
        return self._array_types[value_type]

    def _element(self, array: Inst, trip: Inst) -> Inst:
        pointer_type = self._context.pool().pointer_type(StorageClass.Function, element_type(content_type(array)))
        return self._emit(op.AccessChain, pointer_type, [array, trip])

    def _read_arrays(self, loop: Nest, arrays: list[tuple[Inst, Inst]]) -> None:
        """Each load becomes `trip < 8 ? array[trip] : load`, of which unrolling leaves one side."""
        module, pool, header = self._module, self._context.pool(), loop.merge.parent()
        trip = module.new(op.Phi, pool.unsigned_type(32), [])
        header.insert(trip, header.first)
        following = module.new_before(loop.merge, op.IAdd, trip.type, [trip, pool.uint(1)])
        for source in _jumps_to(header):
            trip.set_args([*trip.args, pool.uint(0) if source is loop.anchor.block else following, source.label])
        for load, array in arrays:
            early, late = self._new_blocks(2)
            rest = self._split(load)
            self._branch(self._is_early(trip), [early, late, rest])
            self._enter(early)
            value = self._emit(op.Load, load.type, [self._element(array, trip)])
            append_branch(module, early, rest)
            self._enter(late)
            copy = late.append(module.clone(load, list(load.args)))
            append_branch(module, late, rest)
            load.rewrite(op.Phi, [value, early.label, copy, late.label])


def _jumps_to(block: Block) -> list[Block]:
    return list(dict.fromkeys([user.parent() for user in block.label.users() if IS_BRANCH[user.op]]))
