"""Compare the statistics of like figures: for each shader, GPU, pipeline and entry point."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from wavec.serve.interface import did_you_mean
from wavemill.gate.likeness import Basis
from wavemill.gate.tally import Place, Tally
from wavemill.model.comparisons import Evidence, Regression
from wavemill.model.figures import Figures, Reading
from wavemill.model.gpus import MODEL
from wavemill.model.memory_metrics import MEMORY
from wavemill.model.policy import REQUIREMENTS, Policy, metric_name
from wavemill.model.wording import counted

_IN_USE = {"vgprs": "presched_vgprs", "sgprs": "presched_sgprs"}
"""A threshold on registers is about those in use. RADV allocates in granules, and spends what is spare."""
_SPILL_BYTES = 4 * 128
"""One register of the widest wave."""
_SCRATCH_GRANULE = 1024

_GUESSED = "the model does not know all of their instructions"
_NO_FIGURES = "the base has a reason in place of figures"
_NO_PIPELINE = "the head does not have them in the same pipeline"
_MACHINE_FAULT = "a fault of the machine cost their figures"


class CodeQuality:
    def __init__(self, policy: Policy, basis: Basis) -> None:
        """With no GPU the model's figures serve. With one they serve only for thresholds that no driver can."""
        self._policy = policy
        self._basis = basis
        self._borrowed = policy.gated_on_the_model()
        self._tallies: dict[str | None, dict[str, Tally]] = defaultdict(dict)
        self._versions: dict[str, tuple[str, str, str]] = {}
        self._regressions: list[Regression] = []
        self._left_out: Counter[str] = Counter()
        self._first_left_out: dict[str, str] = {}
        self._unsettled: list[str] = []
        self._other_constants = 0
        self._with_figures: set[str | None] = set()
        self._first_reasons: dict[str | None, str] = {}

    def add(self, base: Figures, head: Figures) -> None:
        """Both compiled."""
        self._note_whether_measured(head)
        self._other_constants += base.pipeline_constants != head.pipeline_constants
        supplied = self._compare_on_gpus(base, head)
        if head.not_optimised and (base.not_optimised or base.input_digest != head.input_digest):
            return  # The model cannot read it, which is a regression only if it could read the same input before.
        borrowed = [name for name in self._borrowed if name not in supplied]
        for entry, before in base.entry_points.items() if borrowed or not self._basis.gpus else ():
            if after := head.entry_points.get(entry):
                names = borrowed if self._basis.gpus else before.values
                self._compare(None, Place(head.name, head.target, entry), before, after, names)

    def evidence(self) -> Evidence:
        unused = self._unused_thresholds()
        # A name such as `nvidia:register_count` can be checked only against that driver's figures.
        providers = {provider for provider, _, _ in self._versions.values()}
        misspelt = [metric for metric in unused if metric.partition(":")[0] in providers]
        others = f", and so for {len(self._unsettled) - 1:,} more" if self._unsettled[1:] else ""
        unmeasured = [
            f"no shared shader has figures for {gpu or 'the model'} in the head: {reason}"
            for gpu, reason in self._first_reasons.items()
            if gpu not in self._with_figures
        ]
        return Evidence(
            regressions=self._regressions,
            metrics=[tally.totals() for tallies in self._tallies.values() for tally in tallies.values()],
            notes=[
                *self._notes(),
                *(
                    f"No figure has {metric}, so its threshold is unused."
                    for metric in unused
                    if metric not in misspelt
                ),
            ],
            doubts=[
                *(unmeasured or (doubt + others for doubt in self._unsettled[:1])),
                *map(self._no_such_statistic, misspelt),
            ],
        )

    def _note_whether_measured(self, head: Figures) -> None:
        readings: list[tuple[str | None, Reading]] = [(key[0], reading) for key, reading in head.on_gpus.items()]
        for gpu, reading in readings if self._basis.gpus else ((None, each) for each in head.entry_points.values()):
            if reading.values:
                self._with_figures.add(gpu)
            else:
                self._first_reasons.setdefault(gpu, _first_line(reading))

    def _compare_on_gpus(self, base: Figures, head: Figures) -> set[str]:
        """Returns the names of the statistics that the GPUs gave."""
        is_same_work = (base.output_digest, base.pipeline_constants) == (head.output_digest, head.pipeline_constants)
        may_differ = not (is_same_work and self._basis.is_one_driver)
        supplied: set[str] = set()
        for key, before in base.on_gpus.items():
            gpu, pipeline, entry = key
            if (after := head.on_gpus.get(key)) is None:
                if entry in head.entry_points:
                    self._leave_out(_NO_PIPELINE, head.name)
            elif before.is_machine_fault or after.is_machine_fault:
                error = _first_line(after if after.is_machine_fault else before)
                self._leave_out(_MACHINE_FAULT, f"{head.name}: {error}")
                if may_differ:
                    self._unsettled.append(f"{head.name} has no figures for {gpu}: {error}")
            else:
                self._compare(gpu, Place(head.name, head.target, entry, pipeline), before, after, before.values)
                supplied.update(after.values)
        shares_an_entry = not base.entry_points.keys().isdisjoint(head.entry_points)
        if may_differ and shares_an_entry and base.on_gpus and base.on_gpus.keys().isdisjoint(head.on_gpus):
            self._unsettled.append(f"{head.name} is in no pipeline that both runs have")
        return supplied

    def _compare(self, gpu: str | None, place: Place, before: Reading, after: Reading, names: Iterable[str]) -> None:
        if not before.values:
            self._leave_out(_NO_FIGURES, f"{place.shader}: {_first_line(before)}")
        elif not after.values:
            maker = "the back end" if after.provider == MODEL else "the driver"
            change = f"{maker} no longer takes it: {_first_line(after)}"
            self._regressions.append(Regression(metric="failed", gpu=gpu, **place._asdict(), change=change))
        elif before.is_guess or after.is_guess:
            self._leave_out(_GUESSED, place.shader)
        else:
            if gpu and gpu not in self._versions:
                self._versions[gpu] = after.provider, before.version, after.version
            self._compare_values(gpu, place, before, after, names)

    def _compare_values(
        self, gpu: str | None, place: Place, before: Reading, after: Reading, names: Iterable[str]
    ) -> None:
        tallies, base, head = self._tallies[gpu], before.values, after.values
        for name in names:
            if name not in head:  # Two drivers need not report the same.
                continue
            if name not in tallies:
                metric = metric_name(after.provider, name)
                threshold = self._policy.threshold(metric)
                tallies[name] = Tally(metric, threshold, gpu=gpu, higher_is_better=name in after.higher_is_better)
            if base[name] or head[name]:
                tallies[name].add(place, base[name], head[name])
            judged = _IN_USE[name] if _IN_USE.get(name, "") in head and _IN_USE[name] in base else name
            old, new = base[judged], head[judged]
            if old != new and (found := tallies[name].regression(place, old, new)):
                if name != "scratch_bytes" or name in self._policy.thresholds or not _is_for_spills(base, head):
                    self._regressions.append(found)

    def _leave_out(self, cause: str, example: str) -> None:
        self._left_out[cause] += 1
        self._first_left_out.setdefault(cause, example)

    def _notes(self) -> Iterator[str]:
        for gpu, (provider, old, new) in self._versions.items():
            versions = old if old == new else f"{old} in the base, and {new} in the head"
            yield f"The figures for {gpu} are from {provider} {versions}."
        if self._other_constants:
            yield f"The runs differ in the pipeline constants of {counted(self._other_constants, 'shader')}."
        for cause, count in self._left_out.items():
            example = f"{'such as ' if count > 1 else ''}{self._first_left_out[cause]}"
            yield f"Not compared in {counted(count, 'entry point')}: {cause} ({example})."

    def _no_such_statistic(self, metric: str) -> str:
        advice = did_you_mean(metric, self._metrics()).removeprefix("; ")
        return f"the driver has no statistic {metric}, which has a threshold{advice and f' ({advice})'}"

    def _metrics(self) -> set[str]:
        return {tally.metric for tallies in self._tallies.values() for tally in tallies.values()}

    def _unused_thresholds(self) -> list[str]:
        used = {*self._metrics(), *REQUIREMENTS, *MEMORY}
        written = (metric for metric, threshold in self._policy.thresholds.items() if threshold)
        return [metric for metric in written if metric not in used] if self._tallies else []


def _is_for_spills(base: Mapping[str, float], head: Mapping[str, float]) -> bool:
    """Whether new spills, which have a threshold of their own, explain all of the new scratch memory."""
    spills = head.get("spilled_vgprs", 0) - base.get("spilled_vgprs", 0)
    return spills > 0 and head["scratch_bytes"] - base["scratch_bytes"] <= spills * _SPILL_BYTES + _SCRATCH_GRANULE


def _first_line(reading: Reading) -> str:
    return (reading.error or "no reason was given").partition("\n")[0].rstrip(".")
