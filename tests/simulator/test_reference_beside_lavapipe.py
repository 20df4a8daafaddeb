"""The reference computes what lavapipe does, in real draws and dispatches, on inputs from the verifier's trials."""

import functools
from pathlib import Path
from random import Random

import pytest

from support import corpus, mutation, tools
from support.beside_lavapipe.judge import adapted, experiments
from support.beside_lavapipe.reflection import NotApplicableError
from support.sampling import seeds

FOLDER = Path(__file__).with_name("shaders")
ENV = "vulkan1.3"
LARGEST_REAL = 1500  # In instructions. The driver takes seconds to compile more.
REFUSED = {"real/naga/shadow.spv"}  # Mesa refuses a BufferBlock in the StorageBuffer class.


@functools.cache
def compiled(name):
    return tools.glslang(FOLDER / name, env=ENV)


@functools.cache
def runs_of(name):
    return experiments(compiled(name), seeds(3, 8), levels=4 if name in ("levels.frag", "cubes.frag") else 0)


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.iterdir()))
def test_our_own_shaders(name):
    assert len(runs_of(name)) >= 3
    assert max(run.expectation.judged_share for run in runs_of(name)) > 0.9
    for run in runs_of(name):
        assert run.disagreement() == ""


@pytest.mark.parametrize("name", ["transform.vert", "strips.geom", "discard.frag", "storage_images.comp"])
def test_a_driver_that_ran_another_shader_would_be_noticed(name):
    kind = "branches" if name == "discard.frag" else "constant"
    mutant = next(each for each in mutation.mutants(compiled(name), ENV, Random(0), 1) if each.kind == kind)
    assert any(run.disagreement(adapted(mutant.spirv)) for run in runs_of(name)), mutant.change


@pytest.mark.parametrize(("stage", "usual"), [("vertex", 12), ("geometry", 3), ("fragment", 12), ("compute", 8)])
def test_real_shaders(stage, usual):
    rows = [row for row in corpus.modules("real/", valid=True) if row.stages == (stage,)]
    rows = [row for row in rows if row.instructions <= LARGEST_REAL and row.path not in REFUSED]
    wanted, judged = seeds(usual, 100), 0
    for row in Random(0).sample(rows, len(rows)):
        try:
            runs = experiments(row.spirv(), 2)
        except NotApplicableError:
            continue
        for run in runs:
            assert run.disagreement() == "", row.path
        if (judged := judged + 1) == wanted:
            break
    assert judged >= min(wanted, len(rows) // 2)
