"""The selections of a function, with arms that may have control flow of their own."""

from typing import Final, final

from wavec.analysis.constructs import Construct, constructs_of
from wavec.ir import effects
from wavec.ir.core import Block, Function, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.module import Module
from wavec.ir.operands import merge_block, pointer_of
from wavec.passes.context import PassContext
from wavec.spirv import op

LEAVES_EARLY: Final = "an arm can leave by a break, a continue, a return or a kill"

_DEEPEST: Final = 500  # Edits add levels, and SPIR-V allows 1,023.


@final
class Regions:
    """A construct is one run of `order`. The function may have no unreachable blocks but those that headers name."""

    def __init__(self, context: PassContext, function: Function) -> None:
        self.function = function
        self.constructs = constructs = constructs_of(function)
        self.order = constructs.order
        self.place = {block: place for place, block in enumerate(self.order)}
        self._furthest = dict.fromkeys(constructs.all, 0)  # The last place that a branch inside goes to.
        for block in self.order:
            places = [self.place[target] for target in block.successors]
            self._extend(constructs.headed_by(block) or constructs.around(block), max(places or [len(self.order)]))
        for construct in reversed(constructs.all):
            self._extend(construct.parent, self._furthest[construct])
        self.selections = [construct for construct in constructs.all if not construct.is_loop()]  # Outer before inner.
        if self.selections and not all(self._is_usual(construct) for construct in constructs.all):
            context.declined(function.definition, "its control flow is nested too deeply, or has an unusual loop")
            self.selections = []

    def _extend(self, construct: Construct | None, place: int) -> None:
        if construct is not None:
            self._furthest[construct] = max(self._furthest[construct], place)

    def _is_usual(self, construct: Construct) -> bool:
        """To split a loop's header, one plain branch must enter it, and only one may go on into its body."""
        around = construct.outer_loop
        if construct.depth > _DEEPEST or construct.merge.is_loop_header():
            return False
        if around is not None and around.continue_target is construct.merge:
            return False
        if not construct.is_loop():
            return True
        header, ends = construct.header, (construct.merge, construct.continue_target)
        entries = [source for source in header.predecessors if self.place[source] < self.place[header]]
        is_entered_plainly = len(entries) == 1 and entries[0].terminator().op == op.Branch
        return is_entered_plainly and len([target for target in header.successors if target not in ends]) < 2

    def is_closed(self, construct: Construct) -> bool:
        """Whether every lane that enters it comes out at its merge block."""
        return self._furthest[construct] <= self.place[construct.merge]

    def span(self, construct: Construct) -> int:
        return self.place[construct.merge] - self.place[construct.header]

    def inside(self, construct: Construct) -> list[Block]:
        """The blocks between its header and its merge block."""
        return self.order[self.place[construct.header] + 1 : self.place[construct.merge]]

    def arms(self, construct: Construct) -> list[list[Block]]:
        """The blocks that run when the condition is true, and when it is false. Each side ends in its last block.

        The list is empty for a switch, and for an `if` that can be left in another way.
        """
        targets, join = construct.header.successors, construct.merge
        if construct.is_switch or len(targets) != 2 or len(join.predecessors) != 2 or not self.is_closed(construct):
            return []
        starts = [self.place[target] for target in [*targets, join]]
        arms = [self.order[start : min([s for s in starts if s > start] or [start])] for start in starts[:2]]
        for arm in arms:
            if arm and (len(arm[0].predecessors) > 1 or arm[0].phis() or arm[-1].targets() != [join]):
                return []
        return arms

    def entered_from(self, block: Block) -> Construct | None:
        """The selection that `block` heads, or the loop that it leads into."""
        headed, targets = self.constructs.headed_by(block), block.successors
        if headed is not None and not headed.is_loop():
            return headed
        is_forward = len(targets) == 1 and self.place[targets[0]] > self.place[block]
        return self.constructs.headed_by(targets[0]) if is_forward and targets[0].is_loop_header() else None


def code_of(module: Module, blocks: list[Block]) -> list[Inst]:
    """Without debug instructions."""
    return [inst for block in blocks for inst in block.instructions() if not is_debug(module, inst)]


def incoming(phi: Inst, source: Block) -> Inst:
    return phi.args[phi.args.index(source.label) - 1]


def joined_values(merge: Inst, arms: list[list[Block]]) -> list[tuple[Inst, Inst]]:
    """What each phi of the merge block takes from the first side, and from the second."""
    first, second = [arm[-1] if arm else merge.parent() for arm in arms]
    return [(incoming(phi, first), incoming(phi, second)) for phi in merge_block(merge).phis()]


def minds_other_lanes(module: Module, inst: Inst) -> bool:
    """Whether it matters which lanes run it together. Of a call, and of effects that are not known, it may."""
    effect = effects.effect_of(module, inst)
    if effect == effects.WRITES:
        return not effects.ACTS_ALONE[inst.op]
    return effect == effects.DERIVATIVE or effect == effects.CONVERGENT


def fixed_place(load: Inst) -> tuple[Inst, ...]:
    """The variable and the constant indexes of a load that `cannot_fault`."""
    pointer = pointer_of(load)
    return (pointer,) if pointer.op == op.Variable else tuple(pointer.args)


def hoist_load(module: Module, load: Inst, position: Inst) -> None:
    """Move such a load, with a copy of its address."""
    pointer = pointer_of(load)
    if pointer.op != op.Variable:
        load.set_arg(0, module.clone(pointer, pointer.args[:]).insert_before(position))
    load.move_before(position)
