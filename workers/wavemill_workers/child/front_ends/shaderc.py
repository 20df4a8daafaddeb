"""The C API of libshaderc, which is glslang as glslc drives it. This module imports only `ctypes`."""

import ctypes
from collections.abc import Callable, Iterable
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from typing import NamedTuple

# Values of `shaderc_shader_kind`: one that forces the stage, and one that gives way to `#pragma shader_stage`.
KINDS = {
    **{stage: (kind, kind + 7) for kind, stage in enumerate(("vert", "frag", "comp", "geom", "tesc", "tese"))},
    **{stage: (kind, kind + 6) for kind, stage in enumerate(("rgen", "rahit", "rchit", "rmiss", "rint", "rcall"), 14)},
    "task": (26, 28),
    "mesh": (27, 29),
}
STAGE_FROM_PRAGMA = 6
_INTERNAL_ERROR = 3

Setting = tuple[str | int | bytes, ...]
"""A call, by what follows `shaderc_compile_options_set_` in its name, with its arguments."""
Include = Callable[[str, str, int], tuple[str, bytes]]
"""From the spelling with its quotes or brackets, the includer's name and the depth, to a name and its text.

With an empty name, the text says why there is no such file.
"""


class Result(NamedTuple):
    output: bytes | None
    log: str
    """As glslc prints it."""


class _Included(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("name_size", c_size_t),
        ("text", c_char_p),
        ("text_size", c_size_t),
        ("user_data", c_void_p),
    )


_Resolve = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_int, c_char_p, c_size_t)
_Release = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)


def target(vulkan: int, spirv: int) -> list[Setting]:
    """From the minor versions."""
    return [("target_env", 0, 1 << 22 | vulkan << 12), ("target_spirv", 0x10000 | spirv << 8)]


class Shaderc:
    def __init__(self, path: str) -> None:
        try:
            self._library = ctypes.CDLL(path)
        except OSError as error:
            if "undefined symbol" not in str(error):
                raise
            from wavemill_workers.child.front_ends.split_shaderc import load_with_glslc

            self._library = load_with_glslc(path)
        if not hasattr(self._library, "shaderc_compiler_initialize"):
            raise OSError(f"{path} is not libshaderc")
        # glslang keeps its tables of built-in functions, which take most of a first compile, while one is alive.
        self._compiler = self._pointer("compiler_initialize")

    def has(self, setting: Setting) -> bool:
        return hasattr(self._library, f"shaderc_compile_options_set_{setting[0]!s}")

    def compile(
        self,
        name: str,
        text: bytes,
        kind: int,
        include: Include,
        defines: Iterable[tuple[str, str]] = (),
        settings: Iterable[Setting] = (),
        entry_point: str = "main",
        into: str = "spv",
    ) -> Result:
        """`into` may also be `spv_assembly` or `preprocessed_text`. No file is opened."""
        includer = _Includer(include)
        callbacks = _Resolve(includer.resolve), _Release(lambda _, address: includer.held.pop(address, None))
        options = self._pointer("compile_options_initialize")
        for macro, value in defines:
            self._call(
                "compile_options_add_macro_definition", options, *_sized(_encoded(macro)), *_sized(_encoded(value))
            )
        for setter, *arguments in settings:
            self._call(f"compile_options_set_{setter!s}", options, *arguments)
        self._call("compile_options_set_include_callbacks", options, *callbacks, None)
        names = _encoded(name), _encoded(entry_point)
        result = self._pointer(f"compile_into_{into}", self._compiler, *_sized(text), kind, *names, options)
        try:
            if includer.error:
                raise includer.error
            status = self._call("result_get_compilation_status", result)
            log = _decoded(ctypes.string_at(self._pointer("result_get_error_message", result)))
            if status == _INTERNAL_ERROR and not log:  # It caught an exception, and throws only for this.
                raise MemoryError
            if status:
                return Result(None, log)
            size = self._call("result_get_length", result)
            return Result(ctypes.string_at(self._pointer("result_get_bytes", result), size) if size else b"", log)
        finally:
            self._call("result_release", result)
            self._call("compile_options_release", options)

    def _call(self, name: str, *arguments: object) -> int:
        return int(getattr(self._library, f"shaderc_{name}")(*arguments))

    def _pointer(self, name: str, *arguments: object) -> c_void_p:
        function = getattr(self._library, f"shaderc_{name}")
        function.restype = c_void_p
        if not (address := function(*arguments)):
            raise MemoryError
        return c_void_p(address)


class _Includer:
    def __init__(self, include: Include) -> None:
        self.held: dict[int, _Included] = {}
        self.error: BaseException | None = None
        self._include = include
        self._nothing = _Included(b"", 0, b"", 0)

    def resolve(self, _: int, wanted: bytes, is_in_brackets: int, includer: bytes, depth: int) -> int:
        try:
            spelling = f"<{_decoded(wanted)}>" if is_in_brackets else f'"{_decoded(wanted)}"'
            name, text = self._include(spelling, _decoded(includer), depth)
            included = _Included(*_sized(_encoded(name)), *_sized(text))
            self.held[ctypes.addressof(included)] = included
        except BaseException as error:  # It cannot pass through the library, so it is raised afterwards.
            self.error, included = error, self._nothing
        return ctypes.addressof(included)


def _sized(data: bytes) -> tuple[bytes, c_size_t]:
    return data, c_size_t(len(data))


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _decoded(data: bytes) -> str:
    return data.decode(errors="surrogateescape")
