"""Map the source folders to packages, and compile wavec's hot packages with mypyc when building a wheel."""

import os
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
HOT_PACKAGES = ("spirv", "ir", "analysis", "passes", "validate", "text", "backend", "lint")
BUILD_FOLDER = ".build/setuptools"


def packages() -> list[str]:
    found = list(PACKAGE_FOLDERS)
    for package, folder in PACKAGE_FOLDERS.items():
        found += [f"{package}.{name}" for name in find_namespace_packages(folder)]
    return found


def hot_modules() -> list[str]:
    """Generated tables stay interpreted: they run once, and would take long to compile."""
    return sorted(
        str(path)
        for package in HOT_PACKAGES
        for path in Path(PACKAGE_FOLDERS["wavec"], package).rglob("*.py")
        if path.name != "__init__.py" and not path.read_bytes().startswith(b"# Generated")
    )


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
        # Silent, because the modules that stay interpreted import NumPy, which an isolated build lacks.
        [f"--cache-dir={BUILD_FOLDER}/mypy", "--follow-imports=silent", *hot_modules()],
        opt_level=level,
        debug_level="0",
        multi_file=True,
        group_name="wavec._native",
        target_dir=c_folder,
    )
    for extension in compiled:
        extension.depends.append("setup.py")
        extension.include_dirs.append(f"{c_folder}/wavec")  # Where mypyc puts the headers of a dotted group.
    return compiled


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


class ParallelBuildExt(build_ext):
    """setuptools builds extensions side by side but their files one by one, and nearly all our C is in one."""

    def build_extensions(self) -> None:
        self.parallel = os.cpu_count()
        compile_in_turn = self.compiler.compile
        with ThreadPoolExecutor(self.parallel) as pool:

            def compile_together(sources: Sequence[str], **options: Any) -> list[str]:
                largest_first = sorted(sources, key=os.path.getsize, reverse=True)
                return list(pool.map(lambda source: compile_in_turn([source], **options)[0], largest_first))

            self.compiler.compile = compile_together
            super().build_extensions()


setup(
    packages=packages(),
    package_dir=PACKAGE_FOLDERS,
    package_data={"": ["*"]},
    exclude_package_data={"": ["*.pyc", "*.so"]},
    include_package_data=False,
    ext_modules=extensions(),
    cmdclass={"build": Build, "build_ext": ParallelBuildExt},
    options={"build": {"build_base": BUILD_FOLDER}},
)
