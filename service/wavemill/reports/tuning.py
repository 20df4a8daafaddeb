"""What each shader gained by tuning."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wavemill.model.tuning import Gain, TunedShader
from wavemill.model.wording import counted, listed, percent


@dataclass(frozen=True, kw_only=True)
class Total:
    """Geometric means of the driver's cycles over the input's, for the shaders that it judged."""

    gpu: str
    version: str
    shaders: int
    ratio: float
    loops_changed: int
    ratio_with_the_same_loops: float
    """Those whose loops changed count as no gain."""


def totals(shaders: Sequence[TunedShader]) -> list[Total]:
    ratios = defaultdict(list)
    for shader in shaders:
        for gain in shader.gains if shader.simulated_cycles is None else ():
            ratios[gain.gpu, gain.version].append((_ratio(gain), shader.loops_changed))
    return [
        Total(
            gpu=gpu,
            version=version,
            shaders=len(found),
            ratio=statistics.geometric_mean(ratio for ratio, _ in found),
            loops_changed=sum(changed for _, changed in found),
            ratio_with_the_same_loops=statistics.geometric_mean(1 if changed else ratio for ratio, changed in found),
        )
        for (gpu, version), found in ratios.items()
    ]


def tuning_lines(shaders: Sequence[TunedShader]) -> Iterator[str]:
    has_targets = len({shader.target for shader in shaders}) > 1
    names = {id(each): f"{each.name} [{each.target}]" if has_targets else each.name for each in shaders}
    tuned = [shader for shader in shaders if shader.simulated_cycles or _has_gain(shader)]
    rows = [row for shader in sorted(tuned, key=_best_first) for row in _rows(shader, names[id(shader)])]
    if rows:
        yield "Change from the input"
        rows.insert(0, ("", "Cycles", "", "Waves", "Shader and passes"))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield from ("  ".join(["", *map(str.rjust, cells, widths), name]) for *cells, name in rows)
        yield ""
    reasons = defaultdict(list)
    for shader in shaders:
        if shader.reason:
            reasons[f"{'Not tuned' if shader.passes is None else 'Refused'}: {shader.reason}"].append(names[id(shader)])
    for reason, affected in reasons.items():
        yield from (reason, f"  {listed(affected)}")
    left_out, alone = sum(each.passes is None for each in shaders), sum(each.passes == [] for each in shaders)
    yield from [""] * bool(reasons)
    yield (
        f"{counted(len(shaders), 'shader')}: {len(tuned):,} improved, {len(shaders) - len(tuned) - alone - left_out:,} "
        f"optimised with no gain, {alone:,} left as the input, {left_out:,} not tuned"
    )
    for total in totals(shaders):
        line = f"{total.gpu} ({total.version}): {percent(1, total.ratio)} cycles (geometric mean of {total.shaders:,})"
        same = percent(1, total.ratio_with_the_same_loops)
        yield (
            f"{line}; {same} without the gains of {total.loops_changed:,} whose loops changed"
            if total.loops_changed
            else line
        )


def _ratio(gain: Gain) -> float:
    return max(gain.cycles, 1) / max(gain.input_cycles, 1)


def _has_gain(shader: TunedShader) -> bool:
    return any(gain.cycles < gain.input_cycles or gain.occupancy > gain.input_occupancy for gain in shader.gains)


def _best_first(shader: TunedShader) -> float:
    if shader.simulated_cycles and shader.simulated_cycles_without:
        return shader.simulated_cycles / shader.simulated_cycles_without
    return min(map(_ratio, shader.gains), default=1)


def _rows(shader: TunedShader, name: str) -> Iterator[tuple[str, ...]]:
    label = f"{name}  {','.join(shader.passes or ())}"
    for gain in shader.gains:
        source, old, new = gain.gpu, gain.input_cycles, gain.cycles
        note = "  (loops changed)" if shader.loops_changed else ""
        if shader.simulated_cycles and shader.simulated_cycles_without:
            old, new = shader.simulated_cycles_without, shader.simulated_cycles
            note = "  (cycles simulated, against the best without that pass)"
        waves = f"{gain.input_occupancy:g} -> {gain.occupancy:g}"
        yield source, f"{old:,.0f} -> {new:,.0f}", percent(old, new), waves, label + note
