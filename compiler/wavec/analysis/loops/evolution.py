"""Scalar evolution: integers as linear functions of the trip numbers of the loops around them. Trips count from 0."""

from typing import Final, final

from wavec.analysis.divergence.affine import is_integer
from wavec.analysis.loops.components import Component, component_of, constant_bits, operands_of
from wavec.analysis.loops.linear import Linear, wrapped
from wavec.analysis.loops.nest import Loop, LoopNest, back_edge_value, entry_value
from wavec.analysis.memory import accessed_root
from wavec.ir import effects
from wavec.ir.core import Block, Inst
from wavec.ir.types import UNKNOWN, bit_width, is_op, scalar_of
from wavec.spirv import op

_DEEPEST: Final = 24
_MOST_TERMS: Final = 8


@final
class Counter:
    """An induction variable: a component of a header's phi that grows by the same `step` in every trip."""

    def __init__(self, start: Linear | None, step: Linear) -> None:
        self.start = start  # None if it depends on the way in.
        self.step = step


@final
class Recurrence:
    """`base`, plus each loop's stride times its trip number."""

    def __init__(self, base: Linear, strides: dict[Loop, int]) -> None:
        self.base = base
        self.strides = strides


@final
class Evolution:
    """Expressions are followed only so deep; what lies beyond is an unknown of its own."""

    def __init__(self, nest: LoopNest) -> None:
        self.nest = nest
        self._forms: dict[Component, Linear] = {}
        self._counters: dict[Component, Counter | None] = {}
        self._invariant: dict[tuple[Inst, Loop], bool] = {}
        self._equals: dict[Inst, Inst | None] = {}
        self._by_structure: dict[tuple[int, ...], Inst] = {}

    def form(self, component: Component, depth: int = 0) -> Linear:
        """An integer in terms of phis, loads and whatever else is not linear."""
        found = self._forms.get(component)
        if found is None:
            found = self._expand(component, depth) if depth < _DEEPEST else None
            if found is None or len(found.terms) > _MOST_TERMS:
                value, lane = component
                found = Linear(bit_width(value.type), 0, {(self._first_equal(value, 0) or value, lane): 1})
            self._forms[component] = found
        return found

    def counter(self, loop: Loop, component: Component) -> Counter | None:
        phi, lane = component
        if phi.op != op.Phi or phi.block is not loop.header or not is_integer(phi):
            return None
        if component not in self._counters:
            step = self.form(component_of(back_edge_value(loop, phi), lane)).plus(self.form(component), -1)
            first = entry_value(loop, phi)
            start = None if first is None else self.form(component_of(first, lane))
            self._counters[component] = Counter(start, step) if self._is_fixed(step, loop) else None
        return self._counters[component]

    def recurrence(self, component: Component, block: Block, outermost: Loop) -> Recurrence | None:
        """An integer as `block` sees it, if all that changes it within `outermost` is counters with constant steps."""
        base, strides = self.form(component), dict[Loop, int]()
        loop = self.nest.loop_of(block)
        while loop is not None and base.terms:
            for symbol, coefficient in list(base.terms.items()):
                counter = self.counter(loop, symbol)
                if counter is not None and counter.start is not None and not counter.step.terms:
                    base = base.plus(self.form(symbol), -coefficient).plus(counter.start, coefficient)
                    strides[loop] = wrapped(strides.get(loop, 0) + coefficient * counter.step.constant, base.width)
            loop = None if loop is outermost else loop.parent
        if not self._is_fixed(base, outermost):
            return None
        return Recurrence(base, {loop: stride for loop, stride in strides.items() if stride})

    def is_invariant(self, value: Inst, loop: Loop, depth: int = 0) -> bool:
        """Whether `value` is the same in every trip that computes it."""
        if not self.nest.defines(loop, value):
            return True
        known = self._invariant.get((value, loop))
        if known is None:
            known = depth < _DEEPEST and self.depends_only_on_operands(value, loop)
            for arg in value.args:
                known = known and self.is_invariant(arg, loop, depth + 1)
            self._invariant[value, loop] = known
        return known

    def depends_only_on_operands(self, inst: Inst, loop: Loop) -> bool:
        if inst.op != op.Load:
            return effects.effect_of(self.nest.module, inst) <= effects.PURE
        memory, root = self.nest.memory, accessed_root(inst)
        return memory.is_plain(inst) and (memory.is_constant(root) or not loop.may_write(root))

    def _first_equal(self, value: Inst, depth: int) -> Inst | None:
        """One name for a value that each of two loops computes for itself. None if any loop can change it."""
        block, nest = value.block, self.nest
        if block is None:
            return value
        if value not in self._equals:
            found = value if nest.loop_of(block) is None else None
            is_fixed = (
                value.op == op.Load and nest.memory.is_plain(value) and nest.memory.is_constant(accessed_root(value))
            )
            if depth < _DEEPEST and (is_fixed or effects.effect_of(nest.module, value) <= effects.PURE):
                args = [self._first_equal(arg, depth + 1) for arg in value.args]
                indexes = [arg.index for arg in args if arg is not None]
                if len(indexes) == len(args) and value.args and not is_op(scalar_of(value.type), op.TypeFloat):
                    key = (value.op, value.result_type().index, len(args), *indexes, *value.literals)
                    found = self._by_structure.setdefault(key, value)
            self._equals[value] = found
        return self._equals[value]

    def _is_fixed(self, form: Linear, loop: Loop) -> bool:
        for value, _ in form.terms:
            if not self.is_invariant(value, loop):
                return False
        return True

    def _expand(self, component: Component, depth: int) -> Linear | None:
        opcode, bits = component[0].op, constant_bits(component)
        if bits != UNKNOWN:
            return Linear(bit_width(component[0].type), bits, {})
        if opcode == op.SNegate or opcode == op.Not:
            return self.form(operands_of(component)[0], depth + 1).times(-1).shifted(-1 if opcode == op.Not else 0)
        if opcode != op.IAdd and opcode != op.ISub and opcode != op.IMul and opcode != op.ShiftLeftLogical:
            return None
        operands = operands_of(component)
        left, right = self.form(operands[0], depth + 1), self.form(operands[1], depth + 1)
        if opcode == op.IAdd or opcode == op.ISub:
            return left.plus(right, 1 if opcode == op.IAdd else -1)
        if opcode == op.ShiftLeftLogical:
            return None if right.terms or not 0 <= right.constant < left.width else left.times(1 << right.constant)
        if not right.terms:
            return left.times(right.constant)
        return None if left.terms else right.times(left.constant)
