"""Studies and counterexamples as JSON. Bytes are compressed, and a mapping is a list of pairs."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

Record = TypeVar("Record")

_MAX_BYTES = 1 << 30
_hints = cache(get_type_hints)


def to_json(value: object) -> object:
    if isinstance(value, bytes):
        return b64encode(zlib.compress(value, 1)).decode() if value else ""
    if isinstance(value, Mapping):
        return [[to_json(key), to_json(item)] for key, item in value.items()]
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    if is_dataclass(value):
        return {field.name: to_json(getattr(value, field.name)) for field in fields(value)}
    return value


def from_json(kind: type[Record], value: object) -> Record:
    """Raises `ValueError` if it has another form."""
    try:
        record: Record = _decoded(kind, value)
    except (TypeError, KeyError, zlib.error) as error:
        raise ValueError(f"a field is missing or malformed: {error}") from error
    return record


def _decoded(hint: Any, value: Any) -> Any:
    origin, args = get_origin(hint), get_args(hint)
    if hint is bytes:
        return zlib.decompressobj().decompress(b64decode(value), _MAX_BYTES)
    if origin is UnionType:
        return None if value is None and NoneType in args else _decoded(args[0], value)
    if origin in (dict, Mapping):
        return {_decoded(args[0], key): _decoded(args[1], item) for key, item in value}
    if origin is tuple:
        return tuple(_decoded(arg, item) for arg, item in zip(args, value, strict=True))
    if origin in (list, Sequence):
        return [_decoded(args[0], item) for item in value]
    if isinstance(hint, type) and is_dataclass(hint):
        return hint(**{name: _decoded(field, value[name]) for name, field in _hints(hint).items()})
    if type(value) is not hint:
        raise TypeError(f"{value!r:.40} is no {hint.__name__}")
    return value
