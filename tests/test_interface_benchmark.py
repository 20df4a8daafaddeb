"""The benchmark of interfaces tells a module with another interface from one with the same."""

from benchmarks import interfaces
from tests.sources.front_ends import slang, source

TEXT = (
    '[[vk::binding({})]] RWBuffer<int> data;\n[shader("compute")] [numthreads(1, 1, 1)] void run() {{ data[0] = 1; }}'
)


def test_a_moved_binding_counts_against_it(tmp_path, capsys):
    for name, binding in {"same": 1, "moved": 2}.items():
        (tmp_path / f"{name}.slang").write_text(TEXT.format(binding))
        (tmp_path / f"{name}.comp.spv").write_bytes(slang().compile(source({"a.slang": TEXT.format(1)})).spirv)
    check = interfaces.run("slang", tmp_path)
    assert (check.measured, check.met) == ("1 of 2, 50.0%", False)
    assert "moved.slang: main has ['set 0 binding 2: " in capsys.readouterr().out
