"""A run's summary as lines of text."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice

from wavemill.inputs.sources.permutations import spelling_of
from wavemill.model.gpus import MODEL, RADV, missing_driver
from wavemill.model.limits import MIB
from wavemill.model.requests import SkippedFiles
from wavemill.model.summaries import (
    CostlyEntryPoint,
    CostlyOnGpu,
    GpuTotals,
    LintTotals,
    PermutationReport,
    Summary,
    TargetTotals,
    ValueCost,
)
from wavemill.model.wording import counted

_PHASES_SHOWN = 8
_ROWS_SHOWN = 5
_ROWS_FOR_EACH_TARGET = 3
_SOURCES_SHOWN = 10
_VALUES_SHOWN = 8
_IDLE_AXES_SHOWN = 50


def summary_lines(summary: Summary) -> Iterator[str]:
    has_several = len(summary.targets) > 1

    def on(target: str | None) -> str:
        return f" [{target}]" if has_several else ""

    yield from _table(
        "Slowest passes (CPU time)",
        [
            (
                _duration(phase.seconds),
                f"{phase.seconds / (summary.seconds or 1):.0%}",
                "" if phase.peak_bytes is None else f"{_size(phase.peak_bytes)} peak",
                phase.name,
            )
            for phase in summary.phases[:_PHASES_SHOWN]
        ],
    )
    yield from _table(
        "Slowest shaders (CPU time, peak resident size of the compiler)",
        [
            (_duration(shader.seconds), _size(shader.peak_resident_bytes), shader.name + on(shader.target))
            for shader in summary.slowest_shaders[:_ROWS_SHOWN]
        ],
    )
    for totals in summary.gpus:
        yield from _gpu_tables(totals, on)
    if not any(totals.measured for totals in summary.gpus):
        yield from _model_tables(summary, on)
    yield from _table(
        "Not verified (entry points, commonest reasons)",
        [
            (f"{reason.count:,}", f"{reason.verdict}: {reason.reason} {_one_of(reason.example, reason.count)}")
            for reason in summary.reasons
        ],
    )
    yield from _table(
        "Lint findings (`wavec lint FILE` or --json shows each with its causes)",
        [
            (f"{rule.count:,}", f"{rule.level}: {rule.code} {_one_of(rule.example, rule.modules)}")
            for rule in summary.lint.rules
        ],
    )
    if has_several:
        yield from _table("Targets (means over entry points)", [_target(totals) for totals in summary.targets])


def _gpu_tables(totals: GpuTotals, on: Callable[[str | None], str]) -> Iterator[str]:
    for title, entries, cells in (
        ("Lowest occupancy", totals.lowest_occupancy, _occupancy),
        ("Most spills and scratch memory", totals.most_spills, _spills),
    ):
        rows = [(*cells(entry.values), _name(entry) + on(entry.target)) for entry in entries[:_ROWS_SHOWN]]
        yield from _table(f"{title} on {totals.gpu}", rows)
    yield from _table(
        f"No figures on {totals.gpu} (commonest reasons)",
        [(f"{each.count:,}", f"{each.reason} {_one_of(each.example, each.count)}") for each in totals.reasons],
    )


def _model_tables(summary: Summary, on: Callable[[str | None], str]) -> Iterator[str]:
    for target, entries in groupby(summary.lowest_occupancy, lambda entry: entry.stats_target):
        lowest = islice(entries, _ROWS_FOR_EACH_TARGET if len(summary.targets) > 1 else _ROWS_SHOWN)
        rows = [(*_occupancy(vars(entry.stats)), _name(entry)) for entry in lowest]
        yield from _table(f"Lowest occupancy on {target}", rows)
    spilling = summary.most_spills[:_ROWS_SHOWN]
    yield from _table(
        "Most spills", [(*_spills(vars(entry.stats))[:2], _name(entry) + on(entry.stats_target)) for entry in spilling]
    )


def permutation_lines(reports: Iterable[PermutationReport], *, has_several: bool) -> Iterator[str]:
    idle = []
    count = 0
    for count, report in enumerate(reports, 1):
        name = f"{report.name} [{report.target}]" if has_several else report.name
        idle += [(f"{axis.name} in {name}",) for axis in report.axes if axis.changes_nothing]
        rows = [
            (*_cost(cost), f"{axis.name}={spelling_of(cost.value)} against {spelling_of(axis.first_value)}")
            for axis in report.axes
            for cost in axis.values[:_VALUES_SHOWN]
            if cost.pairs and not axis.changes_nothing
        ]
        if count <= _SOURCES_SHOWN:
            outputs = counted(report.outputs, "different output")
            sizes = f"{counted(report.permutations, 'permutation')} of {name}, {outputs}"
            yield from _table(f"{sizes} (mean change in time to optimise, and in the code)", rows)
    if count > _SOURCES_SHOWN:
        yield from (f"(--json has the costs of {count - _SOURCES_SHOWN:,} more sources)", "")
    more = [("(--json shows more)",)] if len(idle) > _IDLE_AXES_SHOWN else []
    yield from _table("Defines and constants that change nothing", idle[:_IDLE_AXES_SHOWN] + more)


def _cost(cost: ValueCost) -> Iterator[str]:
    yield f"{(cost.seconds or 0) * 1000:+,.1f} ms"
    for mean, unit in (
        (cost.vgprs, "VGPRs"),
        (cost.sgprs, "SGPRs"),
        (cost.occupancy, "waves"),
        (cost.cycles, "cycles"),
    ):
        yield "" if mean is None else f"{mean:+,.1f} {unit}"


def skipped_lines(skipped: Sequence[SkippedFiles]) -> Iterator[str]:
    yield from _table(
        "Skipped files",
        [
            (
                f"{files.count:,}",
                f"{'failed: ' if files.failed else ''}{files.reason} {_one_of(files.example, files.count)}",
            )
            for files in skipped
        ],
    )


def total_lines(summary: Summary, *, some_cached: bool) -> Iterator[str]:
    if summary.skipped:
        failed = sum(files.count for files in summary.skipped if files.failed)
        as_failures = f", {failed:,} of them as failures" if failed else ""
        yield f"Skipped {counted(sum(files.count for files in summary.skipped), 'file')}{as_failures}"
    if sources := summary.sources:
        front_ends = " and ".join(sources.front_ends)
        ran = f"; {front_ends} ran {counted(sources.compiled, 'time')}" if front_ends else ""
        modules = counted(sources.modules, "different module")
        yield f"Sources: {sources.files:,}, as {counted(sources.jobs, 'job')} with {modules}{ran}"
        if sources.environments:
            yield f"Compiled for: {', '.join(f'{env} ({count:,})' for env, count in sources.environments.items())}"
    if verdicts := [f"{count:,} {verdict}" for verdict, count in vars(summary.verdicts).items() if count]:
        yield f"Entry points: {', '.join(verdicts)}"
    yield from map(_gpu, summary.gpus)
    if summary.lacks_driver and summary.phases:
        yield f"Figures are the model's estimates, since {missing_driver(RADV)}"
    yield from not_optimised_lines(summary)
    yield from subgroup_size_lines(summary)
    if summary.phases or summary.lint.rules or summary.lint.errors:
        yield _lint(summary.lint)
    if summary.phases:
        verifying = f", {_duration(summary.verify_seconds)} to verify" if summary.verify_seconds else ""
        yield (
            f"{_size(summary.input_bytes)} in, {_size(summary.output_bytes)} out; "
            f"CPU time {_duration(summary.seconds)} to compile{verifying}, {_duration(summary.lint.seconds)} to lint"
            f"{' (cached jobs included)' if some_cached else ''}"
        )


def not_optimised_lines(summary: Summary) -> Iterator[str]:
    for each in summary.not_optimised:
        jobs = counted(each.count, "job")
        yield f"{jobs} not optimised, and passed on unchecked: {each.reason} {_one_of(each.example, each.count)}"


def subgroup_size_lines(summary: Summary, only_targets: Sequence[str] = ()) -> Iterator[str]:
    for needed in summary.required_subgroup_sizes:
        if only_targets and needed.target not in only_targets:
            continue
        on_target = f" for {needed.target}" if needed.target else ""
        examples = needed.example if needed.count == 1 else f"{needed.example}, ...; --json marks each"
        yield (
            f"Set requiredSubgroupSize to {needed.size} in the pipelines of {counted(needed.count, 'entry point')}"
            f"{on_target}: the output is right only at that subgroup size ({examples})"
        )


def _table(title: str, rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Figures to the right, then a name, which is never cut or wrapped so that it can be copied."""
    if not rows:
        return
    yield title
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *figures, name in rows:
        cells = (figure.rjust(width) for figure, width in zip(figures, widths, strict=False) if width)
        yield "  ".join(["", *cells, name])
    yield ""


