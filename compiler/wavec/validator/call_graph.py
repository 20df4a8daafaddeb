"""Which functions call which, and which of them each entry point reaches."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.core import Function, Inst
from wavec.ir.module import Module
from wavec.ir.operands import callee_of, function_named

_NONE: Final[list[Function]] = []


@final
class CallGraph:
    """`Context.call_graph`. It is complete once the instructions of all functions have been checked."""

    def __init__(self, module: Module) -> None:
        self._function_of = module.function_of
        self.calls: dict[Function, list[Inst]] = {}  # Each names a function of the module.
        self._reached: dict[Function, list[Function]] = {}

    def add(self, call: Inst) -> None:
        caller = call.parent().function
        calls = self.calls.get(caller)
        if calls is None:
            self.calls[caller] = [call]
        else:
            calls.append(call)

    def callees(self, caller: Function) -> list[Function]:
        """With repeats."""
        calls = self.calls.get(caller)
        return _NONE if calls is None else [self._function_of[callee_of(call)] for call in calls]

    def reached_by(self, entry_point: Inst) -> list[Function]:
        """The function of an `OpEntryPoint`, then all that it can call. Empty if it names no function."""
        root = self._function_of.get(function_named(entry_point))
        if root is None:
            return _NONE
        reached = self._reached.get(root)
        if reached is None:
            reached = self._reached[root] = self.reached_from([root]) if root in self.calls else [root]
        return reached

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
