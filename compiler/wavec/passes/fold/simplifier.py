"""Constant folding and propagation, algebraic rules and phi simplification, in one sparse pass.

%a = 2 + 3; %b = x * 1; %c = phi(%b, %b); use(%a, %c)    becomes    use(5, x)

Integer rewrites are exact. A float rule applies only where every instruction that it consumes grants the freedoms that
it names, and a result that is undefined or differs between devices is left to the device.

One walk in reverse postorder sees every operand simplified before its user, except across back edges. A work list then
follows the changes that those bring. What becomes unused is left to `adce`.
"""

from typing import final

from wavec.analysis.cfg import cfg_of
from wavec.analysis.dominators import dominators_of
from wavec.analysis.subgroup_forms import IS_SUBGROUP
from wavec.ir import effects
from wavec.ir.constants import IS_KNOWN
from wavec.ir.core import Block, Function, Inst
from wavec.ir.edit import loses_non_uniform, replace
from wavec.ir.operands import base_of, condition_of, false_label, merge_label, operand_of, stored_value, true_label
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import integer_value, is_pointer, lane_count
from wavec.passes.context import PassContext
from wavec.passes.control.dead_branches import known_target
from wavec.passes.debug_updates import is_used
from wavec.passes.fold import composites
from wavec.passes.fold.algebra import Algebra
from wavec.passes.fold.composites import MAX_INDEXES
from wavec.passes.fold.constant import fold_constants
from wavec.passes.fold.patterns import RULES_BY_OPCODE
from wavec.passes.fold.vectors import simplify_dot, simplify_vector
from wavec.passes.subgroups.fold_uniform import fold_constant_vote
from wavec.spirv import op


def fold(context: PassContext) -> bool:
    context.code_changed()  # The loop passes fold between their edits.
    duplicates = context.pool().duplicates
    changed = False
    while duplicates:
        duplicate, first = duplicates.pop()
        if duplicate.use_count and first.op != op.Nop:
            duplicate.replace_uses(first)
            changed = True
    for function in context.module.defined_functions():
        changed |= _Simplifier(context, function).run()
    return changed


