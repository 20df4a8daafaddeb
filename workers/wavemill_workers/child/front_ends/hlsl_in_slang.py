"""Have Slang compile HLSL as DXC would. Left alone, it gives some types, built-ins and offsets other meanings."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from wavemill.inputs.sources.text import clean
from wavemill_workers.child.front_ends.dxc_layout import Layouts, UnknownLayoutError
from wavemill_workers.child.front_ends.flags import Flag, words_of
from wavemill_workers.child.front_ends.hlsl import LAYOUTS, SIXTEEN_BITS, needs_dxc, profile_in
from wavemill_workers.child.front_ends.hlsl_spelling import NO_16_BITS, macros_for, respelled
from wavemill_workers.child.front_ends.protocol import Module, Source, SourceError
from wavemill_workers.child.front_ends.slang_library import SlangLibrary
from wavemill_workers.child.front_ends.slang_session import compile_in_slang

# Slang warns of these, which are plain HLSL: registers with no Vulkan binding, an image and its sampler on one
# binding, and globals that are uniforms.
_FLAGS = ("-fvk-use-entrypoint-name", "-warnings-disable", "39029,39001,39019")
_NO_SHIFTS = [word for kind in "btsu" for word in (f"-fvk-{kind}-shift", "0", "all")]
"""Once one kind of register is shifted, Slang numbers afresh those that are not."""
_RESPELLED = {"-Zpr": "-matrix-layout-row-major", "-Zpc": "-matrix-layout-column-major"}
_NOT_PASSED_ON = re.compile(
    r"-T$|-HV|-enable-16bit|-fvk-use-gl-layout|-fvk-support-|-fspv-extension|-no-warnings|-W(?!(no-)?[0-9]+$)"
)
"""They are dealt with here, or mean nothing to Slang, as the names of DXC's warnings do."""
_OWN_LAYOUTS = {*LAYOUTS, "-fvk-use-c-layout", "-force-glsl-scalar-layout"}

_ONLY_IN_DXC = re.compile(
    r"\btemplate\s*<|\bvk::(?:RawBuffer|BufferPointer|Spirv|ext_|khr::|ReadClock)\w*|\b\w+DescriptorHeap\b"
)
_PATCH_FUNCTION = re.compile(r'\bpatchconstantfunc\s*\(\s*"(\w+)"', re.IGNORECASE)
_TAKES_PRIMITIVE_ID = re.compile(r"\b(\w++)\s*+\([^()]{0,1000}?(?i:SV_PrimitiveID)")
_SCOPING = re.compile("undefined identifier|ambiguous reference|conflicts with existing declaration")
_HARMLESS = ("unknown attribute 'RootSignature'", "unknown attribute 'vk_combinedImageSampler'")
_IGNORED = re.compile(r"unknown attribute '(vk_\w+)'|unknown directive '(#pragma pack_matrix)")


def compile_hlsl(library: SlangLibrary, source: Source, flags: Sequence[Flag]) -> Module:
    if source.likely_stage:
        profile_in(flags).check(source.likely_stage)
    try:
        module = _with_either_scoping(library, source, flags)
    except UnknownLayoutError as error:
        raise needs_dxc(f"the layout of the member {error}", source.path) from error
    except SourceError as error:
        if SIXTEEN_BITS not in flags and any(NO_16_BITS in each.message for each in error.diagnostics):
            return compile_hlsl(library, source, [*flags, SIXTEEN_BITS])
        raise _blamed_on_slang(error, source) from None
    for warning in module.warnings:
        if ignored := _IGNORED.search(warning.message):
            raise needs_dxc(
                ignored[2] or f"[[{ignored[1].replace('_', '::', 1)}]]", warning.source_file, warning.source_line
            )
    if ("-WX",) in flags and module.warnings:
        raise SourceError(module.warnings)
    return module._replace(warnings=[]) if ("-no-warnings",) in flags else module


def _with_either_scoping(library: SlangLibrary, source: Source, flags: Sequence[Flag]) -> Module:
    """Before HLSL 2021, a loop's counter outlived the loop, and could be declared again.

    Slang's own language ends it with the loop, as DXC now does. Its HLSL keeps it, and refuses a second one.
    """
    is_old = any(flag[0] == "-HV" and flag[1] < "2021" for flag in flags)
    first, second = ("hlsl", "slang") if is_old else ("slang", "hlsl")
    try:
        return _compile(library, replace(source, language=first), flags)
    except SourceError as error:
        if _SCOPING.search(error.diagnostics[0].message):
            with suppress(SourceError):
                return _compile(library, replace(source, language=second), flags)
        raise


def _compile(library: SlangLibrary, source: Source, flags: Sequence[Flag]) -> Module:
    text = b"\n".join([*source.files.values(), *map(str.encode, source.defines.values())]).decode(errors="replace")
    macros = macros_for(text, flags)
    if source.likely_stage == "tesc":
        _check_patch_functions(source)
    if "vk::builtin" in text or "_major" in text:
        source = replace(source, files={path: respelled(path, data, flags) for path, data in source.files.items()})
    passed_on = words_of([flag for flag in flags if not _NOT_PASSED_ON.match(flag[0])])
    words = [*_FLAGS, *(_RESPELLED.get(word, word) for word in passed_on)]
    if any(flag[0].endswith("-shift") for flag in flags):
        words = [*_NO_SHIFTS, *words]
    spirv, warnings = compile_in_slang(library, source, words, macros)
    harmless = {*_HARMLESS, *(f"redefinition of macro '{name}'" for name in macros)}
    warnings = [warning for warning in warnings if warning.message not in harmless]
    if not _OWN_LAYOUTS.isdisjoint(flag[0] for flag in flags):
        return Module(spirv, warnings)
    layouts = Layouts(spirv)
    relaxed, has_stale_stride = layouts.relaxed({})
    if relaxed != spirv and re.search(r"packoffset|vk::offset|:\s*register\s*\(\s*c", text):
        packed = compile_in_slang(library, source, [*words, "-fvk-use-scalar-layout"], macros)
        relaxed, has_stale_stride = layouts.relaxed(Layouts(packed.spirv).offsets())
    if has_stale_stride:
        raise needs_dxc("the stride of a structured buffer whose vectors are packed", source.path)
    return Module(relaxed, warnings)


def _check_patch_functions(source: Source) -> None:
    """Slang 2026.12 crashes on this."""
    text = "".join(map(clean, source.files.values()))
    if not set(_PATCH_FUNCTION.findall(text)).isdisjoint(_TAKES_PRIMITIVE_ID.findall(text)):
        raise needs_dxc("SV_PrimitiveID in a patch constant function", source.path)


def _blamed_on_slang(error: SourceError, source: Source) -> SourceError:
    """Where its first error is at something that only DXC has, all the rest would mislead."""
    first = error.diagnostics[0]
    if first.source_line and (text := source.files.get(first.source_file or "")):
        lines = clean(text).split("\n")
        if feature := _ONLY_IN_DXC.search("".join(lines[first.source_line - 1 : first.source_line])):
            name = "a template" if feature[0].startswith("template") else feature[0]
            return needs_dxc(name, first.source_file, first.source_line)
    return error
