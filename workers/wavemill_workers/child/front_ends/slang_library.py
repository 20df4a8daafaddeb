"""In the compile child: call Slang's library, which sees only the files that it is handed and can load no other."""

import ctypes
import posixpath
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_size_t, c_void_p
from typing import Any, NamedTuple

_OK = 0
_NO_INTERFACE = ctypes.c_int32(0x80004002).value
_NOT_IMPLEMENTED = ctypes.c_int32(0x80004001).value
_NOT_FOUND = ctypes.c_int32(0x82000005).value
_IS_FILE = 1
_SPIRV_OPT = 11
_UNKNOWN, _CASTABLE = "00000000-0000-0000-c000-000000000046", "87ede0e1-4852-44b0-8bf2-cb31874de239"
_FILE_SYSTEM, _EXTENDED_FILE_SYSTEM = "003a09fc-3a4d-4ba0-ad60-1fd863a915ab", "5fb632d2-979d-4481-9fee-663c3f1449e1"
_LIBRARY_LOADER = "6264ab2b-a3e8-4a06-97f1-49bc2d2ab14d"
_OUT = POINTER(c_void_p)
_LANGUAGES = {"slang": 1, "hlsl": 2}
_STAGES = "vert tesc tese geom frag comp rgen rint rahit rchit rmiss rcall mesh task".split()
"""In Slang's order, from 1."""

_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "slang_createBlob": (c_void_p, c_char_p, c_size_t),
    "slang_createGlobalSession2": (c_int, c_void_p, _OUT),
    "spSessionCheckPassThroughSupport": (c_int, c_void_p, c_int),
    "spSessionSetSharedLibraryLoader": (None, c_void_p, c_void_p),
    "spCreateCompileRequest": (c_void_p, c_void_p),
    "spDestroyCompileRequest": (None, c_void_p),
    "spSetFileSystem": (None, c_void_p, c_void_p),
    "spProcessCommandLineArguments": (c_int, c_void_p, c_void_p, c_int),
    "spAddSearchPath": (None, c_void_p, c_char_p),
    "spAddPreprocessorDefine": (None, c_void_p, c_char_p, c_char_p),
    "spAddTranslationUnit": (c_int, c_void_p, c_int, c_char_p),
    "spAddTranslationUnitSourceFile": (None, c_void_p, c_int, c_char_p),
    "spAddEntryPoint": (c_int, c_void_p, c_int, c_char_p, c_int),
    "spCompile": (c_int, c_void_p),
    "spGetDiagnosticOutput": (c_char_p, c_void_p),
    "spGetCompileRequestCode": (c_void_p, c_void_p, POINTER(c_size_t)),
    "spGetReflection": (c_void_p, c_void_p),
    "spReflection_getEntryPointCount": (c_size_t, c_void_p),
    "spReflection_getEntryPointByIndex": (c_void_p, c_void_p, c_size_t),
    "spReflectionEntryPoint_getName": (c_char_p, c_void_p),
    "spReflectionEntryPoint_getStage": (c_int, c_void_p),
}


class Job(NamedTuple):
    path: str
    files: Mapping[str, bytes]
    language: str
    folders: Sequence[str]
    defines: Mapping[str, str]
    flags: Sequence[str]
    """As slangc takes them. Some would open files, so they must have been checked."""


class FlagError(Exception):
    """Its argument is the log."""


class Compiled(NamedTuple):
    spirv: bytes | None
    log: str


class _Object:
    """A COM object whose life Python decides. Each method is its function, its result type and its argument types."""

    def __init__(self, interfaces: Sequence[str], methods: Sequence[tuple[Any, ...]]) -> None:
        self._interfaces = {uuid.UUID(name).bytes_le for name in (_UNKNOWN, *interfaces)}
        counting = (lambda this: 1, c_int)
        self._methods = [
            CFUNCTYPE(result, c_void_p, *arguments)(function)
            for function, result, *arguments in [(self._query, c_int, c_void_p, _OUT), counting, counting, *methods]
        ]
        self._table = (c_void_p * len(self._methods))(*(ctypes.cast(method, c_void_p) for method in self._methods))
        self._instance = c_void_p(ctypes.addressof(self._table))
        self.address = ctypes.addressof(self._instance)

    def cast(self, this: int, interface: int) -> int | None:
        return this if ctypes.string_at(interface, 16) in self._interfaces else None

    def _query(self, this: int, interface: int, out: Any) -> int:
        out[0] = self.cast(this, interface)
        return _OK if out[0] else _NO_INTERFACE


