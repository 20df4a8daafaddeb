"""Map the source folders to packages, and compile most of wavec when building a wheel."""

import itertools
import os
import runpy
import shutil
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from setuptools import Distribution, Extension, find_namespace_packages, setup
from setuptools.command.build import build
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

PACKAGE_FOLDERS = {
    "wavec": "compiler/wavec",
    "wavemill": "service/wavemill",
    "wavemill_workers": "workers/wavemill_workers",
    "wavemill_migrations": "migrations",
}
# What mypyc compiles, as packages or modules of wavec. The longest entry that matches a module decides.
IS_COMPILED = {
    "spirv": True,
    "ir": True,
    "text": True,
    "analysis": True,
    "validator": True,
    "backend": True,
    "passes": True,
    "linter": True,
    "linter.by_running": False,
    "simulator.code": True,
    "simulator.device": True,
    "simulator.number_types": True,
    "simulator.reference": True,
    "simulator.wave": True,
    # Generated tables run once, and would take long to compile.
    "spirv.enums": False,
    "spirv.op": False,
    "spirv.tables": False,
    # Clients use these on a file's name and first bytes, and should not have to load the compiler for it.
    "spirv.foreign": False,
    "text.loading": False,
}
BUILD_FOLDER = ".build/setuptools"
UNIT_BYTES = 1_500_000  # Of C for one run of the compiler: enough to make up for reading the headers.
# mypyc 2.5 puts off freeing any object that lies deep in a chain, by way of the garbage collector's header. An object
# of an acyclic class has no such header, so that would overwrite its neighbour. This frees those at once.
PRELUDE = """\
#include <Python.h>
#include <CPy.h>
#undef CPy_TRASHCAN_BEGIN
#define CPy_TRASHCAN_BEGIN(op, dealloc) Py_TRASHCAN_BEGIN(op, (PyType_IS_GC(Py_TYPE(op)) ? (destructor)dealloc : NULL))
"""
# Reading a list is the commonest call into mypyc's runtime. A tagged index is twice the number, or odd if that is huge.
PRELUDE += """\
#ifndef Py_GIL_DISABLED
static inline __attribute__((always_inline)) PyObject *list_item(PyObject *list, CPyTagged index) {
    int is_plain = !(index & 1) && (index >> 1) < (size_t)Py_SIZE(list);
    return __builtin_expect(is_plain, 1) ? Py_NewRef(PyList_GET_ITEM(list, index >> 1)) : CPyList_GetItem(list, index);
}
#define CPyList_GetItem list_item
#define CPyList_GetItemShort list_item
#endif
"""


def packages() -> list[str]:
    found = list(PACKAGE_FOLDERS)
    for package, folder in PACKAGE_FOLDERS.items():
        found += [f"{package}.{name}" for name in find_namespace_packages(folder)]
    return found


def is_compiled(module: str) -> bool:
    entries = [entry for entry in IS_COMPILED if f"{module}.".startswith(f"{entry}.")]
    return bool(entries) and IS_COMPILED[max(entries, key=len)]


def compiled_files() -> list[str]:
    root = Path(PACKAGE_FOLDERS["wavec"])
    modules = {path: ".".join(path.relative_to(root).with_suffix("").parts) for path in root.rglob("[!_]*.py")}
    return sorted(str(path) for path, module in modules.items() if is_compiled(module))


def can_build_extensions() -> bool:
    """Try an empty extension first, so that an error in the real build is never taken for a missing compiler."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return NULL; }\n")
        command = build_ext(Distribution({"ext_modules": [Extension("probe", [str(source)])]}))
        command.build_lib = command.build_temp = folder
        command.ensure_finalized()
        try:
            command.run()
        except (BaseError, CCompilerError, OSError) as error:
            print(f"warning: no working C compiler, so wavec will be interpreted and slower: {error}", file=sys.stderr)
            return False
    return True


def extensions() -> list[Extension]:
    # An editable install stays interpreted, so that no stale binary shadows an edit.
    if "bdist_wheel" not in sys.argv or not can_build_extensions():
        return []
    from mypyc.build import mypycify

    level = os.environ.get("MYPYC_OPT_LEVEL", "1")
    c_folder = f"{BUILD_FOLDER}/c-O{level}"
    compiled = mypycify(
        [f"--cache-dir={BUILD_FOLDER}/mypy", "--follow-imports=silent", *compiled_files()],
        opt_level=level,
        debug_level="0",
        multi_file=True,
        group_name="wavec._native",
        target_dir=c_folder,
    )
    for extension in compiled:
        extension.depends.append("setup.py")
        extension.extra_compile_args += ["-fno-plt"] if sys.platform == "linux" else []
        extension.include_dirs.append(f"{c_folder}/wavec")  # Where mypyc puts the headers of a dotted group.
    return [engine_extension(level), *compiled]


def engine_extension(level: str) -> Extension:
    """mypyc checks each index and each result, which makes a loop over lanes ten times as slow as Cython's."""
    from Cython.Build import cythonize

    recipe = runpy.run_path("scripts/engine_source.py")
    source = Path(BUILD_FOLDER, "engine/entry.pyx")
    source.parent.mkdir(parents=True, exist_ok=True)
    write_if_changed(source, recipe["engine_source"]())
    flags = [] if sys.platform == "win32" else recipe["C_FLAGS"] + ["-O0"] * (level == "0")
    extension = Extension(recipe["MODULE"], [str(source)], extra_compile_args=flags)
    return cythonize([extension], compiler_directives=recipe["DIRECTIVES"], quiet=True)[0]


