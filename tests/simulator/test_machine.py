"""Registers, masks and scheduling, on programs written by hand, and what a run counts."""

import numpy as np
import pytest

from support.simulation import DATA, executable, executable_of, outputs, program, shader, words
from wavec.backend import program as isa
from wavec.backend.layout import UINT, Layout
from wavec.simulator import machine
from wavec.simulator.engine.entry import Engine
from wavec.simulator.engine.records import Options
from wavec.simulator.inputs import Inputs
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, ExecutionModel, StorageClass
from wavec.targets.built_in import TARGETS

FILES = {"s": isa.SCALAR, "v": isa.VECTOR, "m": isa.MASK}
ODD_LANES = ["v9 = BitwiseAnd v0 1", "m0 = INotEqual v9 0", "m1 = SPLIT m0"]
U = None


def run_lines(*lines):
    """Two waves of four lanes. `v0` starts as the vertex index, and `v1` is the result. `@n` is the `number`."""
    code = isa.Program("main", ExecutionModel.Vertex, TARGETS["wave4"])
    code.inputs, code.outputs = ([isa.Varying("", Layout(UINT, 4), 0)] for _ in range(2))
    code.inputs[0].built_in = BuiltIn.VertexIndex
    code.inputs[0].storage, code.outputs[0].storage = StorageClass.Input, StorageClass.Output
    code.outputs[0].slot, code.register_counts, code.spill_slots = (0, 0, 0), [10] * 3, [1] * 3
    code.input_bytes = code.output_bytes = 4

    def reg(name):
        return isa.Reg(isa.CONSTANT, int(name)) if name.isdigit() else isa.Reg(FILES[name[0]], int(name[1:]))

    for line in ("v0 = LOAD 0", *lines, "STORE 0 v1"):
        left, _, right = line.rpartition(" = ")
        name, *operands = right.removeprefix("scalar ").split()
        number = int(operands.pop()[1:]) if operands and operands[-1][0] == "@" else getattr(op, name, 0)
        dests, sources = [reg(each) for each in left.split()], [reg(each) for each in operands]
        unit = isa.SALU if right.startswith("scalar ") else isa.VALU
        instruction = isa.Instruction(getattr(isa, name, isa.ALU), unit, dests, sources, number)
        instruction.widths = [1 if each.file == isa.MASK else 32 for each in sources + dests]
        instruction.access = isa.Access(isa.INPUT if name == "LOAD" else isa.OUTPUT, 0, 4, UINT)
        instruction.note = line
        code.code.append(instruction)
    return executable_of(code, measures=True).run(Inputs(invocations=8))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        pytest.param(["v1 = IAdd v0 v5"], [U] * 8, id="a fresh register is undefined"),
        pytest.param([*ODD_LANES, "v1 = MOVE v0", "JOIN m1"], [U, 1, U, 3, U, 5, U, 7], id="inactive lanes stay fresh"),
        pytest.param(
            ["v1 = MOVE 9", *ODD_LANES, "v1 = MOVE v0", "v1 = IAdd v1 v1", "JOIN m1"],
            [9, 2, 9, 6, 9, 10, 9, 14],
            id="inactive lanes keep their value",
        ),
        pytest.param(
            [*ODD_LANES, "s0 = MOVE v0", "JOIN m1", "v1 = MOVE s0"],
            [1, 1, 1, 1, 5, 5, 5, 5],
            id="a scalar takes the first active lane",
        ),
        pytest.param(
            ["m2 = IEqual 0 0", *ODD_LANES, "m2 = ULessThan v0 4", "JOIN m1", "v1 = Select m2 1 0"],
            [U, 1, U, 1, U, 0, U, 0],
            id="a vector compare loses inactive lanes",
        ),
        pytest.param(
            [*ODD_LANES, "s0 = MOVE v0", "m2 = scalar ULessThan s0 4", "JOIN m1", "v1 = Select m2 1 0"],
            [1, 1, 1, 1, 0, 0, 0, 0],
            id="a scalar compare fills the mask",
        ),
        pytest.param(
            [
                "m3 = IEqual 0 0",
                *ODD_LANES,
                "m2 = ULessThan v0 4",
                "m4 = KEEP_LANES m3 m2",
                "JOIN m1",
                "v1 = Select m4 1 0",
            ],
            [1, 1, 1, 1, 1, 0, 1, 0],
            id="keeping lanes merges masks",
        ),
        pytest.param(
            ["v1 = MOVE 9", *ODD_LANES, "SPILL v0 @0", "JOIN m1", "v1 = RELOAD @0"],
            [U, 1, U, 3, U, 5, U, 7],
            id="a spill saves active lanes",
        ),
        pytest.param(
            [
                *("s0 = MOVE 9", "m2 = IEqual 0 0", "m0 = ULessThan v0 1", "JUMP_IF m0 @0"),
                *("s0 = MOVE 7", "m2 = IEqual v0 5", "LABEL @0", "v1 = Select m2 s0 0"),
            ],
            [9, 9, 9, 9, 0, 7, 0, 0],
            id="a waiting wave keeps its scalars and masks",
        ),
        pytest.param(
            ["v1 = MOVE 0", "LABEL @0", "v1 = IAdd v1 1", "m0 = ULessThan v1 v0", "JUMP_IF m0 @0"],
            [1, 1, 1, 1, 4, 4, 4, 4],
            id="each wave has its own counter",
        ),
        pytest.param(["m0 = ULessThan v0 3", "v1 = Select m0 v5 v0"], [U, U, U, 3, 4, 5, 6, 7], id="select"),
        pytest.param(["v1 = BitwiseAnd v5 v0"], [0, U, U, U, U, U, U, U], id="zero and undefined"),
        pytest.param(
            ["m0 = ULessThan v0 3", "m1 = LogicalAnd m0 m5", "v1 = Select m1 1 0"], [U, U, U, 0, 0, 0, 0, 0], id="and"
        ),
        pytest.param(
            ["m0 = ULessThan v0 3", "m1 = LogicalOr m5 m0", "v1 = Select m1 1 0"], [1, 1, 1, U, U, U, U, U], id="or"
        ),
    ],
)
def test_register_rules(lines, expected):
    outcome = run_lines(*lines)
    assert [value for (value,) in outputs(outcome, dtype="<u4")] == expected
    assert not outcome.faults


