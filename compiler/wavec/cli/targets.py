"""`wavec targets`."""

import json
from argparse import Namespace

from wavec.cli.failures import FINE
from wavec.cli.files import STREAM, write_file
from wavec.targets.built_in import DEFAULT_TARGET, TARGETS
from wavec.targets.definitions import target_table
from wavec.targets.lookup import find_target
from wavec.targets.target import SUBGROUP_LOWERINGS, Target

_HEADINGS = ("target", "lanes", "scalar unit", "VGPRs", "SGPRs", "waves per SIMD", "ballot bits", "subgroup lowerings")


def show_targets(arguments: Namespace) -> int:
    if arguments.target is not None:
        target = find_target(arguments.target)
        text = json.dumps(target_table(target), indent=2) if arguments.json else _toml(target)
    elif arguments.json:
        text = json.dumps([target_table(target) for target in TARGETS.values()], indent=2)
    else:
        text = _overview()
    write_file(STREAM, f"{text}\n".encode())
    return FINE


def _overview() -> str:
    rows = [_HEADINGS, *map(_row, TARGETS.values())]
    first, *widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)


def _row(target: Target) -> tuple[str, ...]:
    cells = (
        f"{target.name} (default)" if target is DEFAULT_TARGET else target.name,
        target.wave_size,
        "yes" if target.has_scalar_unit else "no",
        target.max_vgprs,
        target.max_sgprs,
        target.max_waves_per_simd,
        target.ballot_bits,
        len(target.subgroup_lowering),
    )
    return tuple(map(str, cells))


def _toml(target: Target) -> str:
    """JSON spells these scalars as TOML does."""
    table = target_table(target)
    asked = table.pop("subgroup_lowering")
    options = [f'    "{name}",' if name in asked else f'    # "{name}",' for name in SUBGROUP_LOWERINGS]
    lines = [f"{key} = {json.dumps(value)}" for key, value in table.items()]
    comment = "# The subgroup operations that the target lacks. Those commented out are native."
    return "\n".join([*lines, comment, "subgroup_lowering = [", *options, "]"])
