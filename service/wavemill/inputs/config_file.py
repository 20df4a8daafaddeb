"""Read `wavemill.toml`: the gate's policy, and how to compile sources."""

import json
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal

from annotated_types import MaxLen
from pydantic import BeforeValidator, FailFast, StrictBool, TypeAdapter, ValidationError

from wavec.serve.interface import decode_text, did_you_mean
from wavemill.inputs.reading import UnusableFileError, read_file
from wavemill.inputs.sources.kinds import canonical_stage
from wavemill.inputs.sources.permutations import check_pipeline_constants
from wavemill.inputs.toml_text import parse_toml
from wavemill.model.buffers import canonical_buffers
from wavemill.model.errors import RequestError
from wavemill.model.options import canonical_env
from wavemill.model.policy import AcceptRequest, CountPolicy, Policy, Threshold, TimePolicy
from wavemill.model.requests import FrontEndName, Strict, Value
from wavemill.model.text import check_label

MAX_CONFIG_MIB = 4
_MAX_RULES = 20_000
_MAX_VARIANT_NAME_BYTES = 160


def _with_dotted_keys(table: object) -> object:
    """TOML reads the bare key `0.1` as the key 1 of a table 0."""
    if not isinstance(table, dict):
        return table
    flat: dict[str, object] = {}
    for key, value in table.items():
        entries = {f"{key}.{inner}": item for inner, item in value.items()} if isinstance(value, dict) else {key: value}
        if twice := flat.keys() & entries.keys():
            raise RequestError(f"buffers: the binding {min(twice)[:80]} is given twice")
        flat |= entries
    return flat


BufferFiles = Annotated[dict[str, str | list[str]], BeforeValidator(_with_dotted_keys)]


@dataclass(frozen=True, kw_only=True)
class SourceDefaults(Strict):
    include: str | list[str] = field(default_factory=list)
    defines: dict[str, Value] = field(default_factory=dict)
    env: str | None = None


@dataclass(frozen=True, kw_only=True)
class Variant(Strict):
    name: str
    defines: dict[str, Value] = field(default_factory=dict)
    stage: str | None = None
    entry_point: str | None = None
    env: str | None = None
    passes: str | list[str] | None = None
    constants: dict[str, Value] = field(default_factory=dict)
    pipeline_constants: dict[str, Value] = field(default_factory=dict)
    buffers: BufferFiles = field(default_factory=dict)
    push_constants: str | None = None
    output: str | None = None

    def check(self) -> None:
        check_label("name of a variant", self.name, _MAX_VARIANT_NAME_BYTES)
        if not self.name.isprintable() or "/" in self.name or "\\" in self.name:
            raise RequestError(f"the name of the variant {self.name!r} cannot be part of a file's; give it an `output`")
        canonical_env(self.env)
        check_pipeline_constants(self.pipeline_constants)
        canonical_buffers(self.buffers, self.push_constants)


@dataclass(frozen=True, kw_only=True)
class ShaderRule(SourceDefaults):
    path: str | list[str]
    skip: StrictBool | None = None
    language: Literal["glsl", "hlsl", "slang"] | None = None
    front_end: FrontEndName | None = None
    front_end_flags: list[str] | None = None
    stage: str | None = None
    entry_point: str | None = None
    matrix: dict[str, list[Value]] = field(default_factory=dict)
    constants: dict[str, list[Value]] = field(default_factory=dict)
    pipeline_constants: dict[str, Value] = field(default_factory=dict)
    buffers: BufferFiles = field(default_factory=dict)
    push_constants: str | None = None
    variants: list[Variant] = field(default_factory=list)
    variants_file: str | None = None
    exclude: list[dict[str, Value | list[Value]]] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Config(Policy):
    sources: SourceDefaults = field(default_factory=SourceDefaults)
    shader: Annotated[list[ShaderRule], MaxLen(_MAX_RULES)] = field(default_factory=list)

    @property
    def policy(self) -> Policy:
        return Policy(**{key.name: getattr(self, key.name) for key in fields(Policy)})


_CONFIG = TypeAdapter(Config)
_VARIANTS = TypeAdapter(Annotated[list[Variant], FailFast()])
_TABLES: dict[str, Any] = {
    "": Config,
    "time": TimePolicy,
    "counts": CountPolicy,
    "thresholds": Threshold,
    "accept": AcceptRequest,
    "sources": SourceDefaults,
    "shader": ShaderRule,
    "variants": Variant,
}
_UNKNOWN_KEY = "unexpected_keyword_argument"
_UNION_MEMBERS = ("Threshold", "bool", "int", "float", "str", "constrained-str")


def load_config(path: str, shown: str | None = None) -> Config:
    """Messages call the file `shown`, if that is given."""
    try:
        config = _CONFIG.validate_python(parse_toml(read_file(path, MAX_CONFIG_MIB, only_regular=False)))
        _check(config)
    except ValidationError as error:
        raise RequestError(f"{shown or path}: {_first_fault(error)}") from error
    except (UnusableFileError, ValueError, RecursionError, RequestError) as error:
        raise RequestError(f"{shown or path}: {error}") from error
    return config


def load_variants(path: str, shown: str) -> list[Variant]:
    try:
        variants: list[Variant] = _VARIANTS.validate_python(json.loads(decode_text(read_file(path, MAX_CONFIG_MIB))))
        for variant in variants:
            variant.check()
    except ValidationError as error:
        raise RequestError(f"{shown}: {_first_fault(error, 'variants')}") from error
    except (UnusableFileError, ValueError, RecursionError, RequestError) as error:
        raise RequestError(f"{shown}: {error}") from error
    if not variants:
        raise RequestError(f"{shown}: it lists no variant; to leave a shader out, give its table skip = true")
    return variants


def _check(config: Config) -> None:
    config.check()
    canonical_env(config.sources.env)
    for rule in config.shader:
        canonical_env(rule.env)
        check_pipeline_constants(rule.pipeline_constants)
        canonical_buffers(rule.buffers, rule.push_constants)
        for variant in rule.variants:
            variant.check()
        if rule.stage is not None:
            canonical_stage(rule.stage)


def _first_fault(error: ValidationError, *within: str) -> str:
    faults = error.errors()
    # A misspelt key also leaves the right one missing.
    fault = next((fault for fault in faults if fault["type"] == _UNKNOWN_KEY), faults[0])
    location = (*within, *fault["loc"])
    place = [str(part)[:80] for part in location if part not in _UNION_MEMBERS and "[" not in str(part)]
    key = ".".join(place)
    if fault["type"] == _UNKNOWN_KEY:
        table = str(location[0]) if len(location) > 1 else ""
        table = "variants" if "variants" in location[:-1] else table
        return f"{key}: there is no such key{_advice(str(fault['loc'][-1]), table)}"
    example = ", such as { percent = 5 }, or false" if key.startswith("thresholds") else ""
    spelling = f", so write [[{key}]]" if key in ("shader", "accept") else ""
    known = {
        "dataclass_type": f"it must be a table{example}",
        "list_type": f"it must be a list{spelling}",
        "missing": "it is missing",
    }
    if location[-1] == "bool":
        return f"{key}: it must be a number, a string, true or false"
    return f"{key}: {known.get(fault['type'], fault['msg'])}"


def _advice(key: str, table: str) -> str:
    keys = {name: [known.name for known in fields(kind)] for name, kind in _TABLES.items()}
    if homes := [name for name in keys if key in keys[name]]:
        return f" here; it belongs {f'under {homes[0]}' if homes[0] else 'above the first table'}"
    return did_you_mean(key, keys[table]) or f"; choose from {', '.join(keys[table])}"
