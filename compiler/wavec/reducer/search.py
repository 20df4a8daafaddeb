"""Delta debugging over the edits, from coarse to fine.

Each edit lists its changes, and the search tries them all at once, then in halves, quarters and so on. A large module
is dear to try, so a round cuts each list into only a few parts. Rounds get finer as they gain less.
"""

import hashlib
import math
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import Final, NamedTuple

from wavec.driver.job import BUGS, Job, collector_paused, find_faults
from wavec.errors import Error
from wavec.reducer.behaviours.behaviour import Behaviour
from wavec.reducer.constants import ONES, ZEROS, Filling
from wavec.reducer.draft import Draft, Edit
from wavec.reducer.edits import control, declarations, functions, outputs, types, values, variables
from wavec.spirv import op
from wavec.spirv.words import HEADER_WORDS, module_words
from wavec.targets.environment import Environment

_FILLINGS: Final = (
    Filling((3, 2, 5), True),
    ONES,
    ZEROS,
    Filling((1,), True),
    Filling((0,), True),
    Filling((-3, -2), True),
)
BALLAST: Final[list[Edit]] = [functions.drop_entry_points, declarations.drop_notes, declarations.drop_idle]
COARSE: Final[list[Edit]] = [
    values.drop_outputs,
    control.skip_constructs,
    functions.drop_calls,
    partial(control.force_branches, 0),
    partial(control.force_branches, -1),
    control.unwrap_loops,
    functions.inline_calls,
    control.join_blocks,
    values.forward_stores,
    values.drop_effects,
    partial(values.use_constants, _FILLINGS[0]),
    partial(values.use_operands, 0),
]
FINE: Final[list[Edit]] = [
    *(partial(declarations.fix_workgroups, size) for size in (1, 2, 64)),
    *(partial(values.use_constants, filling) for filling in _FILLINGS[1:]),
    partial(values.use_operands, 1),
    control.drop_cases,
    control.drop_exits,
    control.hoist_blocks,
    functions.drop_parameters,
    variables.split_off_parts,
    variables.make_local,
    variables.make_output,
    types.drop_members,
    types.use_scalars,
    types.use_plain_numbers,
    declarations.fix_spec_constants,
    values.use_earlier_values,
    values.drop_users,
    declarations.use_plain_memory,
    declarations.drop_declarations,
]
_FIRST_PARTS: Final = 4
_LARGE: Final = 500
_SLOW_GAIN: Final = 0.8
_VALUES_SHOWN_AT_ONCE: Final = 256


class Size(NamedTuple):
    """In instructions."""

    total: int
    in_functions: int

    @property
    def weight(self) -> int:
        """Code weighs more, so that a constant of several declarations may take the place of one instruction."""
        return self.total + 3 * self.in_functions


def size_of(spirv: bytes) -> Size:
    words, at, total, declared = module_words(spirv), HEADER_WORDS, 0, 0
    while at < len(words):
        declared = declared or total * (words[at] & 0xFFFF == op.Function)
        at, total = at + (words[at] >> 16), total + 1
    return Size(total, total - declared if declared else 0)


class Result(NamedTuple):
    spirv: bytes
    size: Size
    description: str


class OutOfTimeError(Exception):
    pass


class _MisledError(Exception):
    """The behaviour may have been lost at any step since the last module that was confirmed."""


