"""glslang's C interface. Starting its program costs 0.15 s, nearly all of it to parse the built-in declarations."""

import ctypes
from collections.abc import Sequence
from ctypes import CFUNCTYPE, Structure, byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

STAGES = "vert tesc tese geom frag comp rgen rint rahit rchit rmiss rcall task mesh".split()
VERSIONS = {"vulkan1.0": (0, 0), "vulkan1.1": (1, 3), "vulkan1.2": (2, 5), "vulkan1.3": (3, 6)}
"""The minor versions of Vulkan and SPIR-V."""
_GLSL = _VULKAN = _SPIRV = _NO_PROFILE = 1
_SPIRV_AND_VULKAN_RULES = 0x18
_Include = CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_char_p, c_size_t)
_Free = CFUNCTYPE(c_int, c_void_p, c_void_p)


class _Included(Structure):
    _fields_ = (("name", c_char_p), ("data", c_char_p), ("length", c_size_t))


class _Input(Structure):
    _fields_ = (
        *((name, c_int) for name in ("language", "stage", "client", "client_version", "target", "target_version")),
        ("code", c_char_p),
        *((name, c_int) for name in ("version", "profile", "force_version", "forward_compatible", "messages")),
        ("resource", c_void_p),
        ("include_system", _Include),
        ("include_local", _Include),
        ("free_included", _Free),
        ("context", c_void_p),
    )


class Compiler:
    def __init__(self, library: Path) -> None:
        self._library = ctypes.CDLL(str(library))
        limits = ctypes.CDLL(str(library.with_name("libglslang-default-resource-limits.so")))
        limits.glslang_default_resource.restype = c_void_p
        self._limits = limits.glslang_default_resource()
        for name in ("shader_create", "program_create", "program_SPIRV_get_ptr"):
            getattr(self._library, f"glslang_{name}").restype = c_void_p
        self._library.glslang_initialize_process()

    def compile(self, text: bytes, stage: str, env: str, folders: Sequence[Path]) -> bytes | None:
        """None if glslang refuses the source."""
        included = []

        def include(_context, name, _includer, _depth):
            path = next((path for folder in folders if (path := folder / name.decode()).is_file()), None)
            data = path.read_bytes() if path else b""
            included.append(_Included(bytes(path) if path else b"", data, len(data)))
            return ctypes.addressof(included[-1])

        vulkan, spirv = VERSIONS[env]
        request = _Input(
            _GLSL, STAGES.index(stage), _VULKAN, 1 << 22 | vulkan << 12, _SPIRV, 1 << 16 | spirv << 8, text
        )
        request.version, request.profile, request.messages = 100, _NO_PROFILE, _SPIRV_AND_VULKAN_RULES
        request.resource = self._limits
        request.include_system = request.include_local = _Include(include)
        request.free_included = _Free(lambda *_: 0)
        library = self._library
        shader = c_void_p(library.glslang_shader_create(byref(request)))
        program = c_void_p(library.glslang_program_create())
        try:
            for step in (library.glslang_shader_preprocess, library.glslang_shader_parse):
                if not step(shader, byref(request)):
                    return None
            library.glslang_program_add_shader(program, shader)
            if not library.glslang_program_link(program, request.messages) or not library.glslang_program_map_io(
                program
            ):
                return None
            library.glslang_program_SPIRV_generate(program, request.stage)
            words = library.glslang_program_SPIRV_get_size(program)
            return ctypes.string_at(library.glslang_program_SPIRV_get_ptr(program), 4 * words)
        finally:
            library.glslang_program_delete(program)
            library.glslang_shader_delete(shader)
