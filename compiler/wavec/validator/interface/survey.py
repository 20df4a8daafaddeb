"""What the interface rules share: the entry points, the global variables, and which of the first reach the second.

A set of entry points is an integer with bit `i` for `entries[i]`, which keeps modules with thousands cheap.
"""

from __future__ import annotations

from typing import Final, final

from wavec.ir.core import Function, Inst
from wavec.ir.operands import execution_model
from wavec.spirv import op
from wavec.spirv.enums import StorageClass
from wavec.spirv.grammar import enumerant_name
from wavec.spirv.words import decode_string
from wavec.validator.context import Context
from wavec.validator.interface.stage_bits import STAGE_OF, UNLISTED
from wavec.validator.interface.type_layouts import AggregateLayout, TypeLayouts

_NO_MODES: Final[dict[int, Inst]] = {}


@final
class EntryPoint:
    def __init__(self, inst: Inst) -> None:
        first = 1 if inst.op == op.ConditionalEntryPointINTEL else 0
        self.inst = inst
        self.stage = STAGE_OF.get(execution_model(inst), UNLISTED)
        self.target = inst.args[first]
        self.listed = inst.args[first + 1 :]
        self.modes = _NO_MODES  # They belong to the function, so entry points that share it share them.

    def name(self) -> str:
        return decode_string(self.inst.literals[1:])

    def describe(self) -> str:
        return f"{enumerant_name('ExecutionModel', execution_model(self.inst))} entry point {self.name()!r}"


@final
class InterfaceSurvey:
    def __init__(self, context: Context) -> None:
        module = context.module
        self.context = context
        self.module = module
        self.vulkan = context.vulkan
        self.entries = [EntryPoint(inst) for inst in module.entry_points]
        self.everyone: int = (1 << len(self.entries)) - 1
        self.variables: list[Inst] = []
        self.pointer_types: list[Inst] = []
        self.builtins: list[Inst] = []  # The BuiltIn decorations, gathered when decorations are checked.
        self.layouts = TypeLayouts(context)
        self._entries_of_stage: dict[int, int] = {}
        self._reaching: dict[Function, int] = {}
        self._using: dict[Inst, int] | None = None
        for inst in module.globals:
            opcode = inst.op
            if opcode == op.TypePointer:
                self.pointer_types.append(inst)
            elif opcode == op.Variable or opcode == op.UntypedVariableKHR:
                self.variables.append(inst)
            elif opcode == op.TypeStruct or opcode == op.TypeArray or opcode == op.TypeRuntimeArray:
                self.layouts.add(inst)
        self._trace_calls()

    def error(self, inst: Inst | None, code: str, message: str, vuid: str = "") -> None:
        self.context.error(inst, code, message, vuid)

    def struct_of(self, data: Inst | None) -> AggregateLayout | None:
        return self.layouts.of(data) if data is not None and data.op == op.TypeStruct else None

    def first_of(self, entries: int) -> EntryPoint:
        return self.entries[(entries & -entries).bit_length() - 1]

    def stages_of(self, entries: int) -> int:
        if len(self.entries) == 1:
            return self.entries[0].stage if entries else 0
        stages = 0
        for stage, members in self._entries_of_stage.items():
            if members & entries:
                stages |= stage
        return stages

    def entries_reaching(self, inst: Inst) -> int:
        """The entry points whose call trees hold an instruction."""
        block = inst.block
        return 0 if block is None else self._reaching.get(block.function, 0)

    def entries_using(self, value: Inst) -> int:
        """The entry points whose call trees refer to a global, directly or through other globals."""
        entries = 0
        use = value.first_use
        while use is not None and entries != self.everyone:
            user = use.user
            if user.block is not None:
                entries |= self.entries_reaching(user)
            elif user.use_count:
                entries |= self._users_of_globals().get(user, 0)
            use = use.next
        return entries

    def first_reference(self, value: Inst, stages: int) -> Inst:
        """Where a shader of one of `stages` first refers to a global; the global itself if none does directly."""
        users = [user for user in value.users() if self.stages_of(self.entries_reaching(user)) & stages]
        return min(users, key=lambda user: user.offset, default=value)

    def _users_of_globals(self) -> dict[Inst, int]:
        using = self._using
        if using is None:
            using = self._using = {}
            for inst in reversed(self.module.globals):
                entries = 0
                use = inst.first_use
                while use is not None:
                    entries |= self.entries_reaching(use.user) | using.get(use.user, 0)
                    use = use.next
                using[inst] = entries
        return using

    def _trace_calls(self) -> None:
        reaching, graph = self._reaching, self.context.call_graph
        if len(self.entries) == 1 and self.entries[0].inst.op == op.EntryPoint:
            if (root := self.module.function_of.get(self.entries[0].target)) is not None:
                for function in graph.reached_from([root]):
                    reaching[function] = 1
            return
        for index, entry in enumerate(self.entries):
            self._entries_of_stage[entry.stage] = self._entries_of_stage.get(entry.stage, 0) | 1 << index
            root = self.module.function_of.get(entry.target)
            if root is not None:
                reaching[root] = reaching.get(root, 0) | 1 << index
        # Each search from a function, callers first, that goes against the calls finds one recursive group.
        callers: dict[Function, list[Function]] = {}
        order = self._callers_first(list(reaching))
        for caller in order:
            for callee in graph.callees(caller):
                callers.setdefault(callee, []).append(caller)
        done: set[Function] = set()
        for function in order:
            if function not in done:
                done.add(function)
                group = [function]
                entries = 0
                for member in group:
                    entries |= reaching.get(member, 0)
                    for caller in callers.get(member, []):
                        entries |= reaching.get(caller, 0)
                        if caller not in done:
                            done.add(caller)
                            group.append(caller)
                for member in group:
                    reaching[member] = entries

    def _callers_first(self, roots: list[Function]) -> list[Function]:
        finished: list[Function] = []
        seen: set[Function] = set()
        pending = [(root, False) for root in roots]
        while pending:
            function, leaving = pending.pop()
            if leaving:
                finished.append(function)
            elif function not in seen:
                seen.add(function)
                pending.append((function, True))
                pending.extend([(callee, False) for callee in self.context.call_graph.callees(function)])
        return finished[::-1]


def is_variable(inst: Inst) -> bool:
    return inst.op == op.Variable or inst.op == op.UntypedVariableKHR


def is_input_or_output(storage: int) -> bool:
    return storage == StorageClass.Input or storage == StorageClass.Output


def class_name(storage: int) -> str:
    return enumerant_name("StorageClass", storage)
