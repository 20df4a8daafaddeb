"""Run wavec on users' modules for a page: one at a time, in a child that is held to limits."""

import threading
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from wavec.serve.interface import CompareModules, Failure, Input, Listing, ListModule, TargetSpec, is_assembly
from wavemill.config.children import Child
from wavemill.model.digests import digest_of
from wavemill.model.errors import MachineError, UnavailableError
from wavemill.model.limits import MIB

MAX_MODULE_BYTES = 2 * MIB

_SECONDS = 10
_MEMORY_MIB = 1024
_QUEUE_SECONDS = 3
_ANSWERS_KEPT = 16
_LARGE_REQUEST_BYTES = MIB // 4
"""After one, the child is replaced to get its memory back."""


class Module(NamedTuple):
    name: str
    """It tells assembly text from a binary."""
    data: bytes
    env: str | None

    @property
    def input(self) -> Input:
        return Input(format="spvasm" if is_assembly(self.name) else "spv", env=self.env)


class Analyser:
    """Where it has no listing, it raises `UnavailableError` with the reason."""

    def __init__(self, seconds: float = _SECONDS) -> None:
        self._seconds = seconds
        self._turn = threading.Lock()
        self._child: Child | None = None
        self._answers: dict[str, Listing] = {}

    @staticmethod
    @cache
    def shared() -> "Analyser":
        return Analyser()

    def listing(self, module: Module, target: TargetSpec, *, is_valid: bool, start: int, limit: int) -> Listing:
        request = ListModule(**vars(module.input), target=target, is_valid=is_valid, start=start, limit=limit)
        return self._ask(request, module.data)

    def difference(self, old: Module, new: Module, *, start: int, limit: int) -> Listing:
        request = CompareModules(old=old.input, new=new.input, old_bytes=len(old.data), start=start, limit=limit)
        return self._ask(request, old.data + new.data)

    def warm_up(self) -> None:
        """Have a child ready, since starting one takes longer than most analyses."""
        if self._turn.acquire(blocking=False):
            try:
                with suppress(MachineError):  # The page that needs the child tries again, and says why it failed.
                    self._live_child()
            finally:
                self._turn.release()

    def close(self) -> None:
        with self._turn:
            self._dismiss()

    def _ask(self, request: ListModule | CompareModules, payload: bytes) -> Listing:
        if answer := self._answers.get(key := digest_of(repr(request).encode() + payload)):
            return answer
        if not self._turn.acquire(timeout=_QUEUE_SECONDS):
            raise UnavailableError("the server is busy analysing another module; load this page again in a moment")
        try:
            answer = self._answers.get(key) or self._run(request, payload)
            self._answers = dict([*self._answers.items(), (key, answer)][-_ANSWERS_KEPT:])
            return answer
        finally:
            self._turn.release()

    def _run(self, request: ListModule | CompareModules, payload: bytes) -> Listing:
        answer = self._live_child().ask(request, payload, Listing, self._seconds).record
        if len(payload) > _LARGE_REQUEST_BYTES:
            self._dismiss()
        if isinstance(answer, Failure):
            raise UnavailableError(answer.message[:1000])
        return answer

    def _live_child(self) -> Child:
        if self._child is None or self._child.has_ended():
            self._dismiss()
            self._child = Child("wavec.serve", "the analysis", _MEMORY_MIB, ["compile"])
        return self._child

    def _dismiss(self) -> None:
        if self._child:
            self._child.close()
        self._child = None