class Reduction:
    """`best` is the smallest module so far that shows the behaviour. `on_try` is called after every try."""

    def __init__(
        self,
        spirv: bytes,
        behaviour: Behaviour,
        environment: Environment,
        on_try: Callable[["Reduction"], None] = lambda _: None,
    ) -> None:
        self.best = Result(spirv, size_of(spirv), behaviour.description)
        self.tries = 0
        self._behaviour = behaviour
        self._environment = environment
        self._on_try = on_try
        self._deadline = math.inf
        self._may_defer = behaviour.is_dear_to_confirm
        self._is_unconfirmed = False
        self._suspected: dict[bytes, bool] = {}
        self._move_to(spirv)

    def run(self, deadline: float = math.inf) -> None:
        """Until no edit helps. It raises `OutOfTimeError` at the `deadline`, a time of the monotonic clock."""
        self._deadline = deadline
        try:
            self._search()
        except _MisledError:
            self._may_defer = self._is_unconfirmed = False
            self._move_to(self.best.spirv)
            self._search()

    def _search(self) -> None:
        parts = _FIRST_PARTS
        self._round(BALLAST, 8 * parts)
        returns_early = True
        while True:
            start = self.best.size.total
            has_returned = returns_early and self._redirect(returns_early=True)
            if not has_returned:
                self._redirect(returns_early=False)
            parts = self._descend(parts)
            returns_early = self.best.size.total < start
            if not returns_early and not has_returned:
                return
            self._move_to(self.best.spirv)

    def _descend(self, parts: int) -> int:
        """Gives the number of parts that it ended with."""
        while True:
            start = self._size.weight
            self._round(COARSE, parts)
            if self._is_unconfirmed:
                self._confirms(self._current)
            if self._size.weight > _SLOW_GAIN * start:
                self._round(BALLAST + FINE, parts)
            if self._size.weight > _SLOW_GAIN * start:
                self._try_passes()
                if self._size.weight == start and not self._is_unconfirmed and parts >= self._size.total:
                    return parts
                parts *= 4

    def _round(self, edits: list[Edit], parts: int) -> None:
        for edit in edits:
            self._bisect(edit, parts)

    def _bisect(self, edit: Edit, parts: int) -> None:
        """From the end of the list, since the changes before those that were made keep their places."""
        count = length = self._count(edit)
        while count:
            end = count
            while end > 0:
                start = max(end - length, 0)
                if self._takes(self._edited((edit, slice(start, end)))):
                    count = self._count(edit)
                end = min(start, count)
            length = min(length, count)
            if length <= 1 or count >= parts * length:
                return
            length = (length + 1) // 2

    def _try_passes(self) -> None:
        for name in self._behaviour.trusted_passes:
            candidate = self._current
            with suppress(Error), collector_paused():
                candidate = Job(self._environment, [name]).run(candidate).spirv
            self._takes(candidate)

    def _redirect(self, returns_early: bool) -> bool:
        """Goes on from the first value that shows the behaviour as the only output, even if that module is larger."""

        def showing(start: int, end: int) -> bytes:
            cut = [(outputs.return_after_values, slice(end - 1, end))] * returns_early
            return self._edited((values.drop_outputs, slice(None)), *cut, (outputs.show_values, slice(start, end)))

        count = self._count(outputs.show_values)
        for start in range(0, count, _VALUES_SHOWN_AT_ONCE):
            end = min(start + _VALUES_SHOWN_AT_ONCE, count)
            if self._suspects(showing(start, end)):
                while end - start > 1:
                    middle = (start + end) // 2
                    start, end = (start, middle) if self._suspects(showing(start, middle)) else (middle, end)
                if self._suspects(candidate := showing(start, end)) and self._adopts(candidate):
                    return True
        return False

    def _count(self, edit: Edit) -> int:
        with collector_paused(), closing(Draft(self._current, self._idle)) as draft:
            return len(edit(draft))

    def _edited(self, *choices: tuple[Edit, slice]) -> bytes:
        """Changes that clash so badly that no module comes of them leave it as it is."""
        with suppress(Error, *BUGS), collector_paused(), closing(Draft(self._current, self._idle)) as draft:
            for change in [change for edit, chosen in choices for change in reversed(edit(draft)[chosen])]:
                change()
            return draft.finish()
        return self._current

    def _takes(self, candidate: bytes) -> bool:
        return size_of(candidate).weight <= self._size.weight and self._suspects(candidate) and self._adopts(candidate)

    def _suspects(self, candidate: bytes) -> bool:
        if time.monotonic() > self._deadline:
            raise OutOfTimeError
        digest = hashlib.sha256(candidate).digest()
        if digest not in self._suspected:
            if candidate == self._current or find_faults(candidate, self._environment):
                return False
            self._suspected[digest] = self._behaviour.suspects(candidate)
            self.tries += 1
            self._on_try(self)
        return self._suspected[digest]

    def _adopts(self, candidate: bytes) -> bool:
        """Where confirming a large module is dear, that waits until it has halved or a round is over."""
        if not self._may_defer or size_of(candidate).total < max(_LARGE, self.best.size.total // 2):
            return self._confirms(candidate)
        self._is_unconfirmed = True
        self._move_to(candidate)
        return True

    def _confirms(self, candidate: bytes) -> bool:
        self._suspected[hashlib.sha256(candidate).digest()] = False  # Whatever the answer, never come back to it.
        if not self._behaviour.confirms(candidate):
            if self._is_unconfirmed:
                raise _MisledError
            return False
        self._is_unconfirmed = False
        self._move_to(candidate)
        if (self._size.total, len(candidate)) <= (self.best.size.total, len(self.best.spirv)):
            self.best = Result(candidate, self._size, self._behaviour.description)
            self._on_try(self)
        return True

    def _move_to(self, spirv: bytes) -> None:
        self._current, self._size = spirv, size_of(spirv)
        with closing(Draft(spirv)) as draft:
            self._idle = draft.idle
