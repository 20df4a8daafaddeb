"""Compare the statistics of like figures: for each shader, GPU, pipeline and entry point."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from wavec.serve.interface import did_you_mean
from wavemill.gate.tally import Place, Tally
from wavemill.model.comparisons import Evidence, Regression
from wavemill.model.figures import Figures, Reading
from wavemill.model.gpus import MODEL
from wavemill.model.policy import Policy, metric_name
from wavemill.model.wording import counted

_IN_USE = {"vgprs": "presched_vgprs", "sgprs": "presched_sgprs"}
"""A threshold on registers is about those in use. RADV allocates in granules, and spends what is spare."""
_GUESSED = "the model does not know all of their instructions"
_NO_FIGURES = "the base has a reason in place of figures"
_NO_PIPELINE = "the head does not have them in the same pipeline"


class CodeQuality:
    def __init__(self, policy: Policy, *, on_gpus: bool, is_one_driver: bool) -> None:
        """Without `on_gpus` the model's figures serve. With it they serve only for thresholds that no driver can."""
        self._policy = policy
        self._on_gpus = on_gpus
        self._is_one_driver = is_one_driver
        self._borrowed = policy.gated_on_the_model()
        self._tallies: dict[str | None, dict[str, Tally]] = defaultdict(dict)
        self._versions: dict[str, tuple[str, str, str]] = {}
        self._regressions: list[Regression] = []
        self._left_out: Counter[str] = Counter()
        self._unsettled: list[str] = []

    def add(self, base: Figures, head: Figures) -> None:
        """Both compiled."""
        may_differ = base.output_digest != head.output_digest or not self._is_one_driver
        supplied: set[str] = set()
        for key, before in base.on_gpus.items():
            gpu, pipeline, entry = key
            if (after := head.on_gpus.get(key)) is None:
                self._left_out[_NO_PIPELINE] += entry in head.entry_points
            elif not (before.is_machine_fault or after.is_machine_fault):
                self._compare(gpu, Place(head.name, head.target, entry, pipeline), before, after, before.values)
                supplied.update(after.values)
            else:
                error = (after if after.is_machine_fault else before).error
                self._left_out["a fault of the machine cost their figures"] += 1
                if may_differ:
                    self._unsettled.append(f"{head.name} has no figures for {gpu}: {error}")
        if may_differ and base.on_gpus and base.on_gpus.keys().isdisjoint(head.on_gpus):
            if not base.entry_points.keys().isdisjoint(head.entry_points):
                self._unsettled.append(f"{head.name} is in no pipeline that both runs have")
        borrowed = [name for name in self._borrowed if name not in supplied]
        for entry, before in base.entry_points.items() if borrowed or not self._on_gpus else ():
            if after := head.entry_points.get(entry):
                names = borrowed if self._on_gpus else before.values
                self._compare(None, Place(head.name, head.target, entry), before, after, names)

    def evidence(self) -> Evidence:
        notes = []
        for gpu, (provider, old, new) in self._versions.items():
            versions = old if old == new else f"{old} in the base, and {new} in the head"
            notes.append(f"The figures for {gpu} are from {provider} {versions}.")
        for reason, count in (+self._left_out).items():
            notes.append(f"Not compared in {counted(count, 'entry point')}: {reason}.")
        others = f", and so for {len(self._unsettled) - 1:,} more" if self._unsettled[1:] else ""
        return Evidence(
            regressions=self._regressions,
            metrics=[tally.totals() for tallies in self._tallies.values() for tally in tallies.values()],
            notes=notes,
            doubts=[*(doubt + others for doubt in self._unsettled[:1]), *self._unknown_statistics()],
        )

    def _compare(self, gpu: str | None, place: Place, before: Reading, after: Reading, names: Iterable[str]) -> None:
        if not before.values:
            self._left_out[_NO_FIGURES] += 1
        elif not after.values:
            change = f"{'the back end' if after.provider == MODEL else 'the driver'} no longer takes it: {after.error}"
            self._regressions.append(Regression(metric="failed", gpu=gpu, **place._asdict(), change=change))
        elif before.is_guess or after.is_guess:
            self._left_out[_GUESSED] += 1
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
                threshold = self._policy.threshold(metric, of_model=after.provider == MODEL)
                tallies[name] = Tally(metric, threshold, gpu=gpu, higher_is_better=name in after.higher_is_better)
            if base[name] or head[name]:
                tallies[name].add(place, base[name], head[name])
            judged = _IN_USE[name] if _IN_USE.get(name, "") in head and _IN_USE[name] in base else name
            old, new = base[judged], head[judged]
            if old != new and (found := tallies[name].regression(place, old, new)):
                # Spills lie in scratch memory, and have a threshold of their own.
                is_spilt = name == "scratch_bytes" and head.get("spilled_vgprs", 0) > base.get("spilled_vgprs", 0)
                if not is_spilt or name in self._policy.thresholds:
                    self._regressions.append(found)

    def _unknown_statistics(self) -> Iterable[str]:
        """A name such as `nvidia:register_count` can be checked only against that driver's figures."""
        known = {tally.metric for tallies in self._tallies.values() for tally in tallies.values()}
        providers = {provider for provider, _, _ in self._versions.values()}
        for metric in self._policy.thresholds:
            if metric not in known and metric.partition(":")[0] in providers:
                yield f"the driver has no statistic {metric}, which has a threshold{did_you_mean(metric, known)}"
