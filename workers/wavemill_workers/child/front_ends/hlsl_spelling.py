"""Spell in Slang's terms what HLSL means to DXC: through macros where they will do, and else in the text."""

import re
from collections.abc import Sequence

from wavemill.inputs.sources.text import clean
from wavemill_workers.child.front_ends.flags import Flag
from wavemill_workers.child.front_ends.hlsl import SIXTEEN_BITS, needs_dxc, profile_in

_SHAPES = ["", *"1234", *(f"{rows}x{columns}" for rows in "1234" for columns in "1234")]
_LOOSE_TYPES = {
    "half": ("float", "half"),
    "min16float": ("float", "half"),
    "min10float": ("float", "half"),
    "min16int": ("int", "int16_t"),
    "min12int": ("int", "int16_t"),
    "min16uint": ("uint", "uint16_t"),
}
"""What each is without 16-bit types, and with them."""
_EXACT_TYPES = ("float16_t", "int16_t", "uint16_t")
NO_16_BITS = "needs_16_bit_types_"
"""It starts the names that those types get without the flag, so that an error shows when one is really used."""
_INDEXES = re.compile(r"\bSV_(Vertex|Instance)ID\b", re.IGNORECASE)
_BUILT_IN = re.compile(rb'\[\[ *vk::builtin *\( *"(\w+)" *\) *\]\]([\w\s]{1,200}: *)\w+')
_SEMANTICS = {
    b"PointSize": b"SV_PointSize",
    b"BaseVertex": b"SV_StartVertexLocation",
    b"BaseInstance": b"SV_StartInstanceLocation",
    b"DrawIndex": b"SV_DrawIndex",
    b"DeviceIndex": b"SV_DeviceIndex",
}
_MATRIX_ARRAY = re.compile(
    rb"\b(?P<order>row|column)_major(?P<qualifiers>(?:\s++(?:const|uniform|static))*+\s++)"
    rb"(?P<type>\w++(?: *<[\w ,]{1,50}>)?)(?=\s*+\w++\s*+\[)"
)
_MATRIX = re.compile(rb"(\w+?)([1-4])x([1-4])|matrix *< *(\w+) *, *(\w+) *, *(\w+) *>")


def respelled(path: str, text: bytes, flags: Sequence[Flag]) -> bytes:
    """Slang ignores `[[vk::builtin]]`, and `row_major` on an array, but has spellings of its own for both."""

    def as_semantic(declaration: re.Match[bytes]) -> bytes:
        return declaration[2] + _SEMANTICS[declaration[1]] if declaration[1] in _SEMANTICS else declaration[0]

    def with_layout_in_type(array: re.Match[bytes]) -> bytes:
        if matrix := _MATRIX.fullmatch(b"float4x4" if array["type"] == b"matrix" else array["type"]):
            layout = b"1" if array["order"] == b"row" else b"2"
            return b"%s matrix<%s, %s, %s, %s> " % (array["qualifiers"], *filter(None, matrix.groups()), layout)
        return array[0]

    text = _MATRIX_ARRAY.sub(with_layout_in_type, _BUILT_IN.sub(as_semantic, text))
    usual = b"row" if ("-Zpr",) in flags or ("-matrix-layout-row-major",) in flags else b"column"
    if any(array["order"] != usual for array in _MATRIX_ARRAY.finditer(clean(text).encode(errors="replace"))):
        raise needs_dxc("row_major or column_major on an array of a typedef", path)
    return text


def macros_for(text: str, flags: Sequence[Flag]) -> dict[str, str]:
    minor = profile_in(flags).minor
    macros = {"__HLSL__": "1", "__spirv__": "1", "__SHADER_TARGET_MAJOR": "6", "__SHADER_TARGET_MINOR": str(minor)}
    macros |= {name: "shader_record" for name in ("shader_record_ext", "shader_record_nv") if name in text}
    has_16_bits = SIXTEEN_BITS in flags
    types = {name: meanings[has_16_bits] for name, meanings in _LOOSE_TYPES.items()}
    if has_16_bits:
        macros["__HLSL_ENABLE_16_BIT"] = "1"
    else:
        types |= {name: NO_16_BITS + name for name in _EXACT_TYPES}
    for name, meaning in types.items():
        if name != meaning and name in text:
            macros |= {name + shape: meaning + shape for shape in _SHAPES}
    for index in _INDEXES.finditer(text):  # Slang counts from the draw's first, and DXC only on request.
        if (f"-fvk-support-nonzero-base-{index[1].lower()}",) not in flags:
            macros[index[0]] = f"SV_Vulkan{index[1]}ID"
    return macros
