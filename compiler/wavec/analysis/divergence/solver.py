"""The work list. Everything starts uniform, and divergence spreads through data and control dependence."""

from typing import Final, final

from mypy_extensions import mypyc_attr

from wavec.analysis.calls import has_linkage
from wavec.analysis.divergence import instructions, storage
from wavec.analysis.divergence.affine import NO_STRIDE, is_integer, meet, transfer
from wavec.analysis.divergence.assumptions import Assumptions
from wavec.analysis.divergence.control import Flow
from wavec.analysis.divergence.inputs import InputStrides, why_input_varies
from wavec.analysis.divergence.spans import Spans
from wavec.analysis.memory import accessed_storage
from wavec.ir.core import NO_ARGS, Block, Function, Inst
from wavec.ir.module import Module
from wavec.ir.operands import callee_of, pointer_of
from wavec.ir.pointers import is_access_chain, is_private_storage
from wavec.ir.types import UNKNOWN, integer_value, is_op, lane_count, storage_class
from wavec.spirv import op
from wavec.spirv.grammar import enumerant_name

UNIFORM: Final = 0
AFFINE: Final = 1  # Not uniform, but at least one component has a stride.
DIVERGENT: Final = 2

_IGNORED: Final = 255
_SINKS: Final = frozenset([op.BranchConditional, op.Switch, op.ReturnValue])


@final
@mypyc_attr(acyclic=True)
class Cause:
    """Why something is not uniform. `source`, which has a cause too, is None at the root of a chain."""

    def __init__(self, reason: str, source: Inst | None) -> None:
        self.reason = reason
        self.source = source


@final
class _Watched:
    """The instructions of a function that control flow alone can make divergent."""

    def __init__(self) -> None:
        self.users: list[Inst] = []
        self.values: list[Inst] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self._spans: Spans | None = None

    def add(self, user: Inst, value: Inst, start: int, end: int) -> None:
        self.users.append(user)
        self.values.append(value)
        self.starts.append(start)
        self.ends.append(end)

    def take(self, first: int, stop: int, beyond: int) -> list[int]:
        if self._spans is None:
            self._spans = Spans(self.starts, self.ends)
        return self._spans.take(first, stop, beyond) if self.users else []


