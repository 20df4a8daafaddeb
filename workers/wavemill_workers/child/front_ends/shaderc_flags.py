"""The flags of glslc that only set an option of libshaderc."""

import re
from collections.abc import Sequence

from wavemill_workers.child.front_ends.shaderc import KINDS, Setting

_SWITCHES = {
    "-fauto-bind-uniforms": "auto_bind_uniforms",
    "-fauto-combined-image-sampler": "auto_combined_image_sampler",
    "-fauto-map-locations": "auto_map_locations",
    "-fhlsl-16bit-types": "hlsl_16bit_types",
    "-fhlsl-functionality1": "hlsl_functionality1",
    "-fhlsl_functionality1": "hlsl_functionality1",
    "-fhlsl-iomap": "hlsl_io_mapping",
    "-fhlsl-offsets": "hlsl_offsets",
    "-finvert-y": "invert_y",
    "-fnan-clamp": "nan_clamp",
    "-fpreserve-bindings": "preserve_bindings",
}
_UNIFORM_KINDS = {"image": 0, "sampler": 1, "texture": 2, "ubo": 3, "cbuffer": 3, "ssbo": 4, "uav": 5}
_BASES = {f"-f{name}-binding-base": kind for name, kind in _UNIFORM_KINDS.items()}
_PROFILES = {"": 0, "core": 1, "compatibility": 2, "es": 3}
LONG_STAGES = {
    "vertex": "vert",
    "fragment": "frag",
    "compute": "comp",
    "geometry": "geom",
    "tesscontrol": "tesc",
    "tesseval": "tese",
}


def read_flags(flags: Sequence[str]) -> tuple[list[Setting], list[str]]:
    """The settings, and in their order the words that are none. A flag that lacks its value raises `ValueError`."""
    settings: list[Setting] = []
    others = []
    rest = list(flags)
    while rest:
        flag = rest.pop(0)
        if flag in _SWITCHES:
            settings.append((_SWITCHES[flag], True))
        elif flag in _BASES:
            suffix, kind = _take_stage(rest)
            if not (rest and _is_number(rest[0])):
                raise ValueError(f"{flag} takes a number, or a stage and a number")
            settings.append((f"binding_base{suffix}", *kind, _BASES[flag], int(rest.pop(0))))
        elif flag == "-fresource-set-binding":
            suffix, kind = _take_stage(rest)
            if not _starts_with_register(rest):
                raise ValueError(f"{flag} takes a register, a set and a binding")
            while _starts_with_register(rest):
                settings.append((f"hlsl_register_set_and_binding{suffix}", *kind, *map(str.encode, rest[:3])))
                del rest[:3]
        elif flag.startswith("-fmax-id-bound=") and _is_number(bound := flag.partition("=")[2]):
            settings.append(("max_id_bound", int(bound)))
        elif standard := re.fullmatch(rf"-std=(\d{{3}})({'|'.join(_PROFILES)})", flag):
            settings.append(("forced_version_profile", int(standard[1]), _PROFILES[standard[2]]))
        else:
            others.append(flag)
    return settings, others


def _take_stage(rest: list[str]) -> tuple[str, list[int]]:
    """What a stage, if one comes next, adds to the name of a call and to its arguments."""
    if not rest or (stage := LONG_STAGES.get(rest[0], rest[0])) not in KINDS:
        return "", []
    del rest[0]
    return "_for_stage", [KINDS[stage][0]]


def _starts_with_register(words: Sequence[str]) -> bool:
    return len(words) >= 3 and not words[0].startswith("-") and all(map(_is_number, words[1:3]))


def _is_number(word: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,9}", word))