class _FileSystem(_Object):
    """Slang's own wrapper of a simpler one would take two equal files in different folders for one."""

    def __init__(self, files: Mapping[str, bytes], make_blob: Callable[[bytes, int], int]) -> None:
        # Slang trusts a precompiled module, and would prefer it to the source.
        self._files = {path.encode(): content for path, content in files.items() if not path.endswith(".slang-module")}
        self._make_blob = make_blob
        methods = [
            (self.cast, c_void_p, c_void_p),
            (self._load, c_int, c_char_p, _OUT),
            (lambda this, path, out: self._give(_plain(path), out), c_int, c_char_p, _OUT),  # Its identity.
            (self._combine, c_int, c_int, c_char_p, c_char_p, _OUT),
            (self._path_type, c_int, c_char_p, POINTER(c_int)),
            (lambda this, kind, path, out: self._give(_plain(path), out), c_int, c_int, c_char_p, _OUT),
            (lambda this: None, None),  # Clear the cache.
            (lambda this: _NOT_IMPLEMENTED, c_int),  # List a folder.
            (lambda this: 0, c_int),  # These paths mean nothing to the operating system.
        ]
        super().__init__([_CASTABLE, _FILE_SYSTEM, _EXTENDED_FILE_SYSTEM], methods)

    def _load(self, this: int, path: bytes, out: Any) -> int:
        content = self._files.get(_plain(path))
        return _NOT_FOUND if content is None else self._give(content or b"\n", out)  # A blob cannot be empty.

    def _combine(self, this: int, start_type: int, start: bytes, path: bytes, out: Any) -> int:
        return self._give(
            _plain(posixpath.join(posixpath.dirname(start) if start_type == _IS_FILE else start, path)), out
        )

    def _path_type(self, this: int, path: bytes, out: Any) -> int:
        out[0] = _IS_FILE
        return _OK if _plain(path) in self._files else _NOT_FOUND

    def _give(self, content: bytes, out: Any) -> int:
        out[0] = self._make_blob(content, len(content))
        return _OK


def _plain(path: bytes) -> bytes:
    return posixpath.normpath(path.replace(b"\\", b"/"))


class SlangLibrary:
    def __init__(self, path: str, *, with_glsl: bool = False) -> None:
        """`with_glsl` loads the module that `import glsl` names, which lies beside the library."""
        self._library = library = ctypes.CDLL(path)
        for name, (result, *arguments) in _SIGNATURES.items():
            if not (function := getattr(library, name, None)):
                raise OSError(f"{path} lacks {name}; install the slangpy that `wavemill[slang]` asks for")
            function.restype, function.argtypes = result, arguments
        description = (ctypes.c_uint32 * 20)(80, 0, 2025, with_glsl)  # Its size, the API's version and the language's.
        self._session = c_void_p()
        if library.slang_createGlobalSession2(description, byref(self._session)) < _OK:
            raise OSError(f"{path} cannot start")
        self._loader = _Object([_LIBRARY_LOADER], [(lambda this: _NOT_FOUND, c_int)])
        library.spSessionSetSharedLibraryLoader(self._session, self._loader.address)
        # Otherwise the first compile would look for spirv-opt, and fail for the lack of it.
        library.spSessionCheckPassThroughSupport(self._session, _SPIRV_OPT)

    def compile(self, job: Job, entry_points: Mapping[str, str]) -> Compiled:
        """Entry points have their stages. With none, the module has all that are marked with `[shader(...)]`."""
        library, size = self._library, c_size_t()
        with self._compiled(job, entry_points) as (request, is_sound):
            code = is_sound and library.spGetCompileRequestCode(request, byref(size))
            return Compiled(ctypes.string_at(code, size.value) if code else None, self._log(request))

    def marked(self, job: Job) -> tuple[dict[str, str] | None, str]:
        """The stages of the marked entry points, or None if the source has errors; and the log."""
        library = self._library
        with self._compiled(job._replace(flags=[*job.flags, "-skip-codegen"]), {}) as (request, is_sound):
            if not (program := is_sound and library.spGetReflection(request)):
                return None, self._log(request)
            stages = {}
            for index in range(library.spReflection_getEntryPointCount(program)):
                entry_point = library.spReflection_getEntryPointByIndex(program, index)
                if 0 < (stage := library.spReflectionEntryPoint_getStage(entry_point)) <= len(_STAGES):
                    name = library.spReflectionEntryPoint_getName(entry_point).decode(errors="replace")
                    stages[name] = _STAGES[stage - 1]
            return stages, self._log(request)

    @contextmanager
    def _compiled(self, job: Job, entry_points: Mapping[str, str]) -> Iterator[tuple[int, bool]]:
        library = self._library
        file_system = _FileSystem(job.files, library.slang_createBlob)
        request = library.spCreateCompileRequest(self._session)
        try:
            library.spSetFileSystem(request, file_system.address)
            words = (c_char_p * len(job.flags))(*map(str.encode, job.flags))
            if library.spProcessCommandLineArguments(request, words, len(words)) < _OK:
                raise FlagError(self._log(request))
            for folder in job.folders:
                library.spAddSearchPath(request, folder.encode())
            for name, value in job.defines.items():
                library.spAddPreprocessorDefine(request, name.encode(), value.encode())
            unit = library.spAddTranslationUnit(request, _LANGUAGES[job.language], None)
            library.spAddTranslationUnitSourceFile(request, unit, job.path.encode())
            for name, stage in entry_points.items():
                library.spAddEntryPoint(request, unit, name.encode(), _STAGES.index(stage) + 1)
            yield request, library.spCompile(request) >= _OK
        finally:
            library.spDestroyCompileRequest(request)

    def _log(self, request: int) -> str:
        return (self._library.spGetDiagnosticOutput(request) or b"").decode(errors="replace")
