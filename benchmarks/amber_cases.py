"""Whether the simulator's reference gives what a folder of Amber's scripts expects."""

from collections import Counter
from pathlib import Path

from benchmarks.report import Check, show_table
from support.amber.scripts import SUFFIXES, outcome_of


def run(folder: Path) -> list[Check]:
    counts: Counter[tuple[str, str]] = Counter()
    for path in sorted(path for path in folder.rglob("*") if path.suffix in SUFFIXES):
        try:
            outcome, reason = outcome_of(path)
        except Exception as error:  # One script that the runner cannot read must not hide the rest.
            outcome, reason = "failed", f"the runner raised {error!r}"
        if outcome == "failed":
            print(f"{path.name} failed: {reason}", flush=True)
        counts[outcome, reason if outcome == "not applicable" else ""] += 1
    rows = [(": ".join(filter(None, key)), str(count)) for key, count in sorted(counts.items(), reverse=True)]
    show_table("Amber's scripts on the reference", ("outcome", "scripts"), rows)
    passed, failed = counts["passed", ""], counts["failed", ""]
    return [Check("every script that applies passes", f"{passed} of {passed + failed}", passed > 0 and not failed)]
