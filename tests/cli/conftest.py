import io
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import wavec
from wavec.cli import main

SAMPLE = Path(__file__).parents[1] / "text" / "sample.spvasm"


@pytest.fixture
def sample(tmp_path, monkeypatch):
    """A fresh working folder that holds one valid shader, as a.spvasm and as a.spv."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "a.spvasm")
    text = SAMPLE.read_text(encoding="utf-8")
    spirv = wavec.assemble(text)
    Path("a.spv").write_bytes(spirv)
    return SimpleNamespace(text=text, spirv=spirv)


@pytest.fixture
def run(sample, capfdbinary, monkeypatch):
    def run_wavec(*arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main(arguments)
        except SystemExit as stop:
            status = stop.code
        out, err = capfdbinary.readouterr()
        return SimpleNamespace(status=status, out=out, err=err.decode())

    return run_wavec
