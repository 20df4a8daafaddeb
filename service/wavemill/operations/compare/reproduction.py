"""Give a failed gate its command, from what the head run stored of the worst shader."""

from collections.abc import Sequence
from dataclasses import replace

from wavemill.gate.reproducing import both_runs, reproduce
from wavemill.gate.verdict import shaders_to_reproduce
from wavemill.model.comparisons import Gate, Regression
from wavemill.model.runs import RegisteredToolchain, Run
from wavemill.store.database import Database
from wavemill.store.gating.subjects import read_subject


def with_command(
    database: Database,
    gate: Gate,
    base: Run,
    head: Run,
    regressions: Sequence[Regression],
    toolchain: RegisteredToolchain | None,
) -> Gate:
    """`regressions` are in order, and `toolchain` is the head's."""
    lead = next(found for found in regressions if found.accepted is None)
    for name in shaders_to_reproduce(regressions)[:1]:
        if subject := read_subject(database, head, name, with_source=bool(toolchain and toolchain.takes_source)):
            command, needed = reproduce(base, head, lead, subject, toolchain)
            return replace(gate, reproduce=command, reproduce_input=needed)
    return replace(gate, reproduce=both_runs(base, head))
