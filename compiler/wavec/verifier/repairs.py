"""Changes the inputs that a run's trouble was computed from."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from operator import or_
from random import Random
from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.outcome import RACES
from wavec.spirv.enums import ExecutionModel
from wavec.verifier.cases import Case, Settings
from wavec.verifier.runs import Parameter, Run, sources_in
from wavec.verifier.styles import ANY_FLOATS, ASCENDING, TAME_INTEGERS, UNIT, Draw

_SMALL: Final = (0, 1, 1, 2, 3, 4)
_MODERATE: Final = (1, 2, 4, 8, 16, 32, 64)
_LARGE: Final = (32, 64, 256, 1024, 4096)
_LIKE_ADDRESSES: Final = (1 << 20, 1 << 24, 3 << 24)
_FAR: Final = 1 << 16
_WILD: Final = 1 << 26  # Beyond any size, so it is noise that was taken for an index.
_OUT_OF_RANGE: Final = (isa.LOAD_OUT_OF_RANGE, isa.STORE_OUT_OF_RANGE)
_EVERY_INPUT: Final = isa.TAINT


def without_faulted(run: Run) -> Case | None:
    """The draw without the invocations that met a fault. A fragment takes its quad along, or it would be a helper."""
    fates, size = run.outcome.fates, 4 if run.outcome.code.model == ExecutionModel.Fragment else 1
    covered = bytearray(run.outcome.inputs.covered.ljust(len(fates), b"\1"))
    # Of those that only got an undefined value, just the first is known. Vertices past the end of a table follow it.
    end = len(fates) if run.harm else min((fault.first_invocation for fault in run.outcome.faults), default=0)
    for invocation, fate in enumerate(fates):
        if fate & isa.FAULTED or invocation >= end:
            first = invocation - invocation % size
            covered[first : first + size] = bytes(size)
    return replace(run.case, covered=bytes(covered)) if any(covered) else None


def repaired(run: Run, random: Random, may_change: Callable[[Parameter], bool]) -> Case:
    if run.is_overrun and (smaller := _shrunk(run, random, may_change)):
        return run.with_settings(smaller)
    taint, values = _diagnosis(run, random)
    suspects = [parameter for parameter in run.parameters if parameter.taint & taint and may_change(parameter)]
    wild = [parameter for parameter in suspects if not parameter.is_float and abs(parameter.value) > _WILD]
    if wild and values is not _LIKE_ADDRESSES and random.random() < 0.75:
        return run.with_settings({at: new for each in wild for at, new in each.setting(random.choice(_SMALL)).items()})
    if (apart := _moved_apart(run, random, may_change)) and random.random() < 0.5:
        return run.with_settings(apart)
    sources = sources_in(taint)
    case = replace(run.case, covered=b"")
    race = run.outcome.race
    if race is not None and not race.operand_taint & ~isa.SITUATION and run.outcome.code.workgroup_size == (1, 1, 1):
        case = replace(case, is_alone=True)  # No input moves that access, so the shader is meant to run once.
    if race is not None and case.spread and random.random() < 0.5:
        case = replace(case, spread=0)
    if sources and (not suspects or random.random() < 0.5):
        integers = ASCENDING if race is not None and random.random() < 0.7 else random.choice(TAME_INTEGERS)
        draw = Draw(integers, random.choice((UNIT, UNIT, *ANY_FLOATS)))
        case = replace(case, draws=tuple(draw if at in sources else old for at, old in enumerate(case.draws)))
        if random.random() < 0.5:
            return case
    settings: Settings = {}
    for parameter in random.sample(
        suspects, random.choice((1, 1, len(suspects), (len(suspects) + 1) // 2)) if suspects else 0
    ):
        settings |= parameter.setting(random.choice((0.25, 0.5, 1, 2) if parameter.is_float else values))
    return replace(
        case, settings=case.settings | settings, seed=case.seed if settings or sources else random.getrandbits(32)
    )


def _moved_apart(run: Run, random: Random, may_change: Callable[[Parameter], bool]) -> Settings:
    """Where reads race with writes, a buffer often holds several arrays, and their offsets are parameters."""
    events, settings = run.outcome.events, Settings()
    taint = reduce(
        or_, (events[cause].operand_taint for cause in (isa.READ_RACE, isa.LATE_WRITE) if cause in events), 0
    )
    for parameter in run.parameters:
        if parameter.taint & taint and may_change(parameter) and not parameter.is_float and parameter.value < _FAR:
            settings |= parameter.setting(random.randint(1, 255) * _FAR)
    return settings


def _shrunk(run: Run, random: Random, may_change: Callable[[Parameter], bool]) -> Settings:
    """Smaller counts for the busiest loops. Those that are equal stay so, since one is often another's stride."""
    taint, small = _busiest_taint(run), dict[float, int]()
    settings: Settings = {}
    for parameter in run.parameters:
        if parameter.taint & taint and may_change(parameter) and not parameter.is_float and abs(parameter.value) > 8:
            settings |= parameter.setting(small.setdefault(parameter.value, random.randint(2, 8)))
    return settings


def _diagnosis(run: Run, random: Random) -> tuple[int, tuple[int, ...]]:
    """The inputs to suspect, and the values that are likely to help."""
    outcome = run.outcome
    if run.is_overrun:
        return _busiest_taint(run) or _EVERY_INPUT, random.choice((_SMALL, _SMALL, _MODERATE))
    event = run.harm or run.blemish or outcome.events.get(isa.UNDEFINED_RESULT)
    if event is None:
        return _EVERY_INPUT, random.choice((_MODERATE, _LARGE))
    if run.blemish is not None and run.blemish.cause < isa.HARMFUL and random.random() < 0.75:
        event = run.blemish  # The harm is most likely done by the undefined value that this made.
    if event.cause in RACES and run.compared and random.random() < 0.3:
        return run.compared, (1,)  # One invocation cannot race.
    taint = event.operand_taint & ~isa.SITUATION
    if not taint or random.random() < 0.25:
        taint |= event.control_taint
    if not taint & ~isa.SITUATION:
        taint = _EVERY_INPUT
    if event.cause in (isa.DIVISION, isa.WRITE_RACE, isa.READ_RACE, isa.LATE_WRITE):
        return taint, random.choice((_LARGE, _LARGE, _MODERATE, _SMALL))
    if event.cause in _OUT_OF_RANGE and outcome.code.makes_addresses:
        return taint, random.choice((_LIKE_ADDRESSES, _LARGE))
    return taint, random.choice((_SMALL, _SMALL, _MODERATE, _LARGE))


def _busiest_taint(run: Run) -> int:
    return reduce(or_, (taint for taint, _ in run.busiest_comparisons()), 0)
