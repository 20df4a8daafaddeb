"""Aggressive dead-code elimination: everything is dead until an effect is found to need it.

%a = x + 1; if (c) { %b = %a * 2 }; store %out x    becomes    store %out x

That goes for values, stores to private memory, whole selections and loops, and types, constants and variables. What the
outside can see stays: the interface, the bindings and the specialization constants. Liveness spreads from the effects
to their operands, to the stores of the variables that they read, and to the constructs around them, so nothing that is
left can tell that the rest is gone. A loop with no effect is taken to end, unless it waits on shared memory.
"""

from typing import Final, final

from wavec.analysis.calls import has_linkage
from wavec.analysis.cfg import cfg_of
from wavec.analysis.constructs import Construct, Constructs, constructs_of
from wavec.analysis.memory import accessed_root, reads_workgroup_memory
from wavec.ir import effects
from wavec.ir.core import Block, Function, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import branch_straight_to, drop_empty_blocks, erase_block
from wavec.ir.operands import merge_block, storage_of
from wavec.ir.pointers import is_private_storage
from wavec.passes.context import PassContext
from wavec.passes.control.unreachable import prune_unreachable
from wavec.passes.dead_functions import remove_dead_functions
from wavec.passes.debug_updates import forget
from wavec.passes.debug_values import assignments_in, mark_unknown, withdraw
from wavec.passes.options import Options
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass
from wavec.spirv.opcode_traits import IS_BRANCH, IS_CONSTANT, IS_TYPE

_VISIBLE_DECORATIONS: Final = (Decoration.SpecId, Decoration.BuiltIn, Decoration.LinkageAttributes)


def eliminate_dead_code(context: PassContext, options: Options) -> bool:
    changed = options.functions == "remove" and remove_dead_functions(context)
    functions = context.module.defined_functions()
    for function in functions:
        changed |= prune_unreachable(context, function)
    return _Eliminator(context, functions).run() or changed


def remove_dead_declarations(context: PassContext) -> bool:
    """Remove the types, constants and private variables that nothing names, and leave all code as it is."""
    return _Eliminator(context, context.module.defined_functions()).run_on_declarations()


