"""A build of a front end as a toolchain."""

import json

from support import shaderc
from tests.service.helpers import assembly, wavemill, write_files
from tests.sources.helpers import as_bytes, compute

SPIN = "for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;) {}"


def test_the_gate_blames_a_slower_build_in_the_phase_front_end(workplace, store):
    files = {"in/a.comp": compute("value = N;"), "in/b.spvasm": assembly()}
    files["wavemill.toml"] = "[time]\nmax_rounds = 8\n[[shader]]\npath = '*.comp'\nmatrix.N = [1, 2]"
    write_files(workplace, as_bytes(files))
    slow = shaderc.wrapper(workplace / "libshaderc_slow.so", SPIN)
    arguments = "in", "--no-verify", "--json", "--base-toolchain", "builtin", "--toolchain", slow
    comparison = json.loads(wavemill("gate", *arguments, status=1)[0])
    assert comparison["head"]["front_end_toolchain"].startswith("glslang-")
    assert (comparison["head"]["toolchain"], comparison["remeasured_base_id"]) == (None, None)
    assert comparison["measurement"]["timed"] == 2
    assert {(each["metric"], each["phase"]) for each in comparison["regressions"]} == {("time", "front-end")}
    assert "compiles none of the run's sources" in wavemill("run", "in/b.spvasm", "--toolchain", slow, status=2)[1]
