"""How far and how fast `wavec reduce` shrinks large real shaders that a planted fault miscompiles."""

import io
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest import SkipTest

import pytest

import wavec
from benchmarks.report import Check, show_table
from benchmarks.shader_sets import Shader, shaders_of
from support import tools
from support.counting import count_instructions, instructions
from verify import planted_faults
from verify.planted_faults import find, merge
from wavec.analysis.constructs import constructs_of
from wavec.cli import main
from wavec.ir.types import integer_value
from wavec.passes.context import PassContext
from wavec.spirv import op

_LARGE = 2_000
_SMALL = 50
_SECONDS = 60
_FAULTS_TRIED = 8


# Most of the tests' faults need one instruction. Each of these needs several that stand in some relation.


def product_of_a_sum_loses_a_term(context: PassContext) -> None:
    for product in find(context, op.IMul):
        if product.args[0].op == op.IAdd and integer_value(product.args[1]) > 2:
            product.set_arg(0, product.args[0].args[0])


def calls_are_merged_by_their_first_operand(context: PassContext) -> None:
    seen = {}
    for call in find(context, op.ExtInst):
        if len(call.args) > 2 and call.args[0] is context.module.glsl:
            if (earlier := seen.setdefault((call.block, call.args[1], *call.literals), call)) is not call:
                merge(call, earlier)


def inner_loop_starts_its_sum_anew(context: PassContext) -> None:
    for phi in find(context, op.Phi):
        if phi.parent().is_loop_header() and phi.args[0].op == op.Phi and phi.args[0].parent().is_loop_header():
            phi.set_arg(0, context.pool().null(phi.type))


def store_in_a_branch_of_a_loop_is_dead(context: PassContext) -> None:
    for function in context.module.defined_functions():
        function.control_flow_changed()
    for store in find(context, op.Store):
        around = constructs_of(store.parent().function).around(store.parent())
        if around is not None and not around.is_loop() and around.outer_loop is not None:
            store.remove()


_FAULTS = planted_faults.FAULTS | {
    edit.__name__: (pass_name, edit, False)
    for pass_name, edit in [
        ("fold", product_of_a_sum_loses_a_term),
        ("value-numbering", calls_are_merged_by_their_first_operand),
        ("ssa", inner_loop_starts_its_sum_anew),
        ("adce", store_in_a_branch_of_a_loop_is_dead),
    ]
}


class _Result(NamedTuple):
    shader: str
    guilty_pass: str
    fault: str
    before: int
    after: int
    in_functions: int
    seconds: float
    is_true: bool
    """Whether it is valid, and a mismatch of that pass with the fault and none without."""


def run(folders: Sequence[Path], count: int, seed: int) -> list[Check]:
    random, results = Random(seed), list[_Result]()
    for shader in _large_shaders(folders, random):
        if len(results) == count:
            break
        # The faults and the passes that have had the fewest turns come first.
        turns = Counter(name for result in results for name in (result.fault, result.guilty_pass))
        faults = sorted(random.sample(list(_FAULTS), len(_FAULTS)), key=lambda name: turns[name])[:_FAULTS_TRIED]
        for fault in sorted(faults, key=lambda name: turns[_FAULTS[name][0]]):
            with _planted(fault) as guilty:
                is_shown = guilty in _blamed(shader.spirv, shader.env)
            if is_shown:
                results.append(_reduced(shader, fault))
                break
    if not results:
        raise SkipTest(f"no planted fault shows in a shader of over {_LARGE} instructions")
    rows = [(*each[:3], *map(str, each[3:6]), f"{each.seconds:.1f}") for each in results]
    show_table("Reductions", ("shader", "pass", "fault", "from", "to", "in functions", "s"), rows)
    largest, longest = max(each.after for each in results), max(each.seconds for each in results)
    true = sum(each.is_true for each in results)
    return [
        Check(f"each result has under {_SMALL} instructions", f"at most {largest}", largest < _SMALL),
        Check(f"each reduction takes under {_SECONDS} s", f"at most {longest:.1f} s", longest < _SECONDS),
        Check(f"{count} results are valid and show their fault alone", f"{true} of {len(results)}", true == count),
    ]


def _large_shaders(folders: Sequence[Path], random: Random) -> Iterator[Shader]:
    """The folders take turns."""
    sets = [
        [shader for shader in shaders_of(folder) if count_instructions(shader.spirv) > _LARGE]
        for folder in folders or [None]
    ]
    for shaders in sets:
        random.shuffle(shaders)
    while any(sets):
        yield from (shaders.pop() for shaders in sets if shaders)


@contextmanager
def _planted(fault: str) -> Iterator[str]:
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(planted_faults, "FAULTS", _FAULTS)
        yield planted_faults.plant(patch, fault)


def _blamed(spirv: bytes, env: str) -> list[str | None]:
    """The pass of the first mismatch, if there is one."""
    try:
        entry_points = wavec.compile(spirv, env=env, verify=True).entry_points
    except wavec.InternalError:  # The fault has left this module invalid.
        return []
    return [entry.verification.guilty_pass for entry in entry_points if entry.verdict == "mismatch"][:1]


def _reduced(shader: Shader, fault: str) -> _Result:
    with tempfile.TemporaryDirectory() as folder, _planted(fault) as guilty, redirect_stderr(io.StringIO()):
        large, small = Path(folder, "large.spv"), Path(folder, "small.spv")
        large.write_bytes(shader.spirv)
        started = time.process_time()
        status = main(["reduce", str(large), "-o", str(small), "--mismatch", "--env", shader.env])
        seconds, spirv = time.process_time() - started, small.read_bytes()
        is_true = status == 0 and tools.validate(spirv, shader.env) is None and _blamed(spirv, shader.env) == [guilty]
    opcodes = [opcode for opcode, _ in instructions(spirv)]
    sizes = (len(list(instructions(shader.spirv))), len(opcodes), len(opcodes) - opcodes.index(op.Function))
    return _Result(Path(shader.name).name, guilty, fault, *sizes, seconds, is_true and not _blamed(spirv, shader.env))
