"""Looks for inputs on which the reference is well defined, and which between them try all of its code.

Work is counted, not timed, so that a verdict is the same on every machine.
"""

from collections import Counter
from dataclasses import replace
from itertools import count
from random import Random
from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.engine.records import Options
from wavec.simulator.machine import Executable
from wavec.simulator.outcome import Event
from wavec.verifier.cases import Buffers, Case, Settings, case_in, own_buffers
from wavec.verifier.mixtures import Mixtures
from wavec.verifier.places import described, stopped_at
from wavec.verifier.repairs import repaired, without_faulted
from wavec.verifier.runs import Parameter, Run
from wavec.verifier.specialization import suspect_constants
from wavec.verifier.steering import Steering
from wavec.verifier.styles import STYLES, between
from wavec.verifier.verdicts import REQUIRED_RUNS, Evidence

_WORK_OF_A_RUN: Final = 120_000  # What Python spends on it.
_USUAL_WORK: Final = 2_500_000
_USUAL_WORK_PER_INSTRUCTION: Final = 3_000
_SPECIALIZING_PER_INSTRUCTION: Final = 1_000  # The output must then be selected and allocated again.
_FIRST_ALLOWANCE: Final = 3_000_000
_OVERRUNS_BEFORE_MORE: Final = 3
_FEW_RUNS: Final = 12
_WORK_OF_A_MIXTURE: Final = 400_000
_LONGER_IF_CHEAP: Final = 2
_SHORT: Final = between(2, 13)
_PATIENCE: Final = 4
_TRIES_TO_SPECIALIZE: Final = 3
_USUAL_SPECIALIZATIONS: Final = 1
_MAX_SPECIALIZATIONS: Final = 6


class ConstantsAtFaultError(Exception):
    """No run has had a result yet, and this one's trouble comes from specialization constants alone."""

    def __init__(self, run: Run) -> None:
        self.run = run


