"""`wavec reduce --mismatch` ends with a few instructions that show the same fault, and no other."""

import shlex
import sys
from pathlib import Path

import pytest

import wavec
from benchmarks import reduction
from support import tools
from support.counting import instructions
from support.simulation import shader
from verify import planted_faults
from verify.test_planted_faults import COMPUTE, FRAGMENT
from wavec.backend import program as wave
from wavec.backend.allocate import allocate
from wavec.driver.job import Job
from wavec.reducer.behaviours.mismatch import Mismatch
from wavec.spirv import op
from wavec.targets.environment import parse_environment
from wavec.verifier import subjects
from wavec.verifier.originals import Conditions

SHIFT = "data[id] = uint((int(data[id]) - 9) >> 1);"
# It turns every OpIMul into an OpIAdd, and starts in a few milliseconds.
FAULTY = """from array import array
import sys
words = array("I", open(sys.argv[1], "rb").read())
open(sys.argv[2], "wb").write(array("I", [5 << 16 | 128 if word == 5 << 16 | 132 else word for word in words]))
"""


def reduced(run, spirv, *flags):
    Path("large.spv").write_bytes(spirv)
    done = run("reduce", "large.spv", "-o", "small.spv", "--mismatch", *flags)
    assert done.status == 0, done.err
    small = Path("small.spv").read_bytes()
    tools.assert_valid(small)
    assert len(list(instructions(small))) < 50
    return small


def blamed(spirv, **options):
    return wavec.compile(spirv, verify=True, **options).entry_points[0].verification.guilty_pass


@pytest.mark.parametrize(
    ("fault", "stage", "flags"),
    [
        ("arguments_in_reverse", "comp", ["-gVS"]),
        ("back_edge_is_ignored", "comp", []),
        ("barrier_is_dead", "comp", []),
        ("matrix_product_commutes", "frag", ["-g"]),
        ("kill_becomes_a_return", "frag", []),
    ],
)
def test_a_planted_fault_is_all_that_is_left(run, fault, stage, flags):
    spirv = tools.glslang(COMPUTE if stage == "comp" else FRAGMENT, *flags, stage=stage)
    with pytest.MonkeyPatch.context() as patch:
        guilty = planted_faults.plant(patch, fault)
        small = reduced(run, spirv)
        assert blamed(small) == guilty
    assert blamed(small) is None


def test_the_benchmark_plants_a_fault_and_checks_the_result(tmp_path, monkeypatch):
    monkeypatch.setattr(reduction, "_LARGE", 0)
    monkeypatch.setattr(reduction, "_FAULTS", {"swap": planted_faults.FAULTS["float_subtraction_commutes"]})
    (tmp_path / "a.spv").write_bytes(tools.glslang(FRAGMENT, stage="frag"))
    size, _, truth = reduction.run([tmp_path], 1, 0)
    assert size.met and truth.met


def test_the_same_input_gives_the_same_bytes(run, monkeypatch):
    planted_faults.plant(monkeypatch, "float_subtraction_commutes")
    spirv = tools.glslang(FRAGMENT, stage="frag")
    assert reduced(run, spirv) == reduced(run, spirv)


def test_a_fault_of_the_back_end_stays_one(run, monkeypatch):
    def allocate_badly(program):
        allocate(program)
        for each in program.code:
            each.number = op.FAdd if each.op == wave.ALU and each.number == op.FSub else each.number

    monkeypatch.setattr(subjects, "allocate", allocate_badly)
    small = reduced(run, tools.glslang(FRAGMENT, stage="frag"), "--target", "gfx9")
    assert blamed(small, target="gfx9") == "back-end"


def test_another_optimiser_is_judged_by_the_verifier(run):
    Path("my tool.py").write_text(FAULTY)
    command = f"{shlex.quote(sys.executable)} -IS 'my tool.py' {{in}} {{out}}"
    small = reduced(run, shader("data[id] = data[id] * 7u + id;"), "--optimizer", command)
    wrong = wavec.assemble(wavec.disassemble(small).replace("OpIMul", "OpIAdd"))
    assert wavec.verify(small, wrong)[0].verdict == "mismatch"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (None, "there is no mismatch to keep: compute 'main' is verified"),
        ("cp {in} {out}", "there is no mismatch to keep"),
        ("echo broken {in} {out}; exit 3", "exited with status 3, after printing:\nbroken"),
        ("true {in} {out}", "wrote nothing to {out}"),
        ("head -c 40 {in} > {out}", "output is invalid, which only --test can keep"),
    ],
)
def test_an_input_without_a_mismatch_is_refused(run, command, message):
    Path("sound.spv").write_bytes(shader(SHIFT))
    done = run("reduce", "sound.spv", "-o", "small.spv", "--mismatch", *(["--optimizer", command] if command else []))
    assert (done.status, Path("small.spv").exists()) == (1, False)
    assert done.err.startswith("sound.spv: error: ") and message in done.err


@pytest.mark.parametrize(
    ("body", "declarations", "is_kept"),
    [
        ("data[id] = uint((int(data[id]) - 99) >> 2);", "", True),
        ("data[id] = uint((int(data[id]) - 9) < 0);", "", False),
        ("int x; data[id] = uint(x >> 1);", "", False),
        ("data[0] = uint((int(id) - 99) >> 1);", "", False),
        (SHIFT + "if (id == 3u) barrier();", "", False),
        (SHIFT + "data[id] += tables[id & 1u].x;", "layout(binding = 1) buffer T { uint x; } tables[2];", False),
    ],
    ids=["same fault", "another pass", "undefined value", "race", "divergent barrier", "divergent descriptor"],
)
def test_a_candidate_cannot_slip_to_another_fault(monkeypatch, body, declarations, is_kept):
    planted_faults.plant(monkeypatch, "arithmetic_shift_becomes_logical")
    planted_faults.plant(monkeypatch, "arms_change_places")
    mismatch = Mismatch(shader(SHIFT), Job(parse_environment(None), None), None, Conditions())
    assert mismatch.confirms(shader(body, declarations)) == is_kept
