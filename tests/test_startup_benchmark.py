"""The benchmark of whole commands still runs them. Its timings are never judged here."""

from benchmarks import startup
from support import corpus


def test_both_sides_write_every_module(tmp_path):
    rows = list({row.env: row for row in corpus.modules("real/sascha-willems", valid=True)}.values())
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    for folder in (ours, theirs):
        folder.mkdir()
    startup._wavemill_run(rows, startup._copy(rows, tmp_path / "in"), 1, ours)
    startup._peer_run(rows, 1, theirs)
    assert len(list(ours.rglob("*.spv"))) == len(list(theirs.rglob("*.spv"))) == len(rows) > 1
    assert startup._one_file(rows, starts=1).measured.endswith(" ms")
