"""Sound compiles are never a mismatch, and most are verified. WAVEMILL_FULL=1 runs every module, not a sample."""

import os
from pathlib import Path

import wavec
from benchmarks import verdicts
from support import corpus, random_programs, tools
from support.simulation import shader

SHADERS = Path(__file__).parents[1] / "shaders"
TARGETS = ("gfx10-wave32", "gfx9", "simd32", "vec4", "wave4")
IS_FULL = bool(os.environ.get("WAVEMILL_FULL"))


def sample(items, step):
    return items if IS_FULL else items[::step]


def is_verified(name, spirv, number, env=None):
    entry_points = wavec.compile(spirv, env=env, target=TARGETS[number % len(TARGETS)], verify=True).entry_points
    for result in (entry_point.verification for entry_point in entry_points):
        assert result.verdict != "mismatch", f"{name}: {result.reason}"
        assert "internal error" not in result.reason, f"{name}: {result.reason}"
        assert bool(result.reason) == (result.verdict != "verified"), name
    return all(entry_point.verdict == "verified" for entry_point in entry_points)


def share_verified(rows):
    return sum(is_verified(row.path, row.spirv(), number, row.env) for number, row in enumerate(rows)) / len(rows)


def test_real_shaders():
    assert share_verified(sample(corpus.modules("real/", valid=True), 9)) >= 0.95


def test_assembly_of_other_compilers():
    assert share_verified(sample(corpus.modules("asm/", valid=True), 5)) >= 0.7


def test_odd_modules():
    cases = sample(corpus.suite("opt", valid=True), 9)
    assert sum(is_verified(case.name, case.spirv(), number, case.env) for number, case in enumerate(cases)) > 0


def test_our_shaders():
    files = sample(sorted(SHADERS.glob("*.comp")), 5)
    verified = [is_verified(file.name, tools.glslang(file), number) for number, file in enumerate(files)]
    assert sum(verified) >= 0.9 * len(files)


def test_random_programs():
    seeds = sample(range(300), 43)
    programs = [tools.glslang(random_programs.generate(seed), f"-I{SHADERS}") for seed in seeds]
    verified = [is_verified(f"seed {seed}", spirv, seed) for seed, spirv in zip(seeds, programs, strict=True)]
    assert sum(verified) >= 0.5 * len(seeds)


def test_the_benchmark_misses_its_target_when_nothing_is_verified(tmp_path, monkeypatch):
    monkeypatch.setattr(verdicts.gc, "freeze", lambda: None)
    (tmp_path / "unset.spv").write_bytes(shader("uint unset; data[id] = unset;"))
    assert [check.met for check in verdicts.run([tmp_path], False) if "%" in check.claim] == [False]
