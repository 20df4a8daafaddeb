"""Check a source's options, and list its permutations under names that depend on nothing but their values."""

import math
import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import product
from operator import and_
from urllib.parse import quote

from wavec.serve.interface import did_you_mean
from wavemill.inputs.sources.kinds import canonical_stage, language_of
from wavemill.model.digests import digest_of
from wavemill.model.errors import RequestError, TooLargeError
from wavemill.model.requests import Permutation, SourceRef, Value
from wavemill.model.text import check_module_name

MAX_PERMUTATIONS = 65_536
"""Of one source, before exclusions."""
MAX_AXES = 64
MAX_EXCLUSIONS = 1000
MAX_DEFINES = 1000
_MAX_VALUE_LENGTH = 1000
_MAX_FILE_NAME_BYTES = 240
"""File systems take 255, and an output's name is a little longer than its job's."""

_is_identifier = re.compile("[A-Za-z_][A-Za-z0-9_]{0,199}").fullmatch
_is_macro = re.compile(r"[A-Za-z_]\w{0,199}(?:\([\w, .]{0,400}\))?", re.ASCII).fullmatch
_is_spec_id = re.compile("0|[1-9][0-9]{0,9}").fullmatch


def spelling_of(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def axes_of(source: SourceRef) -> dict[str, list[Value]]:
    return dict(sorted({**source.matrix, **source.constants}.items()))


def named_axes(source: SourceRef) -> list[str]:
    """Those whose values are part of a job's name."""
    return [name for name, values in axes_of(source).items() if len(values) > 1 or source.variant is None]


def check_options(source: SourceRef) -> int:
    """Returns how many permutations it has before exclusions."""
    if source.stage is not None:
        canonical_stage(source.stage)
    if source.entry_point is not None and not _is_identifier(source.entry_point):
        raise RequestError(f"the entry point {source.entry_point[:80]!r} is not an identifier")
    if source.matrix and (source.language or language_of(source.path or source.name)) in ("spv", "spvasm"):
        raise RequestError("SPIR-V has no defines, so it takes constants and no matrix")
    if source.output is not None:
        check_module_name(source.output)
        if source.output.rpartition("/")[2].startswith("."):
            raise RequestError(f"the output {source.output!r} would be a hidden file")
    axes = axes_of(source)
    for what, count, limit in (
        ("defines", len(source.defines), MAX_DEFINES),
        ("axes", len(axes), MAX_AXES),
        ("exclusions", len(source.exclude), MAX_EXCLUSIONS),
    ):
        if count > limit:
            raise TooLargeError(f"{count:,} {what} are more than the limit of {limit:,}")
    if (count := math.prod(map(len, axes.values()))) > MAX_PERMUTATIONS:
        raise TooLargeError(f"{count:,} permutations are more than the limit of {MAX_PERMUTATIONS:,} for one shader")
    for name, value in source.defines.items():
        check_define(name, value)
    for name, values in axes.items():
        _check_axis(source, name, values)
    return count


def check_pipeline_constants(constants: Mapping[str, Value]) -> None:
    if len(constants) > MAX_DEFINES:
        raise TooLargeError(f"{len(constants):,} pipeline constants are more than the limit of {MAX_DEFINES:,}")
    for name, value in constants.items():
        if not (_is_identifier(name) or _is_spec_id(name)):
            raise RequestError(f"the pipeline constant {name[:80]!r} is neither a name nor a constant's id")
        if isinstance(value, str) or (isinstance(value, float) and not math.isfinite(value)):
            raise RequestError(f"the pipeline constant {name} must be a finite number, true or false")


def check_define(name: str, value: Value) -> None:
    if not _is_macro(name):
        raise RequestError(f"the define {name[:80]!r} is not an identifier, or one with parameters as in SQUARE(x)")
    text = spelling_of(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise RequestError(f"the value of {name} is not a finite number")
    if len(text) > _MAX_VALUE_LENGTH:
        raise TooLargeError(f"the value of {name} is longer than the limit of {_MAX_VALUE_LENGTH:,} characters")
    if not text.isprintable() or text.endswith("\\") or "/*" in text:
        raise RequestError(f"the value of {name} must be one line, with no comment and no backslash at its end")


def _check_axis(source: SourceRef, name: str, values: list[Value]) -> None:
    if name in source.matrix and name in source.constants:
        raise RequestError(f"{name[:80]!r} is both in the matrix and among the constants")
    if not values:
        raise RequestError(f"{name[:80]!r} has no values")
    if name in source.constants and not (_is_identifier(name) or _is_spec_id(name)):
        raise RequestError(f"the constant {name[:80]!r} is neither a name nor a constant_id")
    for value in values:
        if name in source.matrix:
            check_define(name, value)
        elif isinstance(value, str) or not abs(value) < math.inf:
            raise RequestError(f"the values of the constant {name} must be finite numbers, true or false")
    if len(set(map(spelling_of, values))) < len(values):
        raise RequestError(f"{name} has the same value twice")


def permutations(source: SourceRef) -> Iterator[tuple[str, Permutation]]:
    """Each with its job's name. A source without axes has one, which is empty. Call `check_options` first."""
    axes = axes_of(source)
    rules_met = _rules_met(source, axes)
    choices = [
        [
            (value, f"{quote(name)}={quote(spelling_of(value), safe='')}", rules_met[name][spelling_of(value)])
            for value in each
        ]
        for name, each in axes.items()
    ]
    labelled = [list(axes).index(name) for name in named_axes(source)]
    is_empty = True
    for choice in product(*choices):
        if not (choice and reduce(and_, (rules for _, _, rules in choice))):
            is_empty = False
            name = _name(source.name, ",".join(choice[place][1] for place in labelled))
            yield name, {axis: value for axis, (value, _, _) in zip(axes, choice, strict=True)}
    if is_empty:
        raise RequestError("its exclusions leave no permutation")


def output_of(source: SourceRef, job_name: str) -> str | None:
    """The permutations of a source that names its output have their values before its suffix."""
    if source.output is None:
        return None
    stem, suffix = posixpath.splitext(source.output)
    return stem + job_name.removeprefix(source.name) + suffix


def check_exclusions(source: SourceRef) -> None:
    _rules_met(source, axes_of(source))


def _rules_met(source: SourceRef, axes: Mapping[str, list[Value]]) -> dict[str, dict[str, int]]:
    """For each value of each axis, a bit for every exclusion that it does not contradict."""
    named: dict[str, dict[str, int]] = {name: dict.fromkeys(map(spelling_of, axes[name]), 0) for name in axes}
    silent = dict.fromkeys(axes, (1 << len(source.exclude)) - 1)
    for position, rule in enumerate(source.exclude):
        if not rule:
            raise RequestError("an exclusion is empty")
        for name, values in rule.items():
            if name not in axes:
                raise RequestError(f"an exclusion names {name[:80]!r}, which is no axis{did_you_mean(name, axes)}")
            silent[name] &= ~(1 << position)
            for text in map(spelling_of, values if isinstance(values, list) else [values]):
                if text not in named[name]:
                    raise RequestError(f"an exclusion has {name} = {text[:80]}, which is none of its values")
                named[name][text] |= 1 << position
    return {name: {text: rules | silent[name] for text, rules in named[name].items()} for name in axes}


def _name(source_name: str, label: str) -> str:
    if not label:
        return source_name
    if len(source_name.rpartition("/")[2].encode()) + len(label) > _MAX_FILE_NAME_BYTES:
        label = digest_of(label.encode())[:16]
    return f"{source_name}@{label}"
