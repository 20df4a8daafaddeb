"""Targets that users define, and `wavec targets`."""

import json
import random
from pathlib import Path

import pytest

import wavec
from subgroups.suites import FULL
from wavec.cli import main
from wavec.targets import definitions
from wavec.targets.built_in import TARGETS, built_in_target
from wavec.targets.definitions import target_from_table, target_table
from wavec.targets.lookup import find_target

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.spv"))
TEXT = 'base = "SIMD8"\n\nwave_size = 64\nsubgroup_lowering = ["vote", "To-Scalar"]\n'


@pytest.mark.parametrize("name", TARGETS)
def test_a_built_in_target_loads_again_as_json_and_as_toml(name, tmp_path, capfd):
    assert main(["targets", name.upper(), "--json"]) == 0
    assert target_from_table(json.loads(capfd.readouterr().out)) == TARGETS[name]
    assert main(["targets", name]) == 0
    (tmp_path / "copy.toml").write_text(capfd.readouterr().out)
    assert find_target(tmp_path / "copy.toml") == TARGETS[name]


def test_all_targets_are_listed(capfd):
    assert main(["targets"]) == 0
    assert [line.split()[0] for line in capfd.readouterr().out.splitlines()[1:]] == list(TARGETS)
    assert main(["targets", "--json"]) == 0
    assert [table["name"] for table in json.loads(capfd.readouterr().out)] == list(TARGETS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_users_save_it(encoding, tmp_path):
    path = tmp_path / "My GPU.TOML"
    path.write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    target = find_target(str(path))
    assert (target.name, target.wave_size, target.ballot_bits, target.max_vgprs) == ("my-gpu", 64, 64, 128)
    assert target_table(target)["subgroup_lowering"] == ["to_scalar", "vote"]
    assert wavec.compile(EXAMPLES[0].read_bytes(), target=str(path)).target == "my-gpu"
    with pytest.raises(wavec.UsageError, match="unknown target"):
        built_in_target(str(path))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wavesize = 8", "unknown key 'wavesize'; did you mean wave_size?"),
        ("wave_size = 8", "has no vgprs_per_simd, vgpr_granule"),
        ('base = "gfx8"', "unknown base 'gfx8'; did you mean gfx9?"),
        ("wave_size = 12", "wave_size must be one of 1, 2, 4"),
        ("wave_size = true", "wave_size must be one of"),
        ("wave_size = 8\nWave-Size = 8", "wave_size is given twice"),
        ("lds_granule = 0", "lds_granule must be a whole number from 1 to"),
        ("max_vgprs = 64.0", "max_vgprs must be a whole number"),
        ("max_vgprs = 0x" + "f" * 9000, "not a huge number"),
        ("has_scalar_unit = 1", "has_scalar_unit must be true or false"),
        ('subgroup_lowering = "vote"', "subgroup_lowering must be a list"),
        ('subgroup_lowering = ["elekt"]', "did you mean elect?"),
        ('base = "vec4"\nwave_size = 2', "single_lane and vote_trivial, for which wave_size must be 1"),
        ('base = "gfx9"\nballot_bits = 32', "wave_size is 64, but may not exceed ballot_bits"),
        ('base = "gfx9"\nmax_vgprs = 512', "may not exceed vgprs_per_simd"),
        ('base = "gfx9"\nname = "SIMD8"', "a built-in target with other figures"),
        ('base = "gfx9"\nname = "a/b"', "name must be"),
        ("wave_size 8", "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("\udcff", "not valid TOML"),
        ("#" * 20_000, "at most 16384 bytes"),
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_a_bad_file_is_named_with_its_fault(text, message, tmp_path):
    path = tmp_path / "gpu.toml"
    path.write_text(text, errors="surrogateescape")
    with pytest.raises(wavec.UsageError) as raised:
        find_target(path)
    assert str(raised.value).startswith(f"{path}: ") and message in str(raised.value)


def test_a_missing_file_is_a_usage_error(tmp_path, capfd):
    assert main(["targets", str(tmp_path / "none.toml")]) == 2
    assert "none.toml: cannot read the target" in capfd.readouterr().err


@pytest.mark.parametrize("seed", range(300 if FULL else 6))
def test_no_target_at_the_edge_of_the_ranges_breaks_the_back_end(seed):
    rng = random.Random(seed)
    while True:
        table = {key: rng.choice(values) for key, values in (definitions._RANGES | definitions._CHOICES).items()}
        try:
            target = target_from_table(table | {"name": "edge", "base": rng.choice(["gfx9", "simd8"])})
            break
        except wavec.UsageError:
            continue
    for entry in wavec.compile(rng.choice(EXAMPLES).read_bytes(), target=target, verify=FULL).entry_points:
        assert entry.stats is not None or "registers" in entry.stats_error
        assert entry.verdict != "mismatch" and "internal" not in str(entry.verification)
