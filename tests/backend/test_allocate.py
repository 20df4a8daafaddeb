import pytest

import wavec
from support.wave_text import parse
from wavec.backend import program as wave
from wavec.backend.allocate import allocate
from wavec.targets.built_in import TARGETS


def allocated(text, variables=(), **limits):
    program, registers = parse(text, TARGETS["gfx9"]._replace(**limits))
    for name in variables:
        registers[name].is_variable = True
    allocate(program)
    return program, {name: reg.number for name, reg in registers.items()}


def count(program, kind):
    return sum(instruction.op == kind for instruction in program.code)


def test_a_destination_takes_a_dying_source():
    program, _ = allocated("va = MOVE 1; vb = IAdd va 1; vc = IAdd vb vb; OPAQUE vc")
    assert program.register_counts[wave.VECTOR] == 1


def test_a_value_from_before_nested_loops_lives_to_the_end_of_the_outer_one():
    _, at = allocated("va = MOVE 1; L0:; L1:; OPAQUE va; JUMP L1; vb = MOVE 2; OPAQUE vb; JUMP L0")
    assert at["va"] != at["vb"]


@pytest.mark.parametrize(("file", "shares"), [("s", False), ("m", False), ("v", True)])
def test_only_a_vector_result_of_a_loop_is_safe_from_later_trips(file, shares):
    text = f"L0:; {file}a = OPAQUE; OPAQUE {file}a; L1:; {file}b = OPAQUE; JUMP L1; JUMP L0; OPAQUE {file}b"
    _, at = allocated(text)
    assert (at[f"{file}a"] == at[f"{file}b"]) == shares


def test_a_variable_lives_through_the_loops_that_mention_it():
    text = "L0:; va = MOVE 1; OPAQUE va; vx = MOVE 2; OPAQUE vx; vb = MOVE 3; OPAQUE vb; JUMP L0"
    assert allocated(text)[0].register_counts[wave.VECTOR] == 1
    _, at = allocated(text, variables=["vx"])
    assert at["vx"] not in (at["va"], at["vb"])


LOOP = "vi = MOVE 0; L0:; vn = IAdd vi 1; {}; mx = SPLIT mc; JUMP_IF_NO_LANES L1; vi = MOVE vn; JUMP L0; L1:; {}"


@pytest.mark.parametrize(
    ("text", "copies"),
    [
        (LOOP.format("mc = ULessThan vn 9", ""), 0),
        (LOOP.format("mc = ULessThan vi 9", ""), 1),
        (LOOP.format("mc = ULessThan vn 9", "OPAQUE vi"), 1),
        (
            "mc = OPAQUE; mx = SPLIT mc; va = OPAQUE; vp = MOVE va; mx = SWAP mx; vb = OPAQUE; vp = MOVE vb; OPAQUE vp",
            0,
        ),
        ("mc = OPAQUE; vp = OPAQUE; va = OPAQUE; mx = SPLIT mc; vp = MOVE va; JOIN mx; OPAQUE vp", 1),
        ("vi = OPAQUE; L0:; L1:; vn = IAdd vi 1; JUMP L1; vi = MOVE vn; JUMP L0", 1),
        ("va = OPAQUE; vb = OPAQUE; L0:; vt = MOVE va; va = MOVE vb; vb = MOVE vt; JUMP L0", 3),
    ],
    ids=["counter", "old value read later", "lost copy", "if and else", "some lanes", "inner loop", "swap"],
)
def test_moves_go_only_where_that_is_safe(text, copies):
    program, _ = allocated(text)
    moves = [instruction for instruction in program.code if instruction.op == wave.MOVE]
    assert sum(move.sources[0].file == wave.VECTOR for move in moves) == copies


@pytest.mark.parametrize(
    ("between", "sums"), [("", 1), ("mx = SPLIT mc", 2), ("va = MOVE 3", 2), ("vb = MOVE 3", 2), ("L0:", 2)]
)
def test_arithmetic_is_reused_only_by_the_same_lanes_on_the_same_values(between, sums):
    program, _ = allocated(f"va mc = OPAQUE; vb = IAdd va 1; {between}; vc = IAdd va 1; OPAQUE vb vc")
    assert count(program, wave.ALU) == sums


def many_live(file, how_many):
    return "".join(f"{file}{n} = OPAQUE;" for n in range(how_many)) + "".join(
        f"OPAQUE {file}{n};" for n in range(how_many)
    )


def test_nothing_spills_at_the_limit():
    assert allocated(many_live("v", 8), max_vgprs=8)[0].spill_slots == [0, 0, 0]
    program, _ = allocated(many_live("v", 9), max_vgprs=8)
    assert program.register_counts[wave.VECTOR] == 8
    assert count(program, wave.SPILL) == count(program, wave.RELOAD) == program.spill_slots[wave.VECTOR] > 0


def test_a_large_workgroup_gets_fewer_registers_so_that_it_fits():
    program, _ = parse(many_live("v", 65))
    program.workgroup_size = (32, 32, 1)
    allocate(program)
    assert program.register_counts[wave.VECTOR] == 64


def test_masks_and_scalars_share_one_budget():
    program, _ = allocated(many_live("s", 20) + many_live("m", 20), max_sgprs=11)
    scalars, _, masks = program.register_counts
    assert scalars + 2 * masks == 11
    assert program.spill_slots[wave.SCALAR] and program.spill_slots[wave.MASK]


def test_a_value_that_a_loop_reads_is_spilled_last():
    text = "vhot = OPAQUE; vcold = OPAQUE; L0:; va = IAdd vhot 1; OPAQUE va; JUMP L0; OPAQUE vcold; OPAQUE vhot"
    kinds = [instruction.op for instruction in allocated(text, max_vgprs=2)[0].code]
    assert wave.RELOAD in kinds
    assert wave.RELOAD not in kinds[kinds.index(wave.LABEL) : kinds.index(wave.JUMP)]


def test_operands_that_cannot_fit_are_an_error():
    with pytest.raises(wavec.Error, match=r"'main' needs 3 vector registers .* gfx9 allows it 2"):
        allocated("va vb vc = OPAQUE; OPAQUE va vb vc", max_vgprs=2)


def test_loops_nested_a_thousand_deep():
    opening = "".join(f"s{n} = OPAQUE; v{n} = OPAQUE; L{n}:;" for n in range(1000))
    closing = "".join(f"OPAQUE s{n} v{n}; JUMP L{n};" for n in reversed(range(1000)))
    program, _ = allocated(opening + closing)
    assert program.register_counts == [102, 256, 0]
    assert program.spill_slots[wave.VECTOR] >= 1000 - 256