@final
class Solver:
    """Branches, loops (their OpLoopMerge), stores, variables' contents and functions' results get causes too."""

    def __init__(
        self, module: Module, wave_size: int, scope: int, assumed: Assumptions | None, knows_nothing: bool
    ) -> None:
        self._assumed = assumed
        self._knows_nothing = knows_nothing
        self.ignores_races = False
        self._module = module
        self._wave_size = wave_size
        self._scope = scope
        self._inputs = InputStrides(module, wave_size, scope)
        self._storage = storage.Storage(module, assumed is not None)
        count = len(module.arena)
        self.states = [UNIFORM] * count
        self.strides: dict[Inst, list[int]] = {}
        self.causes: dict[Inst, Cause] = {}
        self.flows: dict[Function, Flow] = {}
        self.anchors: list[Block | None] = [None] * count
        """The last block whose running again can change a value. For a loop invariant it lies before the loop."""
        self._rules = [_IGNORED] * count
        self._is_seen = [False] * count
        self._is_queued = [False] * count
        self._queue: list[Inst] = []
        self._uses_after_loops: dict[Function, _Watched] = {}
        self._local_stores: dict[Function, _Watched] = {}
        self._stale: dict[Inst, dict[Inst, Inst]] = {}  # By user and operand, the divergent loop between them.
        self._spoiled: set[Inst] = set()  # Local variables and functions whose contents or results diverge.

    def run(self) -> None:
        work: list[Inst] = []
        for function in self._module.defined_functions():
            self._prepare(function, work)
        for function in self._module.functions:
            users = function.definition.users()
            if not users or has_linkage(function.definition) or any(_passes_function(user) for user in users):
                for parameter in function.parameters:
                    self._diverge(parameter, "its callers are unknown", None)
            if not function.blocks:
                self._spoil(function.definition, users, "it calls a function of another module", None)
        while work:
            for inst in work:
                self._is_queued[inst.index] = False
                if self.states[inst.index] != DIVERGENT or inst.op == op.FunctionCall:
                    self._visit(inst)
            work, self._queue = self._queue, []

    def _prepare(self, function: Function, work: list[Inst]) -> None:
        flow = self.flows[function] = Flow(function)
        late = self._uses_after_loops[function] = _Watched()
        stores = self._local_stores[function] = _Watched()
        first = len(work)
        for position, block in enumerate(flow.order):
            if not flow.reachable[block.index]:
                continue
            for inst in block.instructions():
                rule = self._rules[inst.index] = self._rule(inst)
                if rule == _IGNORED:
                    continue
                work.append(inst)
                self._is_queued[inst.index] = True
                self.anchors[inst.index] = self._anchor(inst, flow) if rule == instructions.FOLLOWS else block
                if inst.op == op.Store:
                    stores.add(inst, inst, position, 1)
        for inst in work[first:]:
            for slot, value in enumerate(self._inputs_of(inst)):
                anchor = self.anchors[value.index]
                loop = None if anchor is None else flow.constructs.loop_of(anchor)
                if anchor is not None and loop is not None:
                    use = flow.position[(inst.args[slot + 1] if inst.op == op.Phi else inst).parent().index]
                    if use >= flow.position[loop.merge.index]:
                        late.add(inst, value, flow.position[anchor.index], use)

    def _rule(self, inst: Inst) -> int:
        if inst.op == op.Store:
            variable = self._storage.variable_of.get(inst)
            is_local = variable is not None and variable.is_followed and is_private_storage(accessed_storage(inst))
            return instructions.SPECIAL if is_local else _IGNORED
        if inst.type is None or (inst.op != op.FunctionCall and is_op(inst.type, op.TypeVoid)):
            return instructions.SPECIAL if inst.op in _SINKS else _IGNORED
        if self._knows_nothing and not is_op(inst.type, op.TypeVoid):
            return instructions.VARIES
        if self._assumed is not None and inst in self._assumed.inputs:
            return instructions.FOLLOWS
        if inst.op == op.Load and self._storage.kind(inst) == storage.CONSTANT:
            return instructions.FOLLOWS
        return instructions.rule_of(self._module, inst, self._scope, self._wave_size)

    def _inputs_of(self, inst: Inst) -> list[Inst]:
        return inst.args if self._assumed is None else self._assumed.inputs.get(inst, inst.args)

    def _anchor(self, inst: Inst, flow: Flow) -> Block | None:
        latest: Block | None = None
        for value in self._inputs_of(inst):
            anchor = self.anchors[value.index]
            if anchor is not None and (latest is None or flow.position[anchor.index] > flow.position[latest.index]):
                latest = anchor
        return latest

    def _visit(self, inst: Inst) -> None:
        rule = self._rules[inst.index]
        if rule == instructions.VARIES:
            self._diverge(inst, instructions.why_it_varies(inst), None)
        elif inst.op == op.Phi:
            self._visit_phi(inst)
        elif inst.op == op.FunctionCall:
            parameters = self._module.function_of[callee_of(inst)].parameters
            for slot, parameter in enumerate(parameters):
                if (cause := self._blame(inst, [inst.args[slot + 1]])) is not None:
                    self._diverge(parameter, "a call passes it an argument that is not uniform", cause.source)
        elif rule == instructions.SHUFFLE:
            if self._blame(inst, inst.args[-1:]) is not None and (cause := self._blame(inst, inst.args[-2:-1])):
                self._settle(inst, None, cause)
        elif rule != instructions.UNIFORM:
            inputs = self._inputs_of(inst)
            cause = self._blame(inst, inputs)
            if cause is None:
                if inst.op == op.Load and rule == instructions.SPECIAL:
                    self._visit_load(inst)
            elif rule == instructions.FOLLOWS and any(self.states[arg.index] == AFFINE for arg in inputs):
                self._settle(inst, transfer(inst, [self._strides_at(inst, arg) for arg in inputs]), cause)
            else:
                self._settle(inst, None, cause)
        if not self._is_seen[inst.index]:
            self._is_seen[inst.index] = True
            if self.states[inst.index] == UNIFORM and inst.use_count:
                for user in inst.users():
                    if user.op == op.Phi and self.states[user.index] == AFFINE:
                        self._push(user)  # It has not yet compared its stride with this one.

    def _visit_phi(self, phi: Inst) -> None:
        flow = self.flows[phi.parent().function]
        values: list[Inst] = []
        for slot in range(0, len(phi.args), 2):
            value = phi.args[slot]
            is_pending = self._rules[value.index] != _IGNORED and not self._is_seen[value.index]
            is_known = not is_pending or self.states[value.index] == DIVERGENT
            if is_known and flow.reachable[phi.args[slot + 1].parent().index]:
                values.append(value)
        cause = self._blame(phi, values)
        if cause is not None:
            strides = self._strides_at(phi, values[0])
            for value in values:
                strides = meet(strides, self._strides_at(phi, value))
            self._settle(phi, strides, cause)

    def _visit_load(self, load: Inst) -> None:
        kind = self._storage.kind(load)
        pointer = pointer_of(load)
        if kind == storage.INPUT:
            variable = self._storage.variable_of[load].inst
            strides = self._inputs.strides(variable)
            if len(strides) > 1 and not is_op(load.type, op.TypeVector):
                index = integer_value(pointer.args[-1]) if is_access_chain(pointer) else UNKNOWN
                strides = [strides[index] if 0 <= index < len(strides) else NO_STRIDE]
            if any(strides):
                is_whole = is_integer(load) and len(strides) == lane_count(load.type)
                self._settle(load, strides if is_whole else None, Cause(why_input_varies(variable), None))
        elif kind == storage.PER_LANE or (kind == storage.WRITABLE and not self.ignores_races):
            name = enumerant_name("StorageClass", storage_class(pointer.type))
            why = "each lane has its own" if kind == storage.PER_LANE else "other invocations may be writing"
            self._diverge(load, f"it reads {name} memory, which {why}", None)

    def _blame(self, user: Inst, operands: list[Inst]) -> Cause | None:
        """The most divergent of these operands, or None if all are uniform at this use."""
        worst: Inst | None = None
        for value in operands:
            state = self.states[value.index]
            if state == DIVERGENT:
                return Cause("an operand is divergent", value)
            if state == AFFINE and worst is None:
                worst = value
        stale = self._stale.get(user)
        if stale is not None:
            for value in operands:
                if value in stale:
                    return Cause("an operand comes out of a loop that lanes leave in different trips", stale[value])
        return None if worst is None else Cause("an operand depends on the lane index", worst)

    def _strides_at(self, user: Inst, value: Inst) -> list[int]:
        state = self.states[value.index]
        stale = self._stale.get(user)
        if state == DIVERGENT or (stale is not None and value in stale):
            return [NO_STRIDE] * lane_count(value.type)
        return self.strides[value] if state == AFFINE else [0] * lane_count(value.type)

    def _diverge(self, inst: Inst, reason: str, source: Inst | None) -> None:
        if self.states[inst.index] != DIVERGENT:
            self._settle(inst, None, Cause(reason, source))

    def _settle(self, inst: Inst, strides: list[int] | None, cause: Cause) -> None:
        """A stride that changes is lost, so each component changes at most twice."""
        state = DIVERGENT
        if strides is not None:
            if self._is_seen[inst.index]:
                old = self.strides.get(inst) or [0] * len(strides)
                strides = meet(old, strides)
                if strides == old:
                    return
            if not any(strides):
                return
            if is_integer(inst) and strides.count(NO_STRIDE) < len(strides):
                state = AFFINE
                self.strides[inst] = strides
        self.states[inst.index] = state
        self.causes.setdefault(inst, cause)  # The first cause is older than its effect, so chains have no cycles.
        for user in inst.users():
            self._push(user)
        if self._assumed is not None:
            for user in self._assumed.dependents.get(inst, NO_ARGS):
                self._push(user)
        if inst.op == op.Store:
            variable = self._storage.variable_of[inst]
            self._spoil(variable.inst, variable.loads, "lanes can have stored different values in the variable", inst)
        elif inst.op == op.ReturnValue:
            self._spoil_result(inst.parent().function, "the function returns a value that is not uniform", inst)
        elif inst.op in _SINKS:
            self._split(inst)

    def _push(self, inst: Inst) -> None:
        if self._rules[inst.index] != _IGNORED and not self._is_queued[inst.index]:
            self._is_queued[inst.index] = True
            self._queue.append(inst)

    def _spoil(self, holder: Inst, readers: list[Inst], reason: str, source: Inst | None) -> None:
        if holder not in self._spoiled:
            self._spoiled.add(holder)
            for reader in readers:
                if reader.op == op.Load or (reader.op == op.FunctionCall and not is_op(reader.type, op.TypeVoid)):
                    self._diverge(reader, reason, source)

    def _spoil_result(self, function: Function, reason: str, source: Inst) -> None:
        if function.definition not in self._spoiled:
            self._spoil(function.definition, function.definition.users(), reason, source)

    def _split(self, branch: Inst) -> None:
        function = branch.parent().function
        flow, late, stores = self.flows[function], self._uses_after_loops[function], self._local_stores[function]
        split = flow.split(branch.parent())
        for join in split.joins:
            for phi in join.phis():
                self._diverge(phi, "lanes that a divergent branch parted meet here", branch)
        for first, stop in split.ranges:
            for index in stores.take(first, stop, 0):
                self._diverge(stores.users[index], "only some lanes run it", branch)
        for loop in split.loops:
            merge = loop.header.body_end()
            self._diverge(merge, "lanes can leave the loop in different trips", branch)
            first, stop = flow.bounds(loop)
            for index in late.take(first, stop, stop - 1):
                self._stale.setdefault(late.users[index], {})[late.values[index]] = merge
                self._push(late.users[index])
        if split.parts_returns:
            self._spoil_result(function, "lanes can return from the function at different places or times", branch)


def _passes_function(user: Inst) -> bool:
    return user.op != op.FunctionCall and user.op != op.ExtInst
