"""The named variants of a `[[shader]]` table, and the tables that are variants in disguise."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from wavemill.model.compile_options import pass_list
from wavemill.model.errors import RequestError
from wavemill.model.requests import SourceRef

if TYPE_CHECKING:
    from wavemill.inputs.config_file import ShaderRule, Variant

_SPELLING = (
    'to build both, give one table variants = [{ name = "a", defines = { X = 1 } }, { name = "b", stage = "frag" }]'
)


def as_variant(source: SourceRef, variant: Variant) -> SourceRef:
    """What a variant says comes before all else, so an axis that it gives a value is no axis for it."""
    fixed = variant.defines.keys() | variant.constants.keys()
    return replace(
        source,
        name=f"{source.name}@{variant.name}",
        path=source.path or source.name,
        variant=variant.name,
        stage=variant.stage or source.stage,
        entry_point=variant.entry_point or source.entry_point,
        defines={**source.defines, **variant.defines},
        matrix={name: values for name, values in source.matrix.items() if name not in fixed},
        constants={**source.constants, **{name: [value] for name, value in variant.constants.items()}},
        exclude=[rule for rule in source.exclude if fixed.isdisjoint(rule)],
        passes=pass_list(variant.passes) if isinstance(variant.passes, str) else variant.passes,
        output=variant.output and variant.output.replace("\\", "/").removeprefix("./"),
    )


def check_none_is_dropped(tables: Sequence[tuple[int, frozenset[str], ShaderRule]]) -> None:
    """The tables that match one file, each with its number and its paths.

    A later table may refine an earlier one that is for more files. Two that are for the same files, and give them
    different settings, are more likely meant as two builds, and merging them would quietly make one.
    """
    is_split = len({rule.entry_point for _, _, rule in tables} - {None}) > 1
    owners: dict[tuple[object, ...], tuple[int, frozenset[str], object]] = {}
    for number, paths, rule in tables:
        entry_point = rule.entry_point if is_split else None
        settings: dict[tuple[object, ...], object] = {("stage",): rule.stage}
        settings["defines", rule.entry_point, paths] = rule.defines or None
        settings |= {(f"values of {name}",): value for name, value in (rule.defines | rule.matrix).items()}
        for key, value in settings.items():
            if value is None:
                continue
            first, its_paths, earlier = owners.get((entry_point, *key), (number, paths, value))
            is_rival = paths == its_paths or not (paths < its_paths or _has_wildcard(paths | its_paths))
            if is_rival and earlier != value and isinstance(earlier, list) == isinstance(value, list):
                what = "stages" if key[0] == "stage" else key[0]
                raise RequestError(f"the [[shader]] tables {first} and {number} give it different {what}; {_SPELLING}")
            owners[entry_point, *key] = number, paths, value


def _has_wildcard(paths: frozenset[str]) -> bool:
    return any(wildcard in path for path in paths for wildcard in "*?[")
