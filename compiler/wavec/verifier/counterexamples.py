"""The inputs on which two modules differ, as text, and their replay."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Final

from wavec.errors import SimulationError, UsageError
from wavec.simulator.engine import isa
from wavec.simulator.engine.records import Options, Pages
from wavec.simulator.inputs import Inputs
from wavec.simulator.interface import Interface, Region
from wavec.simulator.number_types import CannotRunError
from wavec.targets.definitions import target_from_table, target_table
from wavec.targets.target import Target
from wavec.verifier.cases import Buffers
from wavec.verifier.comparison import changed_fates, difference_text, differences, fate_text, place_name, upset
from wavec.verifier.encoding import from_json, to_json
from wavec.verifier.runs import Observation
from wavec.verifier.studies import Source, Subject
from wavec.verifier.subjects import Output, put_to
from wavec.verifier.trials import Trial, trial_of

FORMAT: Final = 1
_MAX_INVOCATIONS: Final = 1 << 16
_REPLAY_WORK: Final = 1 << 32


@dataclass(frozen=True, kw_only=True)
class Counterexample:
    subject: Subject
    spec_values: dict[int, int]
    regions: list[str]
    """Their names, by the numbers that addresses have for them."""
    inputs: Inputs
    output: bytes
    """The module that differs, if that is not the compile's own output but the one with exact floats."""


@dataclass(frozen=True, kw_only=True)
class Replay:
    entry_point: str
    target: str
    parameters: list[tuple[str, float]]
    """Each input that all lanes read, with its value."""
    differences: list[str]


def counterexample_text(
    subject: Subject, target: Target, regions: list[Region], trial: Trial, buffers: Buffers, output: bytes
) -> str:
    supplied = trial.expected.status.translate(bytes(state & isa.SUPPLIED for state in range(256)))
    pages = Pages(keys=trial.expected.keys, status=supplied, supplied=trial.expected.supplied)
    case = Counterexample(
        subject=subject,
        spec_values=trial.spec_values,
        regions=[region.name for region in regions],
        inputs=replace(trial.inputs_with(buffers), recorded=pages),
        output=output,
    )
    return json.dumps({"format": FORMAT, "target": target_table(target), "case": to_json(case)})


def replay(
    text: bytes, before: bytes, after: bytes, *, is_saved_output: bool, is_valid: Callable[[bytes], bool]
) -> Replay:
    """Both modules must be valid. A text that is no counterexample raises `UsageError`."""
    target, case = parse_counterexample(text)
    if case.output and not is_valid(case.output):
        raise UsageError("it is no counterexample: the module in it is invalid")
    source = Source(before)
    try:
        if case.subject not in source.subjects:
            raise UsageError(f"it is about an entry point {case.subject[0]!r}, which the input lacks")
        reference = source.executable(
            source.subjects.index(case.subject), target.wave_size, case.spec_values, Interface()
        )
        regions = reference.code.interface.regions
        if [region.name for region in regions] != case.regions[: len(regions)]:
            raise UsageError("it was made for another input, or by a release that numbers its bindings in another way")
        options = Options(step_budget=1 << 62, work_budget=_REPLAY_WORK, detect_races=True, poison_nans=True)
        seen = Observation(reference.run(case.inputs, options))
        if not seen.is_usable:
            raise SimulationError(f"on these inputs the input itself fails: {upset(seen.outcome)}")
        trial = trial_of(seen, case.spec_values, {})
        program = Output(case.output if is_saved_output and case.output else after, target).executable(
            case.subject, case.spec_values, regions
        )
        outcome = put_to(program, trial, case.inputs.buffers)
    except CannotRunError as reason:
        raise SimulationError(f"cannot simulate {case.subject[0]!r}: {reason}") from None
    finally:
        source.close()
    found = [upset(outcome), *(fate_text(trial, outcome, each) for each in changed_fates(trial, outcome))]
    found += [difference_text(each, outcome) for each in differences(trial, outcome, 0)]
    return Replay(
        entry_point=case.subject[0],
        target=target.name,
        parameters=[(place_name(reference.code.interface, each.address), each.value) for each in seen.parameters],
        differences=[each for each in found if each],
    )


def parse_counterexample(text: bytes) -> tuple[Target, Counterexample]:
    try:
        record = json.loads(text)
        if record["format"] != FORMAT:
            raise ValueError(f"its format is {record['format']!r}, and this release reads {FORMAT}")
        case = from_json(Counterexample, record["case"])
        _check(case.inputs)
        if not all(0 <= number < 1 << 64 for pair in case.spec_values.items() for number in pair):
            raise ValueError("a specialization constant is out of range")
        return target_from_table(dict(record["target"])), case
    except KeyError as error:
        raise UsageError(f"it is no counterexample: it lacks {error}") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise UsageError(f"it is no counterexample: {error}") from None


def _check(inputs: Inputs) -> None:
    """The engine checks no index, so all that it will read must be there."""
    invention, pages = inputs.invention, inputs.recorded
    if invention is None or inputs.images or inputs.samplers or inputs.varyings or inputs.addresses:
        raise ValueError("its inputs are not made up")
    hints = memoryview(invention.hints).cast("Q")
    draws = memoryview(invention.draws).cast("d")
    numbers = [*inputs.groups, inputs.screen[0], invention.image_size, invention.image_levels, invention.array_length]
    rules = [
        len(hints) == 2 * isa.HINTS * (isa.SOURCES + 1) and max(hints[:: isa.HINTS]) < isa.HINTS,
        len(draws) == isa.DRAW_WORDS * (isa.SOURCES + 1)
        and all(1 <= each < 2**32 for each in draws[isa.CHOICES :: isa.DRAW_WORDS]),
        all(abs(each) < 2**32 for each in draws),
        len(pages.status) == len(pages.supplied) == len(memoryview(pages.keys).cast("Q")) * isa.PAGE,
        all(0 < number <= 1024 for number in numbers) and invention.image_size >= 4 and invention.image_levels <= 16,
        all(
            0 <= number < _MAX_INVOCATIONS
            for number in (inputs.invocations, *inputs.screen, *(inputs.chosen_groups or ()))
        ),
        len(inputs.covered) <= inputs.invocations and 0 <= invention.seed < 1 << 64,
        all(
            0 < size <= 8 and 0 <= address < 1 << 64 and 0 <= bits < 1 << 64
            for address, (size, bits) in inputs.settings.items()
        ),
        inputs.invocations > 0 or inputs.chosen_groups is not None,
    ]
    if not all(rules):
        raise ValueError("its inputs do not fit together")
