import pytest

from support import aco
from wavec.backend.occupancy import occupancy
from wavec.targets.built_in import TARGETS

TARGET_OF = {("vega10", "64"): "gfx9", ("navi21", "32"): "gfx10-wave32", ("navi21", "64"): "gfx10-wave64"}


@pytest.mark.parametrize(
    ("target", "vgprs", "sgprs", "lds_bytes", "lanes", "waves"),
    [
        ("gfx9", 0, 0, 0, 1, 10),
        ("gfx9", 24, 80, 0, 64, 10),
        ("gfx9", 25, 80, 0, 64, 9),
        ("gfx9", 24, 81, 0, 64, 8),
        ("gfx9", 256, 16, 0, 64, 1),
        ("gfx9", 4, 16, 0, 128, 8),  # Sixteen workgroups of two waves.
        ("gfx9", 4, 16, 0, 1024, 8),  # Only whole workgroups fit.
        ("gfx9", 4, 16, 32768, 256, 2),
        ("gfx9", 4, 16, 32769, 256, 1),
        ("gfx9", 4, 16, 65537, 256, 0),
        ("gfx9", 128, 16, 0, 1024, 0),
        ("vec4", 4, 0, 0, 1024, 7),
        ("gfx10-wave32", 4, 16, 65537, 256, 0),
        ("gfx10-wave32", 64, 106, 0, 32, 16),
        ("gfx10-wave32", 65, 106, 0, 32, 12),
        ("gfx10-wave64", 65, 106, 0, 64, 7),
        ("gfx11-wave32", 97, 106, 0, 32, 12),
        ("gfx11-wave64", 49, 106, 0, 64, 12),
    ],
)
def test_each_limit(target, vgprs, sgprs, lds_bytes, lanes, waves):
    assert occupancy(TARGETS[target], vgprs, sgprs, lds_bytes, lanes) == waves


def test_acos_register_figures_give_its_occupancy():
    rows = aco.rows()
    assert len(rows) > 2500
    for row in rows:
        target = TARGETS[TARGET_OF[row["family"], row["wave_size"]]]
        # The table has no workgroup sizes, and they matter only for the shader that LDS limits.
        lanes = 256 if "particle_calculate" in row["path"] else 1
        lds_bytes = int(row["lds_bytes"]) if lanes > 1 else 0
        found = occupancy(target, int(row["vgprs"]), int(row["sgprs"]), lds_bytes, lanes)
        assert found == int(row["waves_per_simd"]), row