def write_if_changed(path: Path, text: str) -> None:
    """The file keeps its date while it is the same, so that nothing is built in vain."""
    if not path.exists() or path.read_text("utf-8") != text:
        path.write_text(text, "utf-8")


class Build(build):
    def run(self) -> None:
        super().run()
        # The folder outlives a build, and what an earlier one left there would get into the wheel.
        current = {
            Path(file) for name in self.get_sub_commands() for file in self.get_finalized_command(name).get_outputs()
        }
        for file in Path(self.build_lib).rglob("*"):
            if file.is_file() and file not in current:
                file.unlink()


def write_unit(path: Path, prelude: str, sources: Sequence[str]) -> str:
    """A C file that includes others."""
    text = prelude
    for number, source in enumerate(sources):
        # Each of mypyc's shims has a spare function of this name.
        text += f"#undef PyInit___init__\n#define PyInit___init__ spare_{number}\n"
        text += f'#include "{Path(source).relative_to(path.parent).as_posix()}"\n'
    write_if_changed(path, text)
    return str(path)


def join_sources(extension: Extension, sources: Sequence[str], prelude: str = "") -> None:
    """Give `extension` these sources in a few large files, since Python's and mypyc's headers cost more than most."""
    sources = sorted(sources)
    starts = itertools.accumulate(map(os.path.getsize, sources), initial=0)
    groups = itertools.groupby(zip(sources, starts, strict=False), key=lambda pair: pair[1] // UNIT_BYTES)
    folder = Path(os.path.commonpath([Path(source).parent for source in sources]))
    extension.depends += sources
    extension.sources = [
        write_unit(folder / f"unit-{number}.c", prelude, [source for source, _ in group]) for number, group in groups
    ]


class QuickBuildExt(build_ext):
    """mypyc makes one library with all the code, and for each module a shim that loads it from there."""

    def build_extensions(self) -> None:
        if not self.extensions:
            return
        extensions = engine, library, *shims = self.extensions
        runtime = [source for source in library.sources if not Path(source).name.startswith("__native")]
        join_sources(library, [source for source in library.sources if source not in runtime], PRELUDE)
        library.sources += runtime
        # One file can be the shim of all modules in a package, as each is found by its own name.
        packages: dict[str, list[Extension]] = {}
        for shim in shims:
            packages.setdefault(shim.name.rpartition(".")[0], []).append(shim)
        for members in packages.values():
            join_sources(members[0], [shim.sources[0] for shim in members])
        self.extensions = [engine, library, *(members[0] for members in packages.values())]
        self._build_in_parallel()
        self.extensions = extensions
        for first, *others in packages.values():
            for shim in others:
                shutil.copy(self.get_ext_fullpath(first.name), self.get_ext_fullpath(shim.name))

    def _build_in_parallel(self) -> None:
        """setuptools builds extensions side by side but their files one by one, and nearly all our C is in one."""
        self.parallel = os.cpu_count()
        compile_in_turn = self.compiler.compile
        with ThreadPoolExecutor(self.parallel) as pool:

            def compile_together(sources: Sequence[str], **options: Any) -> list[str]:
                return list(pool.map(lambda source: compile_in_turn([source], **options)[0], sources))

            self.compiler.compile = compile_together
            super().build_extensions()


setup(
    packages=packages(),
    package_dir=PACKAGE_FOLDERS,
    package_data={"": ["*"]},
    exclude_package_data={"": ["*.pyc", "*.so"]},
    # CMake looks under the prefix of each folder on PATH.
    data_files=[("share/cmake/Wavemill", ["service/wavemill/cli/cmake/WavemillConfig.cmake"])],
    include_package_data=False,
    ext_modules=extensions(),
    cmdclass={"build": Build, "build_ext": QuickBuildExt},
    options={"build": {"build_base": BUILD_FOLDER}},
)
