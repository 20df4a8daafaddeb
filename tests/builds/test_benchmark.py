"""The benchmark of builds still runs its commands. Its timings are never judged here."""

import pytest

from benchmarks import builds
from support import shaderc
from tests.service.helpers import write_files
from tests.sources.helpers import as_bytes, compute


def test_both_sides_get_a_variants_defines_and_includes(tmp_path):
    shaderc.library()
    if not (builds._BIN / "wavemill-glslc").exists():
        pytest.skip("the wheel is not installed")
    files = {
        "a.comp": compute("value = N + M;", "#include <n.h>"),
        "lib/n.h": "#define N 1\n",
        "wavemill.toml": '[[shader]]\npath = "a.comp"\ninclude = "lib"\n'
        'variants = [{ name = "v", defines = { M = 2 } }]',
    }
    time, size = builds._against_glslc(write_files(tmp_path / "in", as_bytes(files)), tmp_path, 1, 1)
    assert "in total" in time.measured and 0.5 < float(size.measured.removesuffix("x")) < 1.5
