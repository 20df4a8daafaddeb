"""Run wavec on users' modules for a page: one at a time, each in a child that is held to limits."""

import base64
import json
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from wavemill.digests import digest_of
from wavemill.limits import MIB

MAX_MODULE_BYTES = 2 * MIB

_SECONDS = 10
_MEMORY_BYTES = 1024 * MIB
_QUEUE_SECONDS = 3
_ANSWERS_KEPT = 16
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
        self._spare: subprocess.Popen[bytes] | None = None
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
            self._answers = dict([*self._answers.items(), (key, answer)][-_ANSWERS_KEPT:])
            return answer
        finally:
            self._turn.release()

    def warm_up(self) -> None:
        """Have a child ready, since starting one takes longer than most analyses."""
        if self._turn.acquire(blocking=False):
            try:
                self._spare = self._spare or self._start()
            finally:
                self._turn.release()

    def close(self) -> None:
        with self._turn:
            if self._spare:
                self._spare.kill()
                self._spare.communicate()
            self._spare = None

    def _run(self, request: bytes) -> dict[str, Any]:
        child = self._spare if self._spare and self._spare.poll() is None else self._start()
        self._spare = self._start()
        with child:
            try:
                output, _ = child.communicate(request, self._seconds)
            except subprocess.TimeoutExpired:
                child.kill()
                return {"error": f"the analysis takes more than the limit of {self._seconds:g} s"}
        if child.returncode:
            return {"error": f"the analysis broke, or needs more than the limit of {_MEMORY_BYTES // MIB:,} MiB"}
        answer: dict[str, Any] = json.loads(output)
        return answer

    def _start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "wavemill.dashboard.listing", str(_MEMORY_BYTES), str(int(self._seconds))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ},
            start_new_session=True,
        )
