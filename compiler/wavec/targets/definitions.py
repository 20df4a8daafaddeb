"""Targets that users define: to and from tables of plain values, and TOML files."""

import os
import re
from collections.abc import Collection, Mapping
from typing import Any

from wavec.errors import UsageError
from wavec.records.decoding import decode_text
from wavec.targets.built_in import TARGETS
from wavec.targets.target import ONE_LANE_LOWERINGS, SUBGROUP_LOWERINGS, Target

_MAX_FILE_BYTES = 16 * 1024
_NAME = re.compile(r"[a-z0-9][a-z0-9_.+-]{0,63}")
_KEYS = list(Target._fields)
_CHOICES = {"wave_size": (1, 2, 4, 8, 16, 32, 64, 128), "ballot_bits": (32, 64, 128)}
_RANGES = {
    "max_vgprs": (8, 4096),
    "max_sgprs": (16, 4096),
    "vgprs_per_simd": (8, 1 << 20),
    "vgpr_granule": (1, 4096),
    "sgprs_per_simd": (0, 1 << 20),
    "sgpr_granule": (1, 4096),
    "max_waves_per_simd": (1, 1024),
    "simds_per_unit": (1, 1024),
    "max_workgroups_per_unit": (1, 1024),
    "lds_bytes_per_unit": (0, 1 << 30),
    "max_lds_bytes": (0, 1 << 30),
    "lds_granule": (1, 1 << 20),
    "lanes_per_cycle": (1, 128),
    "unroll_limit": (0, 1024),
}
# The first of each pair may not exceed the second.
_ORDERED = (
    ("wave_size", "ballot_bits"),
    ("vgpr_granule", "max_vgprs"),
    ("max_vgprs", "vgprs_per_simd"),
    ("max_sgprs", "sgprs_per_simd"),
    ("sgpr_granule", "sgprs_per_simd"),
    ("max_lds_bytes", "lds_bytes_per_unit"),
)


def read_target(path: str) -> Target:
    """The target in a TOML file. Without a `name`, it takes the file's."""
    import tomllib

    try:
        with open(path, "rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
        if len(data) > _MAX_FILE_BYTES:
            raise UsageError(f"a target file may have at most {_MAX_FILE_BYTES} bytes")
        table = tomllib.loads(decode_text(data))
        stem = os.path.splitext(os.path.basename(path))[0]
        return target_from_table({"name": re.sub(r"[^a-z0-9_.+-]+", "-", stem.lower()).strip("_.+-"), **table})
    except OSError as error:
        raise UsageError(f"{path}: cannot read the target: {error.strerror or error}") from None
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not valid TOML: {error}") from None


def target_from_table(table: Mapping[str, Any]) -> Target:
    """Check every value. Those left out come from the built-in target that `base` names, or have defaults."""
    if not isinstance(table, Mapping):
        raise UsageError(f"a target must be a table, not {_shown(table)}")
    given: dict[str, Any] = {}
    for spelling, value in table.items():
        key = _known(spelling, [*_KEYS, "base"], "key")
        if key in given:
            raise UsageError(f"the key {key} is given twice")
        given[key] = _checked(key, value)
    values = dict(Target._field_defaults)
    if "base" in given:
        base = TARGETS[given.pop("base")]
        values = {key: getattr(base, key) for key in _KEYS if key != "name"}
        values["ballot_bits"] = max(base.ballot_bits, given.get("wave_size", 0))
    values |= given
    if missing := [key for key in _KEYS if key not in values]:
        hint = "" if missing == ["name"] else '; base = "gfx9", say, takes its figures from a built-in target'
        raise UsageError(f"the target has no {', '.join(missing)}{hint}")
    target = Target(**values)
    _check_together(target)
    return target


def target_table(target: Target) -> dict[str, Any]:
    """Every key, in a fixed order, with values that both JSON and TOML can hold."""
    table = {key: getattr(target, key) for key in _KEYS}
    table["sgprs_per_simd"] = target.sgprs_per_simd or 0
    table["subgroup_lowering"] = [name for name in SUBGROUP_LOWERINGS if name in target.subgroup_lowering]
    return table


def _checked(key: str, value: object) -> object:
    if key == "base":
        return _known(value, TARGETS, "base")
    if key == "name":
        if isinstance(value, str) and _NAME.fullmatch(name := value.strip().lower()) and not name.endswith(".toml"):
            return name
        expected = "1 to 64 letters, digits and _.+- that start with a letter or digit and do not end in .toml"
    elif key == "has_scalar_unit":
        if isinstance(value, bool):
            return value
        expected = "true or false"
    elif key == "subgroup_lowering":
        if isinstance(value, list | tuple):
            return frozenset(_known(name, SUBGROUP_LOWERINGS, "subgroup_lowering option") for name in value)
        expected = "a list of names"
    elif key in _CHOICES:
        if type(value) is int and value in _CHOICES[key]:
            return value
        expected = f"one of {', '.join(map(str, _CHOICES[key]))}"
    else:
        low, high = _RANGES[key]
        if type(value) is int and low <= value <= high:
            return (value or None) if key == "sgprs_per_simd" else value
        expected = f"a whole number from {low} to {high}"
    raise UsageError(f"{key} must be {expected}, not {_shown(value)}")


def _check_together(target: Target) -> None:
    for lesser, greater in _ORDERED:
        low, high = getattr(target, lesser), getattr(target, greater)
        if high is not None and low > high:
            raise UsageError(f"{lesser} is {low}, but may not exceed {greater}, which is {high}")
    if target.wave_size > 1 and (names := sorted(target.subgroup_lowering & ONE_LANE_LOWERINGS)):
        raise UsageError(f"subgroup_lowering has {' and '.join(names)}, for which wave_size must be 1")
    if TARGETS.get(target.name, target) != target:
        raise UsageError(f"name is {target.name!r}, which is a built-in target with other figures; choose another")


def _known(spelling: object, names: Collection[str], what: str) -> str:
    """The name that is meant, whatever the letter case, and with - and _ alike."""
    by_key = {name.replace("-", "_"): name for name in names}
    key = spelling[:100].strip().lower().replace("-", "_") if isinstance(spelling, str) else ""
    if key in by_key:
        return by_key[key]
    from difflib import get_close_matches

    close = get_close_matches(key, by_key, 1)
    hint = f"did you mean {by_key[close[0]]}?" if close else f"choose from {', '.join(names)}"
    raise UsageError(f"unknown {what} {_shown(spelling)}; {hint}")


def _shown(value: object) -> str:
    import reprlib

    return "a huge number" if isinstance(value, int) and value.bit_length() > 64 else reprlib.repr(value)