class Search:
    """`budget` is the most that it may spend. Once the verdict is safe it stops much sooner, as `effort` says."""

    def __init__(self, executable: Executable, buffers: Buffers, budget: int, effort: int) -> None:
        code = executable.code
        self.kept: list[Run] = []
        self.endless: Run | None = None  # One that was still reading coherent memory when it was stopped.
        self.obstacles: Counter[str] = Counter()
        self.certain: dict[int, Event] = {}
        self.evidence = Evidence(code.source_blocks)
        self.spent = 0
        self.executable = executable
        self.questions_constants = False
        self._buffers = own_buffers(code.interface, buffers)
        self._budget = budget
        self._effort = effort
        self._usual = (_USUAL_WORK + _USUAL_WORK_PER_INSTRUCTION * code.place()) * effort
        self._allowance = (_FIRST_ALLOWANCE + 200 * code.place() * executable.grid.wave_count) * min(effort, 8)
        self._overruns = 0
        self._first: Run | None = None  # With a result.
        self._random = Random(effort)
        self._steering = Steering(code, self._random, _PATIENCE * effort)
        self._spec_ids = {executable.spec_address(spec_id): spec_id for spec_id in code.spec_values}
        self._specializations: set[frozenset[tuple[int, int]]] = {frozenset()}

    def first_run(self, case: Case | None = None) -> Run:
        return self._run(case or case_in(STYLES[0], 2 * self._effort, self._steering.hints.packed))

    def run(self, first: Run) -> None:
        self._consider(self._mended(first, 5), is_wanted=True)
        styles = (STYLES[turn % len(STYLES)] for turn in count(1))
        for style in STYLES[:REQUIRED_RUNS] if self._buffers else ():
            real = replace(case_in(style, self._random.getrandbits(32), self._steering.hints.packed), is_real=True)
            self._consider(self._attempt(real, 3), is_wanted=True)
        surveyed, surveys = 1, len(STYLES) * self._effort
        for turn in count():
            if self.spent >= self._limit:
                break
            # The styles come first, as they are the likeliest to show a fault, but they may not take the whole budget.
            has_room = turn % 2 == 0 or self.spent < self._usual // 2
            prefers_style = surveyed < 2 or (surveyed < surveys and has_room and not self._steering.has_short_loop)
            case = None if prefers_style or turn % 8 == 7 else self._steering.next_case(self._may_steer)
            if case is not None:
                self._consider(self._attempt(self._enriched(case), 1), is_wanted=False)
            elif surveyed < surveys or (not self.evidence.suffices and surveyed < 4 * surveys):
                case = case_in(
                    next(styles), self._random.getrandbits(31) << 1 | surveyed % 2, self._steering.hints.packed
                )
                repairs = 2 if self.evidence.has_enough_runs else 5
                self._consider(self._attempt(self._enriched(case), repairs), is_wanted=True)
                surveyed += 1
            elif turn % 8 != 7:
                break
            if self.evidence.results and not self.evidence.has_enough_runs and surveyed >= 3:
                self._vary_the_best()
        self._fill_the_group()
        self._mix()
        self._specialize()

    @property
    def _limit(self) -> int:
        if not self.evidence.suffices:
            return self._budget
        return min(self._usual * (1 if self._is_dear else _LONGER_IF_CHEAP), self._budget)

    @property
    def _is_dear(self) -> bool:
        """Whether few runs can be afforded."""
        return self._first is not None and self._first.outcome.readings.work * _FEW_RUNS * self._effort > self._usual

    def spec_values(self, case: Case) -> dict[int, int]:
        """Those that differ from the code's own."""
        values = self.executable.code.spec_values
        changed = {
            self._spec_ids[address]: bits for address, (_, bits) in case.settings.items() if address in self._spec_ids
        }
        return {spec_id: bits for spec_id, bits in changed.items() if bits != values[spec_id]}

    def input_settings(self, case: Case) -> Settings:
        return {address: value for address, value in case.settings.items() if address not in self._spec_ids}

    def _is_input(self, parameter: Parameter) -> bool:
        return parameter.address not in self._spec_ids and not parameter.type & isa.IS_ADDRESS

    def _may_steer(self, parameter: Parameter) -> bool:
        if self._spec_ids.get(parameter.address) not in self.executable.code.free_specs:
            return self._is_input(parameter)
        most = (
            _USUAL_SPECIALIZATIONS * self._effort
            if self.evidence.covers_enough
            else _MAX_SPECIALIZATIONS * self._effort
        )
        return len(self._specializations) <= most

    def _enriched(self, case: Case) -> Case:
        """Each of few runs must end soon, and tell much."""
        if self._first is None or not self._is_dear:
            return case
        if self._effort == 1 and case.draws[-1].integers.low > _SHORT.choices:
            case = replace(case, draws=(*case.draws[:-1], replace(case.draws[-1], integers=_SHORT)))
        return self._first.with_rich_data(case)

    def _run(self, case: Case) -> Run:
        allowance = min(self._allowance, max(self._budget - self.spent, _FIRST_ALLOWANCE))
        options = Options(
            step_budget=1 << 62, work_budget=allowance, detect_races=True, poison_nans=True, stops_at_harm=True
        )
        run = Run(self.executable.run(case.inputs(self.executable, self._buffers), options), case)
        readings = run.outcome.readings
        self.spent += readings.work + _WORK_OF_A_RUN
        for event in run.outcome.certain_events if run.outcome.events else ():
            self.certain.setdefault(event.cause, event)
        if readings.ending == isa.OUT_OF_STEPS:
            self.endless = self.endless or (run if readings.polls else None)
            self._allow_more(run)
        return run

    def _allow_more(self, overrun: Run) -> None:
        self._overruns += 1
        if self.evidence.results:
            return
        if overrun.compared:
            # Other inputs usually end a long loop sooner. When several have not, the loop may just be long.
            self._allowance *= 4 if self._overruns % _OVERRUNS_BEFORE_MORE == 0 else 1
        elif self._allowance < (most := self._budget // (REQUIRED_RUNS + 1)):
            self._allowance = most
        else:
            self._budget = self.spent

    def _attempt(self, case: Case, repairs: int) -> Run:
        return self._mended(self._run(case), repairs)

    def _mended(self, best: Run, repairs: int) -> Run:
        for _ in range(repairs):
            is_open = self.questions_constants and not self.evidence.results
            if is_open and suspect_constants(best, self.executable) is not None:
                raise ConstantsAtFaultError(best)
            if (
                all(best.grade)
                or self.spent >= self._budget
                or (best.counts and self.spent > self._usual and self.kept)
            ):
                break
            if best.counts and best.blemish is None and self.evidence.has_enough_runs:
                break
            run = self._run(repaired(best, self._random, self._is_input))
            has_moved_on = run.grade == best.grade and (
                best.is_overrun or run.blocks.bit_count() >= best.blocks.bit_count()
            )
            best = run if run.grade > best.grade or has_moved_on else best
        if not best.counts and best.outcome.has_ended and (rest := without_faulted(best)) is not None:
            best = max(best, self._run(rest), key=lambda run: run.grade)
        return best

    def _consider(self, run: Run, is_wanted: bool) -> None:
        """A run is kept if it reaches something new, or else if it `is_wanted` and has a result."""
        if not run.counts or not run.has_result:
            self.obstacles[_obstacle(run)] += 1
        if not run.counts:
            return
        is_new = self._steering.learn(run) | bool(run.blocks & ~self.evidence.blocks)
        if not is_new and not (is_wanted and (run.has_result or not self.evidence.has_enough_runs)):
            return
        specialization = frozenset(self.spec_values(run.case).items())
        if specialization not in self._specializations:
            if not is_wanted and not run.blocks & ~self.evidence.blocks:
                return
            self._specializations.add(specialization)
            self.spent += _SPECIALIZING_PER_INSTRUCTION * self.executable.code.place()
        self.kept.append(run)
        if self._first is None and run.has_result:
            self._first, self._allowance = run, max(self._allowance, run.outcome.readings.work * 5 // 2)
        self.evidence.add(run.blocks, run.has_result, bool(specialization))

    def _vary_the_best(self) -> None:
        """Good parameters are hard to find here, so keep them and make up the rest anew."""
        best = max(
            (run for run in self.kept if run.has_result), key=lambda run: (run.grade, -run.outcome.readings.work)
        )
        settings: Settings = {}
        for parameter in best.parameters:
            settings |= (
                parameter.setting(parameter.value) if self._is_input(parameter) and not parameter.is_float else {}
            )
        case = replace(best.with_settings(settings), seed=self._random.getrandbits(32), covered=b"")
        self._consider(self._attempt(case, 0), is_wanted=True)

    def _fill_the_group(self) -> None:
        """A kernel may need every invocation of a group to fill its tile, and else store little that is defined."""
        runs = [run for run in self.kept if run.has_result]
        is_poor = runs and all(run.outcome.readings.undefined_bytes for run in runs)
        if not is_poor or not self.executable.has_groups or self.spent >= self._budget:
            return
        settings: Settings = {}
        for parameter in runs[0].parameters:
            if self._is_input(parameter) and parameter.taint & runs[0].compared and not parameter.is_float:
                settings |= parameter.setting(self.executable.grid.group_size)
        self._allowance *= 4
        if settings:
            self._consider(self._attempt(runs[0].with_settings(settings), 0), is_wanted=True)

    def _mix(self) -> None:
        first = next((run for run in self.kept if run.has_result and not self.spec_values(run.case)), None)
        if first is None or self._is_dear:
            return
        mixtures = Mixtures(first, self._is_input)
        limit = min(self.spent + _WORK_OF_A_MIXTURE * mixtures.wanted * self._effort, self._budget)
        for turn in range(mixtures.wanted * self._effort):
            if self.spent < limit:
                case = first.with_settings(mixtures.settings(self._random))
                case = replace(case, seed=self._random.getrandbits(32), spread=3 * (turn % 2), covered=b"")
                self._consider(self._attempt(case if turn % 3 == 1 else first.with_rich_data(case), 2), is_wanted=True)

    def _specialize(self) -> None:
        """Give other values to the constants that still have had only one, so that a pass which trusts it is caught."""
        free = set(self.executable.code.free_specs) - {spec_id for each in self._specializations for spec_id, _ in each}
        runs = [run for run in self.kept if run.has_result]
        if not free or not runs or (len(self._specializations) > 1 and self.spent > self._usual):
            return
        best = max(runs, key=lambda run: (run.grade, run.blocks.bit_count()))
        constants = [parameter for parameter in best.parameters if self._spec_ids.get(parameter.address) in free]
        for attempt in range(_TRIES_TO_SPECIALIZE if constants else 0):
            settings: Settings = {}
            for constant in self._random.sample(constants, max(len(constants) >> attempt, 1)):
                settings |= constant.setting(_other_value(constant, attempt))
            run = self._attempt(best.with_settings(settings), 0)
            if run.counts and run.has_result:
                self._consider(run, is_wanted=True)
                return


def _other_value(constant: Parameter, attempt: int) -> float:
    if constant.type == isa.BOOL:
        return not constant.bits
    if constant.is_float:
        return constant.value * 0.75 + 0.125
    return constant.value // 2 if constant.value > 4 and attempt != 1 else constant.value * 2 or 1


def _obstacle(run: Run) -> str:
    outcome = run.outcome
    if outcome.readings.ending == isa.OUT_OF_MEMORY:
        return "the input touches more memory, or nests more calls, than a run may"
    if run.is_overrun:
        return f"the input did not finish within the step budget, in the loop around {stopped_at(outcome)}"
    if (event := run.harm or run.blemish) is not None:
        trouble = "a data race" if event.cause >= isa.REMARKS else "undefined behaviour"
        return f"the input has {trouble}: {described(outcome.code, event)}"
    event = outcome.events.get(isa.UNDEFINED_RESULT)
    return "it wrote no defined output" + ("" if event is None else f": {described(outcome.code, event)}")