@final
class _Eliminator:
    """A construct is live when its header's terminator is."""

    def __init__(self, context: PassContext, functions: list[Function]) -> None:
        self.context = context
        self.module = context.module
        self.functions = functions
        self.live = bytearray(len(self.module.arena))  # By `Inst.index`.
        self.pending: list[Inst] = []
        # What becomes live with an instruction, besides its operands: a variable's stores, a construct's branches.
        self.followers: dict[Inst, list[Inst]] = {}
        self.changed = False

    def run(self) -> bool:
        self._seed_module()
        for function in self.functions:
            self._seed_function(function)
        self._propagate()
        for function in self.functions:
            self._sweep_function(function)
        self._propagate()  # What the surviving debug information needs.
        self._sweep_globals()
        return self.changed

    def run_on_declarations(self) -> bool:
        self._seed_module()
        for function in self.functions:
            for block in function.blocks:
                self.live[block.label.index] = 1
                for inst in block.instructions():
                    self._mark(inst)
                self._mark_locations(block)
        self._propagate()
        self._sweep_globals()
        return self.changed

    def _mark(self, inst: Inst) -> None:
        if not self.live[inst.index]:
            self.live[inst.index] = 1
            self.pending.append(inst)

    def _follow(self, leader: Inst, follower: Inst) -> None:
        followers = self.followers.get(leader)
        if followers is None:
            self.followers[leader] = [follower]
        else:
            followers.append(follower)

    def _seed_module(self) -> None:
        module = self.module
        for entry_point in module.entry_points:
            for arg in entry_point.args:
                if arg.op != op.Variable or storage_of(arg) != StorageClass.Private:
                    self._mark(arg)
        for inst in module.preamble + module.execution_modes + module.epilogue:
            self._mark(inst)
        for inst in module.annotations:
            if inst.op == op.DecorationGroup:
                self._mark(inst)
        for inst in module.globals:
            if _is_visible(inst):
                self._mark(inst)
        for function in module.functions:
            for inst in [function.definition, *function.parameters, *function.leading]:
                self._mark(inst)

    def _seed_function(self, function: Function) -> None:
        module, memory = self.module, self.context.memory()
        for block in function.blocks:
            end = block.body_end()
            inst = block.first
            while inst is not None and inst is not end:
                effect = effects.effect_of(module, inst)
                if inst.op == op.Store or inst.op == op.CopyMemory:
                    self._seed_store(inst)
                elif effect == effects.WRITES or (effect == effects.READS and memory.must_read(inst)):
                    self._mark(inst)
                elif reads_workgroup_memory(inst) and (loop := constructs_of(function).loop_of(block)) is not None:
                    self._mark(loop.header.terminator())  # Unless it decides an exit, the load itself may go.
                inst = inst.next
        if len(function.blocks) == 1:
            self._mark(function.blocks[0].terminator())
        else:
            self._seed_branches(function)

    def _seed_store(self, store: Inst) -> None:
        root, memory = accessed_root(store), self.context.memory()
        if root.op == op.Variable and is_private_storage(storage_of(root)) and memory.is_plain(store):
            self._follow(root, store)
        else:
            self._mark(store)

    def _seed_branches(self, function: Function) -> None:
        """A dead construct becomes a jump to its merge block. That is right if every way through it ends there.

        Structured control flow has only two other ways out. A return or a kill is live from the start. A break or a
        continue is live with the construct that it leaves, and then keeps alive those between. All other branches
        matter only inside their own construct, so they live and die with its header.
        """
        constructs, reachable = constructs_of(function), cfg_of(function).reachable
        left_through: dict[Block, Construct] = {}
        for construct in reversed(constructs.all):  # The outer one wins where two share a block.
            left_through[construct.merge] = construct
            if construct.continue_target is not None and construct.continue_target is not construct.header:
                left_through[construct.continue_target] = construct
            if not reachable[construct.merge.index]:  # Skipping the construct would run into OpUnreachable.
                outer = None if construct.is_loop() else constructs.around(construct.header)
                if outer is None:
                    self._mark(construct.header.terminator())
                else:
                    self._follow(outer.header.terminator(), construct.header.terminator())
        for block in function.blocks:
            terminator = block.terminator()
            own = constructs.headed_by(block) or constructs.around(block)
            if own is None or not (IS_BRANCH[terminator.op] or terminator.op == op.Unreachable):
                self._mark(terminator)
                continue
            if own.header is not block:
                self._follow(own.header.terminator(), terminator)
            for successor in block.successors:
                left = left_through.get(successor)
                if left is not None and left is not own:  # A break or continue matters if what it leaves does.
                    self._follow(left.header.terminator(), terminator)

    def _propagate(self) -> None:
        pending, module = self.pending, self.module
        while pending:
            inst = pending.pop()
            opcode, result_type, block = inst.op, inst.type, inst.block
            if result_type is not None:
                self._mark(result_type)
            describes = module.has_debug_info and is_debug(module, inst)
            for arg in inst.args:
                if arg.op == op.Label:
                    if opcode == op.Phi:
                        self._mark(arg.parent().terminator())
                elif not (describes and arg.op == op.Variable):
                    self._mark(arg)
            decorations = inst.decorations
            if decorations is not None:
                for annotation in decorations:
                    for slot in range(1, len(annotation.args)):
                        self._mark(annotation.args[slot])
            if (opcode == op.Variable or IS_BRANCH[opcode]) and inst in self.followers:
                for follower in self.followers[inst]:
                    self._mark(follower)
            if block is not None and not self.live[block.label.index]:
                self.live[block.label.index] = 1
                self._mark_control(block)

    def _mark_control(self, block: Block) -> None:
        if len(block.function.blocks) > 1:
            constructs = constructs_of(block.function)
            around = constructs.around(block)
            if around is not None:
                self._mark(around.header.terminator())
            if block.is_loop_header():
                self._mark(block.terminator())

    def _sweep_function(self, function: Function) -> None:
        constructs = constructs_of(function) if len(function.blocks) > 1 else None
        # Judged before any block is erased, since erasing removes the terminators that say which constructs live.
        doomed = (
            [] if constructs is None else [block for block in function.blocks if self._is_skipped(constructs, block)]
        )
        if doomed and constructs is not None and self.module.has_debug_info:
            self._describe_skipped(constructs, set(doomed))
        for block in doomed:
            erase_block(block)
        reshaped = len(doomed) > 0
        for block in function.blocks:
            if block.first is None:
                continue
            self._sweep_block(block)
            merge = block.merge()
            if merge is not None and not self.live[block.terminator().index]:
                branch_straight_to(block, merge_block(merge))
                reshaped = True
        if reshaped:
            drop_empty_blocks(function)
            self.changed = True

    def _is_skipped(self, constructs: Constructs, block: Block) -> bool:
        around = constructs.around(block)
        return around is not None and not self.live[around.header.terminator().index]

    def _describe_skipped(self, constructs: Constructs, doomed: set[Block]) -> None:
        """What a dead construct assigned is unknown after it. Its blocks follow its header in the structured order."""
        skipped: list[Block] = []
        for block in reversed(constructs.order):
            if block in doomed:
                skipped.append(block)
            elif skipped:
                mark_unknown(self.context, assignments_in(self.module, skipped), block.body_end())
                skipped = []
        self._cover_new()

    def _cover_new(self) -> None:
        self.live.extend(bytes(len(self.module.arena) - len(self.live)))

    def _sweep_block(self, block: Block) -> None:
        module, live = self.module, self.live
        inst = block.body_end().prev
        while inst is not None:
            before = inst.prev
            if not live[inst.index]:
                if module.has_debug_info and is_debug(module, inst) and self._can_stay(inst):
                    live[inst.index] = 1
                    self._mark_globals_of(inst)
                else:
                    inst.remove()
                    self.changed = True
            inst = before
        self._mark_locations(block)

    def _mark_locations(self, block: Block) -> None:
        if self.module.has_debug_info:
            for inst in block.instructions():
                location = inst.location
                if location is not None:
                    for marker in (location.scope, location.debug_line):
                        if marker is not None:
                            self._mark(marker)

    def _can_stay(self, inst: Inst) -> bool:
        """A DebugValue of a dead value stays, to say that its variable is unknown."""
        for arg in inst.args:
            if not self.live[arg.index] and (arg.block is not None or arg.op == op.Nop or arg.op == op.Variable):
                withdraw(self.context, inst)
                self._cover_new()
                self.changed = True
                return inst.op != op.Nop
        return True

    def _mark_globals_of(self, inst: Inst) -> None:
        for arg in [inst.result_type(), *inst.args]:
            self._mark(arg)

    def _sweep_globals(self) -> None:
        module, live = self.module, self.live
        dead = [inst for inst in module.globals if not live[_declared_by(inst).index]]
        if not dead:
            return
        for inst in dead:
            if inst.op == op.Variable:
                forget(self.context, inst)
            inst.remove()
        module.drop_removed()
        self.changed = True


def _declared_by(inst: Inst) -> Inst:
    return inst.args[0] if inst.op == op.TypeForwardPointer else inst


def _is_visible(inst: Inst) -> bool:
    """Whether a global must stay even if the code does not use it."""
    opcode = inst.op
    if opcode == op.Variable:
        storage = storage_of(inst)
        return (storage != StorageClass.Private and storage != StorageClass.Workgroup) or has_linkage(inst)
    if IS_CONSTANT[opcode]:
        return inst.decorations is not None and any(inst.has_decoration(kind) for kind in _VISIBLE_DECORATIONS)
    return not IS_TYPE[opcode] and opcode != op.Undef
