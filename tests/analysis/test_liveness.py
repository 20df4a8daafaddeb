"""Liveness and pressure against a plain iterative solver that works on sets."""

import os

import pytest

import wavec
from support import lane_programs
from wavec.analysis.constructs import constructs_of
from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.liveness import Liveness
from wavec.analysis.pressure import Pressure, RegisterNeeds
from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.spirv import op

SEEDS = int(os.environ.get("WAVEMILL_SEEDS", "40"))


def reachable_blocks(function):
    blocks = [function.blocks[0]]
    for block in blocks:
        blocks += [target for target in dict.fromkeys(block.targets()) if target not in blocks]
    return blocks


def live_sets_in(block, live_out, values):
    """What is live at each point after the phis, from last to first."""
    sets = [live_out]
    for inst in reversed(block.instructions()):
        if inst.op != op.Phi:
            sets.append(sets[-1] - {inst} | values.intersection(inst.args))
    return sets


def solve_iteratively(function):
    blocks = reachable_blocks(function)
    values = {*function.parameters, *(inst for block in blocks for inst in block.instructions())}
    live_in, live_out = ({block: set() for block in blocks} for _ in range(2))
    before = None
    while before != (live_in, live_out):
        before = dict(live_in), dict(live_out)
        for block in reversed(blocks):
            live = set()
            for target in block.targets():
                live |= live_in[target] - set(target.phis())
                for phi in target.phis():
                    live |= values & {phi.args[phi.args.index(block.label) - 1]}
            live_out[block] = live
            live_in[block] = live_sets_in(block, live, values)[-1] | set(block.phis())
    live_in[blocks[0]] |= set(function.parameters)
    return live_in, live_out, values


def peak(sets, needs):
    sizes = [[needs.of(value) for value in live] for live in sets]
    return [max(sum(size for kind, size in live if kind == wanted) for live in sizes) for wanted in range(3)]


def loops_around(block):
    loop = constructs_of(block.function).loop_of(block)
    while loop:
        yield loop
        loop = loop.outer_loop


@pytest.mark.parametrize("seed", range(SEEDS))
def test_sets_and_pressure_equal_the_iterative_solver(seed):
    passes = (["ssa"], ["ssa", "value-numbering"], None)[seed % 3]
    module = Module()
    read_into(module, wavec.optimize(wavec.assemble(lane_programs.generate(seed)), passes=passes))
    needs = RegisterNeeds(module, Divergence(module, 32), True)
    for function in module.functions:
        liveness = Liveness(module, function)
        pressure = Pressure(liveness, needs)
        live_in, live_out, values = solve_iteratively(function)
        for block in function.blocks:
            assert set(liveness.live_in(block)) == live_in.get(block, set())
            assert set(liveness.live_out(block)) == live_out.get(block, set())
        peaks = {block: peak(live_sets_in(block, live, values), needs) for block, live in live_out.items()}
        assert pressure.blocks == peaks
        loops = {}
        for block, figures in peaks.items():
            for loop in loops_around(block):
                loops[loop] = list(map(max, figures, loops.get(loop, figures)))
        assert pressure.loops == loops
    module.release()
