"""Run wavec on users' modules for a page: one at a time, in a child that is held to limits."""

import base64
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from wavemill.model.digests import digest_of
from wavemill.model.limits import MIB

MAX_MODULE_BYTES = 2 * MIB

_SECONDS = 10
_MEMORY_BYTES = 1024 * MIB
_QUEUE_SECONDS = 3
_ANSWERS_KEPT = 16
_LARGE_REQUEST_BYTES = MIB // 4
"""After one, the child is replaced to get its memory back."""
_INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "PYTHONDONTWRITEBYTECODE")


class Module(NamedTuple):
    name: str
    """It tells assembly text from a binary."""
    data: bytes
    env: str | None


class Analyser:
    def __init__(self, seconds: float = _SECONDS) -> None:
        self._seconds = seconds
        self._turn = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._answers: dict[str, dict[str, Any]] = {}

    @staticmethod
    @cache
    def shared() -> "Analyser":
        return Analyser()

    def ask(self, modules: Sequence[Module], **options: object) -> dict[str, Any]:
        """The listing of one module or the difference of two, as `listing` makes them, or else an `error`."""
        encoded = [(name, base64.b64encode(data).decode(), env) for name, data, env in modules]
        request = json.dumps({"modules": encoded, **options}).encode()
        if answer := self._answers.get(key := digest_of(request)):
            return answer
        if not self._turn.acquire(timeout=_QUEUE_SECONDS):
            return {"error": "the server is busy analysing another module; load this page again in a moment"}
        try:
            answer = self._answers.get(key) or self._run(request)
            if "error" not in answer:  # A busy machine may have caused it.
                self._answers = dict([*self._answers.items(), (key, answer)][-_ANSWERS_KEPT:])
            return answer
        finally:
            self._turn.release()

    def warm_up(self) -> None:
        """Have a child ready, since starting one takes longer than most analyses."""
        if self._turn.acquire(blocking=False):
            try:
                self._child = self._child or self._start()
            finally:
                self._turn.release()

    def close(self) -> None:
        with self._turn:
            self._dismiss()

    def _run(self, request: bytes) -> dict[str, Any]:
        if self._child and self._child.poll() is not None:
            self._dismiss()
        child = self._child = self._child or self._start()
        assert child.stdin and child.stdout
        started, deadline, reply = time.monotonic(), threading.Timer(self._seconds, child.kill), b""
        deadline.start()
        with suppress(BrokenPipeError):
            child.stdin.write(request + b"\n")
            child.stdin.flush()
            reply = child.stdout.readline()
        deadline.cancel()
        if not reply.endswith(b"\n") or len(request) > _LARGE_REQUEST_BYTES:
            self._dismiss()
        if reply.endswith(b"\n"):
            answer: dict[str, Any] = json.loads(reply)
            return answer
        if time.monotonic() - started >= self._seconds:
            return {"error": f"the analysis takes more than the limit of {self._seconds:g} s"}
        return {"error": f"the analysis broke, or needs more than the limit of {_MEMORY_BYTES // MIB:,} MiB"}

    def _dismiss(self) -> None:
        if self._child:
            self._child.kill()
            self._child.communicate()
        self._child = None

    def _start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "wavemill.web.dashboard.listing", str(_MEMORY_BYTES), str(int(self._seconds))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ},
            start_new_session=True,
        )