def test_affine_claims_are_judged_on_active_lanes():
    lines = [
        "ASSERT_AFFINE v0 @1",
        "ASSERT_AFFINE v0 @2",
        *ODD_LANES,
        "ASSERT_AFFINE v9 @0",
        "JOIN m1",
        "ASSERT_AFFINE m0 @0",
    ]
    assert run_lines(*lines).failed_claims == ["ASSERT_AFFINE v0 @2", "ASSERT_AFFINE m0 @0"]


def test_a_run_counts_instructions_for_each_wave_and_active_lanes():
    outcome = run_lines(*ODD_LANES, "v1 = MOVE v0", "JOIN m1")
    assert (outcome.readings.steps, outcome.instructions(isa.VALU)) == (7, 14)
    assert outcome.lane_utilisation([isa.VALU]) == (5 * 8 + 2 * 4) / (7 * 8)


@pytest.mark.parametrize(("stride", "lines"), [(0, 1), (1, 2), (4, 8), (16, 32)])
def test_a_transaction_is_one_line_for_one_wave(stride, lines):
    lowered = program(shader(f"data[id * {stride}u] = 1u;", size=32), wave_size=32)
    outcome = executable_of(lowered, measures=True).run(Inputs(groups=(2, 1, 1), buffers={DATA: [bytes(4096)]}))
    assert outcome.readings.lines == 2 * lines


def test_covered_blocks_are_those_that_a_lane_reached():
    code = executable(shader("if (data[id] == 1u) data[id] = 2u;"), "reference")
    outcomes = [code.run(Inputs(buffers={DATA: [np.array(data, "<u4").tobytes()]})) for data in ([0] * 8, range(8))]
    assert [(outcome.blocks & code.code.source_blocks).bit_count() for outcome in outcomes] == [2, 3]


def test_a_dispatch_numbers_every_invocation(run):
    body = "data[(gl_GlobalInvocationID.z * 21u + gl_GlobalInvocationID.y) * 600u + id] = gl_LocalInvocationIndex"
    spirv = shader(f"{body} + 100u * gl_WorkGroupID.z;", "layout(local_size_y = 7) in;", size=6)
    outcome = run(spirv, np.zeros(600 * 21 * 3), wave_size=32, groups=(100, 3, 3), options=Options(detect_races=True))
    z, y, x = np.indices((3, 21, 600))
    assert words(outcome) == (y % 7 * 6 + x % 6 + 100 * z).ravel().tolist()
    assert not outcome.race


def test_the_step_budget_ends_a_run(run):
    outcome = run(shader("while (data[id] == 0u) {}"), options=Options(step_budget=500))
    assert not outcome.has_ended
    assert 450 < outcome.readings.steps <= 500


def test_the_work_of_a_run_does_not_depend_on_earlier_runs(run, monkeypatch):
    """Or a verdict could depend on what else the process has verified."""
    body = "uint local[4]; if (data[0] == 1u) local[0] = id; data[id] = local[data[1]] * 3u + 1u;"
    engine = Engine()
    monkeypatch.setattr(machine, "engine", lambda: engine)
    before, _, after = (run(shader(body), [first] + [0] * 7, wave_size=8).readings.work for first in (0, 1, 0))
    assert before == after
