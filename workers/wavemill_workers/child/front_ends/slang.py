"""The front end `slang`: Slang, and HLSL where there is no dxc, through Slang's library."""

import re
from functools import cache

from wavemill.model.errors import RequestError
from wavemill_workers.child.front_ends.flags import NAME, NUMBER, Known, checked_flags, switches, words_of
from wavemill_workers.child.front_ends.hlsl import SHARED_FLAGS
from wavemill_workers.child.front_ends.hlsl_in_slang import compile_hlsl
from wavemill_workers.child.front_ends.protocol import Module, Source
from wavemill_workers.child.front_ends.slang_library import SlangLibrary
from wavemill_workers.child.front_ends.slang_session import compile_in_slang

_FLAGS: Known = {
    "-fvk-[btsu]-shift": [NUMBER, f"{NUMBER}|all"],
    "-fvk-bind-globals": [NUMBER, NUMBER],
    "-bindless-space-index|-spirv-(resource|sampler)-heap-stride": [NUMBER],
    "-profile|-capability|-std|-fp-mode|-floating-point-mode|-denorm-mode-fp(16|32|64)": [NAME],
    "-warnings-disable|-warnings-as-errors": [NAME],
    "-conformance": [r"[\w.]+:[\w.]+(=[0-9]+)?"],
    **switches(r"""
        -W[\w-]+ -matrix-layout-(row|column)-major -fvk-use-(gl|dx|c|scalar)-layout -force-glsl-scalar-layout
        -fvk-invert-y -fvk-use-dx-position-w -fvk-use-entrypoint-name -fspv-reflect -default-image-format-unknown
        -preserve-params -zero-initialize -unscoped-enum -disable-short-circuit -msvc-style-bitfield-packing
        -restrictive-capability-check -ignore-capabilities -validate-uniformity -enable-effect-annotations
        -disable-dynamic-dispatch -disable-specialization -minimum-slang-optimization -loop-inversion -allow-glsl
    """),
}
_IMPORTS_GLSL = re.compile(rb"\bimport\s+glsl\b")


class Slang:
    def __init__(self, library: str) -> None:
        self._library = cache(lambda with_glsl: SlangLibrary(library, with_glsl=with_glsl))
        self._library(False)  # Now, so that its start is not part of the first source's time.

    def compile(self, source: Source) -> Module:
        if source.language == "glsl":
            raise RequestError('the front end slang does not take GLSL; set language = "hlsl" or "slang" if it is that')
        if source.language == "hlsl":
            flags = checked_flags(source.flags, {**_FLAGS, **SHARED_FLAGS}, "Slang, which compiles HLSL in dxc's place")
            return compile_hlsl(self._library(False), source, flags)
        words = words_of(checked_flags(source.flags, _FLAGS, "Slang"))
        with_glsl = "-allow-glsl" in words or any(map(_IMPORTS_GLSL.search, source.files.values()))
        return compile_in_slang(self._library(with_glsl), source, words, {})
