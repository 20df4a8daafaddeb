"""Studies the input's entry points, once for any number of outputs."""

from dataclasses import replace
from functools import cached_property
from typing import Final

from wavec.ir.module import Module
from wavec.ir.operands import execution_model
from wavec.ir.reader import read_into
from wavec.ir.summary import entry_point_name, stage_name
from wavec.simulator.engine import isa
from wavec.simulator.interface import Interface
from wavec.simulator.machine import Executable
from wavec.simulator.number_types import CannotRunError
from wavec.simulator.reference.translate import reference_code
from wavec.verifier.cases import Buffers
from wavec.verifier.places import cause_of_poison
from wavec.verifier.runs import Run
from wavec.verifier.search import ConstantsAtFaultError, Search
from wavec.verifier.specialization import sensible_values, size_ids, suspect_constants, variations, without_placeholders
from wavec.verifier.trials import Certainty, Study, trial_of

Subject = tuple[str, str]
"""An entry point's name and stage."""

MAX_WORKGROUP: Final = 4096
MAX_STATE_BYTES: Final = 1 << 28
_ANY_WAVE_SIZE: Final = 32
_MAX_VARIATIONS: Final = 10
_WORK_TO_TRANSLATE: Final = 1_000  # For each instruction.
_CERTAIN_FAULTS: Final = (*range(isa.REMARKS), isa.READ_RACE, isa.WRITE_RACE, isa.LATE_WRITE)


class Source:
    """A module that is read when first needed. Call `close` when done with it, and with all code made of it."""

    def __init__(self, spirv: bytes) -> None:
        self.spirv = spirv

    @cached_property
    def module(self) -> Module:
        module = Module()
        read_into(module, self.spirv)
        return module

    @property
    def subjects(self) -> list[Subject]:
        return [(entry_point_name(each), stage_name(execution_model(each))) for each in self.module.entry_points]

    def close(self) -> None:
        if (module := self.__dict__.pop("module", None)) is not None:
            module.release()

    def executable(self, entry: int, wave_size: int, spec_values: dict[int, int], interface: Interface) -> Executable:
        """A `wave_size` of 0 is that of a study for which it cannot matter."""
        entry_point = self.module.entry_points[entry]
        code = reference_code(self.module, entry_point, wave_size or _ANY_WAVE_SIZE, spec_values, interface)
        if not code.depends_on_waves:
            code.wave_size = _ANY_WAVE_SIZE
        x, y, z = code.workgroup_size
        if x * y * z > MAX_WORKGROUP:
            raise CannotRunError(
                f"its workgroup has {x * y * z} invocations, and at most {MAX_WORKGROUP} are simulated"
            )
        return Executable(code, MAX_STATE_BYTES)


def study(
    source: Source, entry: int, wave_size: int, fixed: dict[int, int], buffers: Buffers, budget: int, effort: int
) -> Study:
    entry_point = source.module.entry_points[entry]
    values = sensible_values(source.module, entry_point, fixed)
    search = Search(source.executable(entry, wave_size, values, Interface()), buffers, budget, effort)
    run, tries = search.first_run(), _MAX_VARIATIONS
    while True:
        search.questions_constants = tries > 0
        try:
            search.run(run)
            return _study_of(search, values)
        except ConstantsAtFaultError as error:
            run = error.run
        suspects = suspect_constants(run, search.executable) or {}
        suspects |= {spec_id: values.get(spec_id, 0) for spec_id in size_ids(source.module, entry_point)}
        free = {spec_id: bits for spec_id, bits in suspects.items() if spec_id not in fixed}
        for other in (without_placeholders(source.module, values) + variations(values, free))[:tries]:
            tries -= 1
            try:
                executable = source.executable(entry, wave_size, other, Interface())
            except CannotRunError:
                continue
            rival = Search(executable, buffers, budget, effort)
            rival.spent = search.spent + _WORK_TO_TRANSLATE * executable.code.place()
            rival_run = rival.first_run(replace(run.case, settings=search.input_settings(run.case)))
            search.spent = rival.spent
            if _is_better(rival_run, run):
                search, run, values = rival, rival_run, other
                break
        else:
            tries = 0


def _is_better(run: Run, other: Run) -> bool:
    if run.grade != other.grade:
        return run.grade > other.grade
    return not run.is_usable and run.blocks.bit_count() > other.blocks.bit_count()


def _study_of(search: Search, fixed: dict[int, int]) -> Study:
    code, endless = search.executable.code, search.endless
    trials = [trial_of(run, fixed, search.spec_values(run.case)) for run in search.kept]
    certainties = []
    for event in search.certain.values():
        inst, cause = code.origins[event.place], code.origins[max(event.poison_place, 0)]
        if event.cause in _CERTAIN_FAULTS and inst is not None:
            message = f"{'' if event.cause >= isa.REMARKS else 'there is '}{event.text}{cause_of_poison(code, event)}"
            certainties.append(
                Certainty(message=message, offset=inst.offset, cause_offset=cause.offset if cause else 0)
            )
    return Study(
        wave_size=code.wave_size if code.depends_on_waves else 0,
        regions=code.interface.regions,
        all_blocks=code.source_blocks,
        tested=sorted(code.tested),
        trials=sorted(trials, key=lambda trial: bool(trial.doubt)),
        endless=None if endless is None else trial_of(endless, fixed, search.spec_values(endless.case)),
        obstacle=next((obstacle for obstacle, _ in search.obstacles.most_common(1)), ""),
        certainties=certainties,
        work=search.spent,
    )
