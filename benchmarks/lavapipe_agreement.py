"""Whether the simulator's reference computes what lavapipe does, on real shaders."""

from collections import Counter
from pathlib import Path
from random import Random

from benchmarks.report import Check, show_table
from benchmarks.shader_sets import Shader, shaders_of, stratified
from support import lavapipe
from support.beside_lavapipe.judge import experiments
from support.beside_lavapipe.reflection import NotApplicableError

_RUNS = 4
_OUTCOMES = ("agrees", "differs", "driver fails", "not applicable")


def run(folder: Path | None, sample: int, seed: int) -> list[Check]:
    counts: dict[str, Counter[str]] = {}
    reasons: Counter[str] = Counter()
    for stage, shader in stratified(shaders_of(folder), sample, Random(seed)):
        outcome, detail = _judged(shader)
        counts.setdefault(stage, Counter())[outcome] += 1
        if outcome == "not applicable":
            reasons[detail] += 1
        elif detail:
            print(f"{shader.name}: {outcome}: {detail}", flush=True)
    lavapipe.stop()
    total = sum(counts.values(), Counter[str]())
    rows = [(stage, *(str(each[name]) for name in _OUTCOMES)) for stage, each in (counts | {"all": total}).items()]
    show_table("The reference beside lavapipe", ("stage", *_OUTCOMES), rows)
    show_table("Not applicable", ("reason", "shaders"), [(text, str(count)) for text, count in reasons.most_common()])
    measured = f"{total['agrees']} of {total['agrees'] + total['differs']}"
    return [Check("lavapipe agrees with the reference", measured, total["agrees"] > 0 and not total["differs"])]


def _judged(shader: Shader) -> tuple[str, str]:
    try:
        difference = next(filter(None, (each.disagreement() for each in experiments(shader.spirv, _RUNS))), "")
    except NotApplicableError as reason:
        return "not applicable", str(reason)
    except lavapipe.DriverError as error:
        return "driver fails", " ".join(str(error).split())[:200]
    return "differs" if difference else "agrees", difference
