"""What a report for people holds, apart from how it is marked up."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from wavemill.model.commits import why_apart
from wavemill.model.comparisons import Comparison, MetricTotals, Mover, Regression
from wavemill.model.counts import CountChange, FunctionChange, InstructionCounts
from wavemill.model.policy import EXECUTED, PEAK_BYTES, TIME
from wavemill.model.reproduce import fetch_command, is_fetched
from wavemill.model.runs import BUILT_IN_TOOLCHAIN
from wavemill.model.wording import amount, counted, movement, percent, short_commit

_ROWS_SHOWN = 25
_MOVERS_SHOWN = 3
_PEAKS_SHOWN = 3
_PASSES_SHOWN = 8
_FUNCTIONS_SHOWN = 12
_NOTICEABLE = 0.0002
"""Of all that the base executed."""
_CELL_LENGTH = 200


class Section(NamedTuple):
    title: str
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]
    starts_with_code: bool = False
    """Whether the first column has names from a program."""


def sections(comparison: Comparison) -> list[Section]:
    """Those that have rows. Each is short enough for a comment on a pull request."""
    standing = [_regression(comparison, found) for found in comparison.regressions if found.accepted is None]
    accepted = [(*_regression(comparison, found), found.accepted) for found in comparison.regressions if found.accepted]
    metrics = moved_metrics(comparison)
    totals: list[tuple[str, ...]] = [
        (
            metric_label(item),
            movement(item.metric, item.shared_base, item.shared_head),
            movement(item.metric, item.affected_base, item.affected_head),
            f"{item.helped:,}",
            f"{item.hurt:,}",
        )
        for item in metrics
    ]
    gating = [item for item in metrics if comparison.policy.threshold(item.metric) or item.metric == "vgprs"]
    hurt = [_mover(comparison, item, mover) for item in gating for mover in item.most_hurt[:_MOVERS_SHOWN]]
    helped = [_mover(comparison, item, mover) for item in gating for mover in item.most_helped[:_MOVERS_SHOWN]]
    about = ("metric", "shader", "change")
    found = [
        Section("Regressions", about, standing),
        Section("Accepted", (*about, "reason"), accepted),
        *_counts(comparison.counts),
        Section(
            "Time, measured in pairs", ("phase", "scope", "base", "change", "interval", "status"), _times(comparison)
        ),
        Section("Figures that changed", ("metric", "total in shared", "in affected", "helped", "hurt"), totals),
        Section("Most hurt", about, hurt),
        Section("Most helped", about, helped),
    ]
    return [_shortened(section) for section in found if section.rows]


def facts(comparison: Comparison, *, store_is_kept: bool = True) -> Iterator[str]:
    for side, run in (("Base", comparison.base), ("Head", comparison.head)):
        branch = f" on {run.branch}" if run.branch else ""
        toolchain = run.toolchain or run.driver_toolchain or run.front_end_toolchain or BUILT_IN_TOOLCHAIN
        known = next((f": {each.title}" for each in comparison.toolchains if each.id == toolchain), "")
        yield (
            f"{side}: run {run.id} of {short_commit(run.commit)}{why_apart(run)}{branch}, toolchain "
            f"{toolchain} ({run.counts.compiled:,} compiled, {run.counts.cached:,} cached){known}."
        )
    kinds = [f"{count:,} {name.replace('_', ' ')}" for name, count in vars(comparison.shaders).items() if count]
    yield f"Shaders: {', '.join(kinds)}."
    if not comparison.head.gpus:
        yield "The figures are the model's, and not a driver's."
    if counts := comparison.counts:
        yield (
            f"Instructions were counted by {' and '.join(counts.counters)} on {counted(counts.shaders, 'shader')}: "
            f"{counted(counts.made, 'new count')}, {counts.seconds:.0f} s over all workers."
        )
    if taken := comparison.measurement:
        rounds = counted(taken.rounds, "round")
        shaders = counted(taken.timed or taken.shaders, "shader")
        yield f"Measured afresh by {taken.worker}: {shaders}, {rounds}, {taken.seconds:.0f} s."
    yield from comparison.notes
    if (needed := comparison.gate.reproduce_input) and is_fetched(needed.path):
        fetch = fetch_command(comparison.head.id, [needed.name])
        elsewhere = f" To get it elsewhere: {fetch}" if store_is_kept else ""
        yield f"The gate leaves {needed.path} beside its reports.{elsewhere}"
    if comparison.gate.outcome == "fail":
        way = (
            f"wavemill accept {comparison.id} --reason TEXT" if store_is_kept else "add an accept rule to wavemill.toml"
        )
        yield f"If this is intended: {way}"


def place(comparison: Comparison, item: Regression | Mover) -> str:
    target = f" [{item.target}]" if len(comparison.head.targets) > 1 and item.target is not None else ""
    entry_point = f" ({item.entry_point})" if item.entry_point else ""
    archive = f"{posixpath.dirname(item.shader or '')}/"
    pipeline = f" in pipeline {item.pipeline.removeprefix(archive)}" if item.pipeline else ""
    return f"{item.shader}{target}{entry_point}{pipeline}"


def metric_label(item: Regression | MetricTotals) -> str:
    what = f"{item.metric} in {item.phase}" if item.phase else item.metric
    return f"{what} for {item.gpu}" if item.gpu else what


def _regression(comparison: Comparison, found: Regression) -> tuple[str, ...]:
    return metric_label(found), place(comparison, found) if found.shader else f"({found.scope})", found.change


def _mover(comparison: Comparison, item: MetricTotals, mover: Mover) -> tuple[str, ...]:
    return metric_label(item), place(comparison, mover), movement(item.metric, mover.base, mover.head)


def moved_metrics(comparison: Comparison) -> list[MetricTotals]:
    """A change in one phase's peak shows in all later ones, so only the largest are listed."""
    moved = [item for item in comparison.metrics if item.helped or item.hurt]
    peaks = [item for item in moved if item.metric == PEAK_BYTES and item.phase]
    peaks.sort(key=lambda item: -abs(item.shared_head - item.shared_base))
    return [item for item in moved if not item.phase] + peaks[:_PEAKS_SHOWN]


