"""The real setup.py on a few lines of stand-in source, which build in seconds."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FUNCTION = "def successor(number: int) -> int:\n    return number + 1\n"
FILES = {
    "README.md": "",
    "compiler/wavec/__init__.py": "",
    "compiler/wavec/api.py": FUNCTION,
    "compiler/wavec/ir/__init__.py": "",
    "compiler/wavec/ir/kept.py": FUNCTION,
    "compiler/wavec/ir/deeper/__init__.py": "",
    "compiler/wavec/ir/deeper/removed.py": FUNCTION,
    "compiler/wavec/spirv/__init__.py": "",
    "compiler/wavec/spirv/words.py": FUNCTION,
    "compiler/wavec/spirv/tables.py": FUNCTION,
    "compiler/wavec/driver/__init__.py": "",
    "compiler/wavec/driver/job.py": FUNCTION,
    "compiler/wavec/spirv/enums.py": "",
    "compiler/wavec/spirv/op.py": "",
    "compiler/wavec/simulator/__init__.py": "",
    "compiler/wavec/simulator/engine/__init__.py": "",
    "compiler/wavec/simulator/engine/isa.py": "",
    "compiler/wavec/simulator/engine/native.pxi": "import cython\n",
    "compiler/wavec/simulator/engine/entry.py": FUNCTION,
    "service/wavemill/__init__.py": "",
    "service/wavemill/cli/cmake/WavemillConfig.cmake": "",
    "workers/wavemill_workers/__init__.py": "",
    "migrations/script.py.mako": "",
}


@pytest.fixture
def project(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "scripts").mkdir()
    for name in ("setup.py", "pyproject.toml", "LICENSE", "scripts/engine_source.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    return tmp_path


def build(project, **settings):
    """The names in the wheel."""
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", "dist", "."],
        cwd=project,
        env=os.environ | {"MYPYC_OPT_LEVEL": "0", **settings},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=True,
    )
    with zipfile.ZipFile(next((project / "dist").iterdir())) as wheel:
        return wheel.namelist()


def test_only_listed_modules_are_compiled_and_none_outlives_its_source(project):
    names = build(project)
    compiled = {name.partition(".")[0] for name in names if name.endswith(".so")}
    assert compiled == {
        "wavec/_native__mypyc",
        "wavec/ir/kept",
        "wavec/ir/deeper/removed",
        "wavec/spirv/words",
        "wavec/simulator/engine/entry",
    }
    assert "wavemill_migrations/script.py.mako" in names

    (project / "compiler/wavec/ir/deeper/removed.py").unlink()
    assert not [name for name in build(project) if "removed" in name]


def test_a_type_error_fails_the_build(project):
    (project / "compiler/wavec/ir/kept.py").write_text(FUNCTION.replace("number + 1", "'text'"))
    with pytest.raises(subprocess.CalledProcessError) as failure:
        build(project)
    assert "kept.py:2: error" in failure.value.stdout


def test_an_error_of_a_working_c_compiler_fails_the_build(project):
    with pytest.raises(subprocess.CalledProcessError) as failure:
        build(project, CFLAGS="-DCPyTagged=@")  # Breaks mypyc's C, and no other.
    assert "stray" in failure.value.stdout or "expected" in failure.value.stdout
