"""What a command has asked of this machine, with the answers, so that a later one can tell that nothing has changed.

A question is a call of one of our own functions, with arguments that JSON can hold. It has no effects.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from importlib import import_module
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
Observation = tuple[str, str, str]
"""A function's module and name, its arguments as JSON, and a digest of its answer."""


class Observations:
    def __init__(self) -> None:
        self.is_reliable = True
        """False once a question has had two answers, or none that can be checked."""
        self._answers: dict[tuple[str, str], str] = {}
        self._ignored: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Observation]:
        return ((*question, answer) for question, answer in self._answers.items())

    def add(self, function: Callable[..., object], arguments: object, answer: object) -> None:
        spelling, digest = json.dumps(arguments), _digest(answer)
        if not spelling.startswith(self._ignored):
            if self._answers.setdefault((_name_of(function), spelling), digest) != digest:
                self.is_reliable = False

    def ignore_under(self, folder: str) -> None:
        self._ignored += (json.dumps([folder]).removesuffix('"]'),)

    def of(self, function: Callable[..., object]) -> list[Observation]:
        wanted = _name_of(function)
        return [observation for observation in self if observation[0] == wanted]

    def forget(self, function: Callable[..., object]) -> None:
        for name, arguments, _ in self.of(function):
            del self._answers[name, arguments]

    def paths(self, function: Callable[..., object]) -> list[str]:
        """The first arguments with which it was called."""
        return [json.loads(arguments)[0] for _, arguments, _ in self.of(function)]


_current: ContextVar[Observations | None] = ContextVar("observations", default=None)


@contextmanager
def observing() -> Iterator[Observations]:
    observations = Observations()
    token = _current.set(observations)
    try:
        yield observations
    finally:
        _current.reset(token)


def current_observations() -> Observations | None:
    return _current.get()


def observed(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Makes a question of a function that stands at the top of its module."""

    @wraps(function)
    def ask(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        assert not keywords
        answer = function(*arguments, **keywords)
        if observations := _current.get():
            observations.add(function, arguments, answer)
        return answer

    return ask


def still_hold(observations: Iterable[Observation]) -> bool:
    token = _current.set(None)
    try:
        return all(_digest(_ask_again(name, arguments)) == answer for name, arguments, answer in observations)
    finally:
        _current.reset(token)


def _ask_again(name: str, arguments: str) -> object:
    module, _, function = name.partition(":")
    return getattr(import_module(f"wavemill.{module}"), function)(*json.loads(arguments))


def _name_of(function: Callable[..., object]) -> str:
    return f"{function.__module__.removeprefix('wavemill.')}:{function.__name__}"


def _digest(answer: Any) -> str:
    return hashlib.sha256(json.dumps(answer, sort_keys=True).encode()).hexdigest()[:32]