def _gpu(totals: GpuTotals) -> str:
    maker = "the model" if totals.provider == MODEL else f"{totals.provider}, {totals.version or 'which did not start'}"
    missing = f", {totals.missing:,} without" if totals.missing else ""
    return (
        f"Figures for {totals.gpu} ({maker}): {counted(totals.measured, 'shader')}{missing}; "
        f"CPU time {_duration(totals.seconds)} ({totals.compiled:,} compiled, {totals.cached:,} cached)"
    )


def _lint(lint: LintTotals) -> str:
    text = f"Lint: {counted(lint.warnings, 'warning')}, {counted(lint.notes, 'note')}"
    if lint.errors:
        text += f"; it broke off in {counted(lint.errors, 'job')}"
    if lint.incomplete:
        text += f"; a rule was not checked in {counted(lint.incomplete, 'job')}"
    return f"{text} (--json says why)" if lint.errors or lint.incomplete else text


def _one_of(example: str, count: int) -> str:
    return f"({example}, ...)" if count > 1 else f"({example})"


def _target(totals: TargetTotals) -> tuple[str, ...]:
    means = (totals.mean_vgprs, "VGPRs"), (totals.mean_occupancy, "waves"), (totals.mean_cycles, "cycles")
    return (
        f"{totals.ok:,} ok",
        f"{totals.failed:,} failed",
        *("" if mean is None else f"{mean:,.1f} {unit}" for mean, unit in means),
        f"{totals.spilling:,} with spills" if totals.spilling else "",
        str(totals.target),
    )


def _occupancy(values: Mapping[str, float]) -> tuple[str, ...]:
    lds = f"{_size(values['lds_bytes'])} LDS" if values.get("lds_bytes") else ""
    counts = (("occupancy", "waves"), ("vgprs", "VGPRs"), ("sgprs", "SGPRs"))
    return *(f"{values[name]} {unit}" if name in values else "" for name, unit in counts), lds


def _spills(values: Mapping[str, float]) -> tuple[str, ...]:
    vector, scalar, scratch = (values.get(name, 0) for name in ("spilled_vgprs", "spilled_sgprs", "scratch_bytes"))
    return f"{vector:,} VGPRs", f"{scalar:,} SGPRs", f"{_size(scratch)} scratch"


def _name(entry: CostlyEntryPoint | CostlyOnGpu) -> str:
    return entry.name if entry.entry_point == "main" else f"{entry.name} ({entry.entry_point})"


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def _size(size: float | None) -> str:
    if size is None:
        return ""
    return f"{size / MIB:.1f} MiB" if size >= MIB else f"{size / 1024:.1f} KiB"
