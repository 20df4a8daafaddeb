"""A source's language and stage, from its name or its text."""

import re

from wavemill.model.errors import RequestError
from wavemill.model.requests import Language

_LONG_NAMES = {
    "vert": "vertex",
    "tesc": "tesscontrol",
    "tese": "tesseval",
    "geom": "geometry",
    "frag": "fragment",
    "comp": "compute",
    "task": "task",
    "mesh": "mesh",
    "rgen": "raygen",
    "rint": "intersect",
    "rahit": "anyhit",
    "rchit": "closest",
    "rmiss": "miss",
    "rcall": "callable",
}
STAGES = tuple(_LONG_NAMES)
_SPELLINGS = {
    **{stage: stage for stage in STAGES},
    **{long_name: stage for stage, long_name in _LONG_NAMES.items()},
    **{"vs": "vert", "hs": "tesc", "ds": "tese", "gs": "geom", "ps": "frag", "fs": "frag", "cs": "comp"},
}
LANGUAGE_SUFFIXES = (".glsl", ".hlsl", ".slang")
SOURCE_SUFFIXES = (*LANGUAGE_SUFFIXES, *(f".{stage}" for stage in STAGES))
HEADER_SUFFIXES = (".h", ".hpp", ".inc", ".glsli", ".glslh", ".hlsli", ".fxh")
NO_STAGE = "it has no stage; name it like a.frag.glsl, or use #pragma shader_stage, -fshader-stage or wavemill.toml"

STAGE_PRAGMA = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+shader_stage[ \t]*\([ \t]*(\w+)[ \t]*\)", re.MULTILINE)
ENTRY_POINT_MARK = re.compile(r"[\[,]\s{0,99}shader\s{0,99}\(")
"""As in `[shader("vertex")]`, in Slang and HLSL."""


def language_of(name: str) -> Language:
    suffix = name.rpartition(".")[2].lower()
    known: dict[str, Language] = {"spv": "spv", "spvasm": "spvasm", "hlsl": "hlsl", "hlsli": "hlsl", "fx": "hlsl"}
    return "slang" if suffix == "slang" else known.get(suffix, "glsl")


def canonical_stage(spelling: str) -> str:
    if (stage := _SPELLINGS.get(spelling.strip().lower())) is None:
        raise RequestError(f"unknown stage {spelling[:80]!r}; choose from {', '.join(STAGES)}")
    return stage


def stage_in_pragma(text: str) -> str | None:
    """`text` has been through the preprocessor, or at least through `clean`."""
    stages = {canonical_stage(spelling) for spelling in STAGE_PRAGMA.findall(text)}
    if len(stages) > 1:
        raise RequestError(f"its pragmas name the stages {' and '.join(sorted(stages))}; give one in wavemill.toml")
    return stages.pop() if stages else None


def stage_in_name(name: str) -> str | None:
    _, *suffixes = name.rpartition("/")[2].lower().split(".")
    if len(suffixes) > 1 and f".{suffixes[-1]}" in LANGUAGE_SUFFIXES:
        return _SPELLINGS.get(suffixes[-2])
    return suffixes[-1] if suffixes and suffixes[-1] in STAGES else None
