"""A module that is being edited into a candidate."""

from collections.abc import Callable, Set
from functools import cached_property

from wavec.analysis.cfg import blocks_in_order, cfg_of
from wavec.ir.core import Block, Function, Inst
from wavec.ir.edit import append_branch, drop_empty_blocks, erase_block
from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.ir.structure import has_structure
from wavec.ir.writer import write
from wavec.reducer.constants import ONES, Constants
from wavec.reducer.sweeping import needed, removable, sweep
from wavec.spirv import op
from wavec.spirv.opcode_traits import IS_TERMINATOR

Change = Callable[[], object]
Edit = Callable[["Draft"], list[Change]]
"""Lists the changes of one kind that could be made. Any run of them is then made, last first."""


class Draft:
    """Changes need not leave it valid, since the validator sees it next. Call `close` when done with it.

    What a change leaves unused goes with it. What was unused before may be the very thing that a test looks for, so it
    is `idle`, and stays until a change takes it out of that set.
    """

    def __init__(self, spirv: bytes, idle: Set[int] | None = None) -> None:
        """`idle` is that of an earlier draft of the same bytes."""
        self.module = module = Module()
        read_into(module, spirv)
        if idle is None:
            live = needed(module, frozenset())
            idle = {inst.index for inst in removable(module) if inst not in live}
        self.idle = set(idle)
        self._reshaped: dict[Function, None] = {}

    def close(self) -> None:
        self.module.release()

    @cached_property
    def constants(self) -> Constants:
        return Constants(self.module)

    def blocks(self) -> list[Block]:
        return [block for function in self.module.functions for block in function.blocks]

    def code(self) -> list[Inst]:
        return [inst for block in self.blocks() for inst in block.instructions()]

    def declare(self, opcode: int, result_type: Inst | None, args: list[Inst], literals: list[int]) -> Inst:
        self.module.globals.append(inst := self.module.new(opcode, result_type, args, literals))
        return inst

    def type_of(self, opcode: int, args: list[Inst], literals: list[int]) -> Inst:
        """One that may be declared only once."""
        known = (inst for inst in self.module.globals if has_structure(inst, opcode, None, args, literals))
        return next(known, None) or self.declare(opcode, None, args, literals)

    def discard(self, inst: Inst) -> None:
        """Its users get a constant. If its type has none, they go too."""
        pending = [inst]
        while pending:
            inst = pending.pop()
            users = inst.users()
            if users and (constant := self.constants.of(inst.type, ONES)) is not None:
                inst.replace_uses(constant)
            else:
                pending += [user for user in users if user.block is not None and not IS_TERMINATOR[user.op]]
            inst.remove()

    def reshaped(self, function: Function) -> None:
        """Its branches have changed, so its phis and the blocks that are cut off must be seen to."""
        self._reshaped[function] = None

    def finish(self) -> bytes:
        for function in self._reshaped:
            if function.blocks:
                self._mend(function)
        sweep(self.module, self.idle)
        self.module.changed = True
        return write(self.module)

    def _mend(self, function: Function) -> None:
        drop_empty_blocks(function)
        orphans = self._drop_unreachable(function)
        cfg_of(function)
        function.blocks = blocks_in_order(function, follows_merges=True)
        for block in function.blocks:
            for phi in block.phis():
                self._fit(phi, block.predecessors)
        for value in orphans:
            self.discard(value)

    def _drop_unreachable(self, function: Function) -> list[Inst]:
        """Gives their instructions. A merge block or a continue target that a header still names is left as a stub."""
        reachable = cfg_of(function).order
        dead = set(function.blocks) - set(reachable)
        orphans = [inst for block in function.blocks if block in dead for inst in block.instructions()]
        for block in dead:
            erase_block(block)
        for header in reachable:
            if (merge := header.merge()) is not None:
                end, *continuing = (label.parent() for label in merge.args)
                if continuing and continuing[0].first is None:
                    append_branch(self.module, continuing[0], header)
                if end.first is None:
                    end.append(self.module.new(op.Unreachable, None, []))
        drop_empty_blocks(function)
        return orphans

    def _fit(self, phi: Inst, predecessors: list[Block]) -> None:
        incoming = dict(zip(phi.args[1::2], phi.args[::2], strict=True))
        args: list[Inst] = []
        for block in predecessors:
            value = incoming.get(block.label) or self.constants.of(phi.type, ONES)
            args += [value or self.constants.pool.undef(phi.result_type()), block.label]
        phi.set_args(args)
        if len(predecessors) == 1:
            phi.replace_uses(args[0])
            phi.remove()
