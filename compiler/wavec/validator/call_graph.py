"""Which functions call which."""

from __future__ import annotations

from typing import final

from wavec.ir.core import NO_ARGS, Function, Inst
from wavec.ir.module import Module
from wavec.ir.operands import callee_of


@final
class CallGraph:
    """`Context.call_graph`. It is complete once the instructions of all functions have been checked."""

    def __init__(self, module: Module) -> None:
        self._function_of = module.function_of
        self.calls: dict[Function, list[Inst]] = {}  # Each names a function of the module.

    def add(self, call: Inst) -> None:
        self.calls.setdefault(call.parent().function, []).append(call)

    def callees(self, caller: Function) -> list[Function]:
        """With repeats."""
        return [self._function_of[callee_of(call)] for call in self.calls.get(caller, NO_ARGS)]

    def reached_from(self, roots: list[Function]) -> list[Function]:
        """The roots and all that they can call, each once."""
        seen = dict.fromkeys(roots)
        pending = list(seen)
        while pending:
            for callee in self.callees(pending.pop()):
                if callee not in seen:
                    seen[callee] = None
                    pending.append(callee)
        return list(seen)
