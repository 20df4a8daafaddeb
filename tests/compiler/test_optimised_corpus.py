"""`-O` on the third-party corpus: valid, as small as the peer's, the same on every run, its interface whole."""

import functools
import os
import random
import subprocess
import sys
from collections import Counter

import pytest

import wavec
from support import corpus, tools
from support.counting import count_instructions, instructions
from support.execution import SAFE_PASSES
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass

PARTS = ("real/", "asm/", "opt")
each_part = pytest.mark.parametrize("part", PARTS)
# The reader moves a DebugDeclare or DebugValue that stands outside every block into the nearest one.
DECLARE_OUTSIDE_BLOCKS = {"local_single_block_elim.DebugDeclareTest", "local_single_block_elim.DebugValueTest"}
_HIDDEN_STORAGE = (StorageClass.Function, StorageClass.Private, StorageClass.Workgroup)


@functools.cache
def inputs(part):
    if part == "opt":
        return [(case.name, case.env, case.spirv()) for case in corpus.suite(part, valid=True)]
    return [(row.path, row.env, row.spirv()) for row in corpus.modules(part, valid=True)]


@functools.cache
def outputs(part):
    return {name: wavec.optimize(spirv, env=env) for name, env, spirv in inputs(part)}


def outside_view(spirv):
    """The entry points, modes, outward variables and specialisation constants, with names and decorations for ids."""
    listing = [(opcode, tuple(operands)) for opcode, operands in instructions(spirv)]
    notes, types = {}, {}
    for opcode, operands in listing:
        if opcode in (op.Name, op.MemberName, op.Decorate, op.MemberDecorate):
            notes.setdefault(operands[0], set()).add((opcode, operands[1:]))

    def described(number):
        return frozenset(notes.get(number, ())), types.get(number)

    view, variables = Counter(), {}
    for opcode, operands in listing:
        if opcode in (op.TypeInt, op.TypeFloat):
            types[operands[0]] = (opcode, operands[1:])
        elif opcode in (op.TypeVector, op.TypeMatrix, op.TypeArray, op.TypeRuntimeArray, op.TypeImage):
            types[operands[0]] = (opcode, described(operands[1]))
        elif opcode == op.TypeStruct:
            types[operands[0]] = tuple(map(described, operands[1:]))
        elif opcode == op.TypePointer:
            types[operands[0]] = described(operands[2])
        elif opcode == op.Variable and operands[2] not in _HIDDEN_STORAGE:
            variables[operands[1]] = (operands[2], described(operands[0]), described(operands[1]))
        elif opcode in (op.SpecConstant, op.SpecConstantTrue, op.SpecConstantFalse):
            if any(note[0] == op.Decorate and note[1][0] == Decoration.SpecId for note in notes.get(operands[1], ())):
                view[opcode, operands[2:], described(operands[1])] += 1
        elif opcode == op.ExecutionMode:
            view[opcode, operands[1:]] += 1
    for opcode, operands in listing:
        if opcode == op.EntryPoint:
            end = next(at for at in range(2, len(operands)) if operands[at] < 1 << 24) + 1
            interface = frozenset(variables[number] for number in operands[end:] if number in variables)
            view[operands[0], operands[2:end], described(operands[1]), interface] += 1
    return view + Counter(variables.values())


@each_part
def test_every_output_is_valid(part):
    assert len(inputs(part)) == {"real/": 1207, "asm/": 533, "opt": 890}[part]
    assert not {name: fault for name, env, _ in inputs(part) if (fault := tools.validate(outputs(part)[name], env))}


def test_at_least_three_percent_fewer_instructions_than_the_peer():
    rows = [row for row in corpus.modules("real/", valid=True) if row.opt_instructions is not None]
    ours = sum(count_instructions(outputs("real/")[row.path]) for row in rows)
    peers = sum(row.opt_instructions for row in rows)
    print(f"{ours} instructions against {peers} in {len(rows)} modules")
    assert ours <= 0.97 * peers


@each_part
def test_interface_bindings_specialisation_constants_and_their_names_are_kept(part):
    assert not [name for name, _, spirv in inputs(part) if outside_view(outputs(part)[name]) != outside_view(spirv)]


@pytest.mark.parametrize("stripping", ["strip-unused", "strip-debug"])
def test_a_lost_binding_or_name_is_noticed(stripping):
    spirv = tools.glslang("#version 450\nlayout(binding = 0) buffer Data { uint word; } data;\nvoid main() {}")
    assert outside_view(wavec.optimize(spirv, passes=[stripping])) != outside_view(spirv)


@each_part
def test_no_passes_give_the_same_bytes(part):
    changed = {name for name, env, spirv in inputs(part) if wavec.optimize(spirv, env=env, passes=[]) != spirv}
    assert changed <= DECLARE_OUTSIDE_BLOCKS


@each_part
def test_passes_in_any_order_leave_a_valid_module(part):
    """WAVEMILL_ORDERS=20 tries more orders."""
    faults = {}
    for name, env, spirv in inputs(part)[:: 4 if part == "real/" else 1]:
        rng = random.Random(name)
        for _ in range(int(os.environ.get("WAVEMILL_ORDERS", "1"))):
            passes = rng.choices(SAFE_PASSES, k=rng.randint(2, 14))
            if fault := tools.validate(wavec.optimize(spirv, env=env, passes=passes), env):
                faults[name, ",".join(passes)] = fault
    assert not faults


@pytest.mark.parametrize("seed", ["1", "2"])
def test_same_bytes_in_another_process(seed):
    rows = corpus.modules("real/", valid=True)[::12]
    program = (
        "import sys, wavec\n"
        "for path, env in zip(sys.argv[1::2], sys.argv[2::2]):\n"
        "    sys.stdout.buffer.write(wavec.optimize(open(path, 'rb').read(), env=env))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, *[word for row in rows for word in (row.file, row.env)]],
        env=os.environ | {"PYTHONHASHSEED": seed},
        capture_output=True,
        check=True,
    )
    assert done.stdout == b"".join(outputs("real/")[row.path] for row in rows)