@final
class _Simplifier:
    def __init__(self, context: PassContext, function: Function) -> None:
        self.context = context
        self.function = function
        self.algebra = Algebra(context)
        self.never_runs: set[Block] = set()  # Behind branches that the walk has decided.
        self.decided: dict[Block, Block] = {}
        self.changed = False

    def run(self) -> bool:
        cfg = cfg_of(self.function)
        visited = [False] * len(self.function.blocks)
        pending: list[Inst] = []
        for block in cfg.order:
            if self.decided and not any(visited[p.index] and self._can_take(p, block) for p in block.predecessors):
                if all(
                    visited[p.index] or dominators_of(self.function).dominates(block, p) for p in block.predecessors
                ):
                    self.never_runs.add(block)
            inst = block.first
            while inst is not None:
                following = inst.next
                self._settle(inst)
                inst = following
            for predecessor in block.predecessors:
                if not visited[predecessor.index]:
                    pending += block.phis()
                    break
            visited[block.index] = True
            target = known_target(block)
            if target is not None:
                self.decided[block] = target
        while pending:
            inst = pending.pop()
            if inst.block is not None and cfg.reachable[inst.parent().index]:
                self._settle(inst, pending)
        return self.changed

    def _can_take(self, source: Block, target: Block) -> bool:
        return source not in self.never_runs and self.decided.get(source, target) is target

    def _settle(self, inst: Inst, pending: list[Inst] | None = None) -> None:
        """Simplify one instruction as far as it goes. Its users join `pending` if it changes."""
        while inst.type is None or is_used(self.context.module, inst):
            value = self._simplify(inst)
            if value is None or (inst.op == op.CopyObject and loses_non_uniform(inst, value)):
                return
            self.changed = True
            if pending is not None:
                pending += inst.users()
            if value is not inst:
                replace(inst, value)
                return

    def _simplify(self, inst: Inst) -> Inst | None:
        """A simpler value, `inst` itself if it was rewritten in place, or None."""
        opcode, context = inst.op, self.context
        if opcode == op.CompositeExtract:
            return composites.simplify_extract(context, inst)
        if opcode == op.CompositeConstruct or opcode == op.CompositeInsert or opcode == op.VectorShuffle:
            value = simplify_vector(context, inst) if inst.result_type().op == op.TypeVector else None
            if value is not None or opcode == op.VectorShuffle:
                return value
            if opcode == op.CompositeInsert:
                return composites.simplify_insert(context, inst)
            return composites.simplify_construct(context, inst)
        if opcode == op.Phi:
            return self._simplify_phi(inst)
        if is_access_chain(inst):
            return _simplify_access_chain(inst)
        if opcode == op.Store:
            if stored_value(inst).op == op.Undef and context.memory().is_plain(inst):
                inst.remove()
                return inst
            return None
        if opcode == op.BranchConditional:
            return self._simplify_branch(inst)
        if opcode == op.CopyObject:  # A copy may leave its block, but an OpSampledImage may not.
            return None if operand_of(inst).op == op.SampledImage else operand_of(inst)
        if IS_SUBGROUP[opcode]:
            return fold_constant_vote(inst)
        if opcode == op.Undef:
            return context.pool().undef(inst.result_type())
        if opcode == op.VectorExtractDynamic or opcode == op.VectorInsertDynamic:
            return _simplify_dynamic_lane(inst)
        if not inst.args or effects.effect_of(context.module, inst) > effects.PURE:
            return None
        if _has_constant_operands(inst):
            value = fold_constants(context, inst)
            if value is not None:
                return value
        if opcode == op.Bitcast:
            return _simplify_bitcast(inst)
        if opcode == op.Dot and simplify_dot(context, inst):
            return inst
        rules = RULES_BY_OPCODE[opcode]
        return None if rules is None else self.algebra.apply(inst, rules)

    def _simplify_phi(self, phi: Inst) -> Inst | None:
        args, block = phi.args, phi.parent()
        sole: Inst | None = None
        ignored = False
        for slot in range(0, len(args), 2):
            value = args[slot]
            if value is phi or value is sole:
                continue
            if value.op == op.Undef or (self.decided and not self._can_take(args[slot + 1].parent(), block)):
                ignored = True
            elif sole is None:
                sole = value
            else:
                return None
        if sole is None:
            return (
                self.context.pool().undef(phi.result_type()) if self.context.is_value_type(phi.result_type()) else None
            )
        home = sole.block
        if home is None:
            return sole if not ignored or self.context.is_value_type(phi.result_type()) else None
        # A value that comes along only some edges, or along dead ones, need not be available here.
        if home is block or not dominators_of(self.function).dominates(home, block):
            return None
        return sole

    def _simplify_branch(self, branch: Inst) -> Inst | None:
        condition = condition_of(branch)
        if condition.op != op.LogicalNot or _has_two_arms(branch):
            return None
        swapped = [operand_of(condition), false_label(branch), true_label(branch)]
        branch.rewrite(op.BranchConditional, swapped, branch.literals[::-1])
        return branch


def _has_two_arms(branch: Inst) -> bool:
    """A driver lays the arms out in the branch's order, and waits for loads by that layout, so the order stays."""
    merge = branch.parent().merge()
    return merge is not None and merge.op == op.SelectionMerge and merge_label(merge) not in branch.args


def _has_constant_operands(inst: Inst) -> bool:
    args = inst.args
    for slot in range(len(args) - 1, 0 if inst.op == op.ExtInst else -1, -1):
        if not IS_KNOWN[args[slot].op]:
            return False
    return True


def _simplify_access_chain(chain: Inst) -> Inst | None:
    base = base_of(chain)
    if len(chain.args) == 1:
        return base if base.type is chain.type else None
    if not is_access_chain(base) or base.decorations is not None or len(base.args) + len(chain.args) > MAX_INDEXES:
        return None
    chain.rewrite(chain.op if base.op == chain.op else op.AccessChain, base.args + chain.args[1:])
    return chain


def _simplify_dynamic_lane(inst: Inst) -> Inst | None:
    vector, lane = inst.args[0], integer_value(inst.args[-1])
    if vector.result_type().op != op.TypeVector or not 0 <= lane < lane_count(vector.type):
        return None
    if inst.op == op.VectorExtractDynamic:
        inst.rewrite(op.CompositeExtract, [vector], [lane])
    else:
        inst.rewrite(op.CompositeInsert, [inst.args[1], vector], [lane])
    return inst


def _simplify_bitcast(cast: Inst) -> Inst | None:
    source = operand_of(cast)
    if source.type is cast.type:
        return source
    if source.op != op.Bitcast or is_pointer(cast.type) or is_pointer(operand_of(source).type):
        return None
    if operand_of(source).type is not cast.type and lane_count(operand_of(source).type) != lane_count(cast.type):
        return None
    cast.set_arg(0, operand_of(source))
    return cast
