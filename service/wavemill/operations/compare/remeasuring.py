"""Like with like: where two runs' figures have different makers, hidden runs give both those of today's workers."""

from typing import NamedTuple

from wavemill.dispatch.assignment import assign, assign_here
from wavemill.gate.likeness import Basis, unlike_front_ends
from wavemill.inputs.sources.front_end import MISSING
from wavemill.model.comparisons import Comparison, Evidence
from wavemill.model.figures import Makers
from wavemill.model.gpus import MODEL, missing_driver, parse_gpu
from wavemill.model.limits import usable_cores
from wavemill.model.runs import Run
from wavemill.operations.compare.exactly import compare_figures
from wavemill.store.database import Database
from wavemill.store.gating.remeasuring import Start, finished_remeasurements, read_makers, remeasure
from wavemill.store.queue.abilities import Assignment, Wishes
from wavemill.store.queue.workers import live_workers
from wavemill.store.reads.queries import get_run

_CANNOT = "the figures cannot be compared"


class StandIns(NamedTuple):
    """The hidden runs of the base and the head. A side with none keeps its own figures, unless there is a doubt."""

    base_id: int | None
    head_id: int | None
    evidence: Evidence


class _Side(NamedTuple):
    name: str
    run: Run
    makers: Makers


def why_remeasure(database: Database, base: Run, head: Run, basis: Basis) -> str | None:
    if base.id == head.id or not (base.counts.ok and head.counts.ok):
        return None
    return _why_unfit(basis, read_makers(database, base), read_makers(database, head))


def start_stand_ins(
    database: Database, base: Run, head: Run, basis: Basis, cause: str, *, allow_toolchains: bool, owner: str | None
) -> StandIns:
    sides = [_Side(name, run, read_makers(database, run)) for name, run in (("base", base), ("head", head))]
    translates = bool(unlike_front_ends(sides[0].makers, sides[1].makers))
    choices = frozenset(choice for side in sides for choice in side.makers.front_ends if translates)
    wanted = Wishes(choices, base.toolchain if translates else None, base.driver_toolchain, head.gpus).kinds()
    assignment = assign_here(wanted, usable_cores()) if owner else assign(live_workers(database), wanted)
    starts = [_start(side, head, basis, assignment, translates=translates) for side in sides]
    for side, start in zip(sides, starts, strict=True):
        if start and (obstacle := _obstacle(side, head, start, assignment, allow_toolchains=allow_toolchains)):
            return StandIns(None, None, Evidence(doubts=[f"{_CANNOT}, since the base {cause}, and {obstacle}"]))
    ids: list[int | None] = [None, None]
    notes = [f"The base {cause}."]
    for place, (side, start) in enumerate(zip(sides, starts, strict=True)):
        if start:
            offered = _offered(side, head, assignment, from_sources=start == "sources")
            ids[place] = _earlier(database, side.run, basis, offered) or remeasure(
                database, side.run, head, start, assignment, owner
            )
            deed = "sources were compiled" if start == "sources" else "outputs were measured"
            notes.append(f"The {side.name}'s stored {deed} again by today's workers, as run {ids[place]}.")
    return StandIns(ids[0], ids[1], Evidence(notes=[" ".join(notes)]))


def compare_stand_ins(database: Database, comparison: Comparison) -> Evidence:
    """Once the hidden runs have ended. They may have been given to other workers meanwhile."""
    if not comparison.is_remeasured:
        return Evidence()
    base, head = (get_run(database, run_id) for run_id in comparison.figures_run_ids)
    for run in (base, head):
        if run.state != "finished":
            return Evidence(doubts=[f"{_CANNOT}, since run {run.id} was cancelled: {run.error or 'by request'}"])
    basis = Basis.of(comparison.base, comparison.head, comparison.policy)
    if cause := basis.why_unlike(read_makers(database, base), read_makers(database, head)):
        return Evidence(doubts=[f"{_CANNOT}, since even when measured again the base {cause}"])
    return compare_figures(database, comparison, base, head, basis)


def _why_unfit(basis: Basis, makers: Makers, wanted: Makers) -> str | None:
    lost = "lost figures to a fault of the machine" if basis.gpus and makers.had_machine_faults else None
    return basis.why_unlike(makers, wanted) or lost


def _offered(side: _Side, head: Run, assignment: Assignment, *, from_sources: bool) -> Makers:
    """With no live worker nothing is known, and so nothing is like it."""
    drivers = assignment.drivers_for(head.gpus or [MODEL], side.run.driver_toolchain)
    front_ends = {choice: assignment.front_ends.get(choice, "") for choice in side.makers.front_ends if from_sources}
    return Makers(drivers, assignment.build, front_ends, False)


def _start(side: _Side, head: Run, basis: Basis, assignment: Assignment, *, translates: bool) -> Start | None:
    """None if its own figures are those that the workers would give."""
    offered = _offered(side, head, assignment, from_sources=translates)
    if unlike_front_ends(side.makers, offered):
        return "sources"
    if basis.models_differ(side.makers, offered):
        return "model"
    return "drivers" if _why_unfit(basis, side.makers, offered) else None


def _obstacle(side: _Side, head: Run, start: Start, assignment: Assignment, *, allow_toolchains: bool) -> str | None:
    run = side.run
    if not allow_toolchains and (run.driver_toolchain or (run.toolchain and start == "sources")):
        return "measuring again would run an uploaded toolchain, for which WAVEMILL_ALLOW_TOOLCHAINS is not set"
    if assignment.build is None:  # Workers may yet come.
        return None
    if start == "sources" and (lacking := side.makers.front_ends.keys() - assignment.front_ends.keys()):
        return MISSING[min(lacking)]
    drivers = _offered(side, head, assignment, from_sources=False).drivers
    return next((missing_driver(parse_gpu(gpu).provider) for gpu in drivers if not drivers[gpu]), None)


def _earlier(database: Database, run: Run, basis: Basis, offered: Makers) -> int | None:
    """Many gates share one baseline."""
    for run_id in finished_remeasurements(database, run):
        makers = read_makers(database, get_run(database, run_id))
        if makers.front_ends == offered.front_ends and not _why_unfit(basis, makers, offered):
            return run_id
    return None