def moved_passes(counts: InstructionCounts) -> list[CountChange]:
    """The total, and then the passes that moved."""
    total, *passes = counts.changes
    least = total.base * _NOTICEABLE
    return [total, *(each for each in passes if each.status != "ok" or abs(each.head - each.base) > least)]


def _counts(counts: InstructionCounts | None) -> Iterator[Section]:
    if counts is None:
        return
    rows: list[tuple[str, ...]] = [
        (
            each.phase or "total",
            movement(EXECUTED, each.base, each.head),
            f"{each.worse:,}",
            f"{each.better:,}",
            each.status,
        )
        for each in moved_passes(counts)
    ]
    yield Section("Executed instructions", ("pass", "change", "worse", "better", "status"), rows)
    rows = [
        (each.name, movement(EXECUTED, each.base, each.head), f"{(each.own_head - each.own_base) / 1e6:+,.2f} M")
        for each in _main_functions(counts)
    ]
    yield Section("Functions that moved", ("function", "with what it calls", "in itself"), rows, starts_with_code=True)


def _main_functions(counts: InstructionCounts) -> list[FunctionChange]:
    """Those that added most, those of a slower pass, and the few that saved most."""
    slower = {each.phase for each in counts.changes if each.phase and each.status == "slower"}
    grew = [each for each in counts.functions if each.head > each.base]
    of_slower = [each for each in grew if each.phase in slower]
    shrank = [each for each in counts.functions if each.head < each.base]
    shown = {*grew[:_FUNCTIONS_SHOWN], *of_slower[:_PASSES_SHOWN], *shrank[-_MOVERS_SHOWN:]}
    return [each for each in counts.functions if each in shown]


def _times(comparison: Comparison) -> list[tuple[str, ...]]:
    """The totals, the costliest passes that are ok, and whatever is slower or unclear."""
    passes = [each for each in comparison.times if each.phase and each.scope == "corpus" and each.status == "ok"]
    costliest = sorted(passes, key=lambda change: -change.base_seconds)[:_PASSES_SHOWN]
    shown = [
        change
        for change in comparison.times
        if change.phase is None or change.status in ("slower", "unclear") or change in costliest
    ]
    return [
        (
            change.phase or "total",
            change.scope,
            amount(TIME, change.base_seconds),
            percent(1, change.ratio),
            f"{percent(1, change.low)} to {percent(1, change.high)}" if change.high < 10 * change.low else "wide",
            change.status,
        )
        for change in sorted(shown, key=lambda change: (change.phase is not None, change.status == "ok"))
    ]


def _shortened(section: Section) -> Section:
    rows = [
        tuple(cell if len(cell) <= _CELL_LENGTH else f"{cell[:_CELL_LENGTH]}..." for cell in row)
        for row in section.rows[:_ROWS_SHOWN]
    ]
    if (rest := len(section.rows) - len(rows)) > 0:
        rows.append((f"and {rest:,} more", *[""] * (len(section.headings) - 1)))
    return section._replace(rows=rows)
