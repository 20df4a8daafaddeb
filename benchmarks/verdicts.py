"""What verification says of the corpus's vertex, fragment and compute modules, and how long it takes."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import wavec
from benchmarks.report import Check, show_table
from support import corpus

_STAGES = {"vertex", "fragment", "compute"}
_WORST_FIRST = ("mismatch", "unsupported", "inconclusive", "verified")


@dataclass(frozen=True)
class _Result:
    row: corpus.Module
    verdict: str
    seconds: float


def run() -> list[Check]:
    results = [_verify(row) for row in corpus.modules("real/", valid=True) if _STAGES & set(row.stages)]
    groups: dict[str, list[_Result]] = {}
    for result in results:
        groups.setdefault(result.row.source, []).append(result)
    headings = ("source", "modules", *reversed(_WORST_FIRST), "with loops", "of those verified", "median ms")
    show_table("Verdicts", headings, [_summary(*group) for group in (groups | {"all": results}).items()])
    share, looping_share = _share(results), _share([result for result in results if result.row.loops])
    mismatches = sum(result.verdict == "mismatch" for result in results)
    median = 1000 * statistics.median(result.seconds for result in results)
    print(f"The slowest module took {max(result.seconds for result in results):.1f} s to verify.")
    return [
        Check("no real shader is a mismatch", f"{mismatches} are", not mismatches),
        Check("at least 85% of real shaders are verified", f"{share:.1%}", share >= 0.85),
        Check("at least 70% of those with loops are verified", f"{looping_share:.1%}", looping_share >= 0.7),
        Check("the median real shader is verified in under 20 ms", f"{median:.1f} ms", median < 20),
    ]


def _verify(row: corpus.Module) -> _Result:
    """A module gets the worst verdict of its entry points."""
    compilation = wavec.compile(row.spirv(), env=row.env, verify=True)
    verdicts = {entry.verdict for entry in compilation.entry_points if entry.stage in _STAGES}
    worst = next(verdict for verdict in _WORST_FIRST if verdict in verdicts)
    return _Result(row, worst, compilation.verify_seconds or 0)


def _share(results: Sequence[_Result]) -> float:
    return sum(result.verdict == "verified" for result in results) / max(len(results), 1)


def _summary(source: str, results: Sequence[_Result]) -> list[str]:
    counts = Counter(result.verdict for result in results)
    looping = [result.verdict == "verified" for result in results if result.row.loops]
    figures = [len(results), *(counts[verdict] for verdict in reversed(_WORST_FIRST)), len(looping), sum(looping)]
    return [source, *map(str, figures), f"{1000 * statistics.median(result.seconds for result in results):.1f}"]
