import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
IN_A_TEST = "from support import tools\ndef test_it(): tools.find('no-such-tool')"
AT_IMPORT = "from support import tools\ntools.find('no-such-tool')"


@pytest.mark.parametrize("source", [IN_A_TEST, AT_IMPORT], ids=["test", "import"])
@pytest.mark.parametrize("ci", ["", "true"])
def test_a_missing_tool_skips_with_its_reason_but_fails_in_ci(tmp_path, source, ci):
    shutil.copy(TESTS / "conftest.py", tmp_path)
    (tmp_path / "test_needs_tool.py").write_text(source)
    (tmp_path / "test_plain.py").write_text("def test_it(): pass")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-rs"],
        cwd=tmp_path,
        env=os.environ | {"CI": ci, "PYTHONPATH": str(TESTS), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert "no-such-tool is not on PATH" in done.stdout
    assert (done.returncode != 0) == bool(ci)


def test_the_quick_run_leaves_out_tools_and_processes_but_no_failure(tmp_path):
    shutil.copy(TESTS / "conftest.py", tmp_path)
    sources = {
        "import": AT_IMPORT,
        "tool": IN_A_TEST.replace("no-such-tool", "sh"),
        "process": "import subprocess\ndef test_it(): subprocess.run('/bin/true')",
        "plain": "def test_it(): pass\ndef test_wrong(): assert False",
    }
    for name, source in sources.items():
        (tmp_path / f"test_{name}.py").write_text(source)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "support.quick"],
        cwd=tmp_path,
        env=os.environ | {"CI": "true", "PYTHONPATH": str(TESTS), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert "1 failed, 1 passed, 2 deselected" in done.stdout and "skipped" not in done.stdout
