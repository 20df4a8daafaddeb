"""The search passes over a candidate that an edit has broken, so these see to it that each edit does its work."""

from contextlib import closing
from functools import cache
from pathlib import Path
from random import Random

import pytest

import wavec
from support import tools
from support.simulation import shader
from verify.test_planted_faults import COMPUTE, FRAGMENT
from wavec.reducer import search
from wavec.reducer.draft import Draft
from wavec.reducer.edits import outputs

EDITS = [*search.BALLAST, *search.COARSE, *search.FINE, outputs.show_values, outputs.return_after_values]
FOLDER = Path(__file__).parents[1] / "shaders"
SPECIAL = """#version 460
#pragma use_vulkan_memory_model
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { uint unused; uint word; };
uint x;
uint twice(uint x, uint ignored) { return 2u * x; }
void main() { x = word; word = twice(x, 1u); }
"""
SECOND_ENTRY_POINT = 'OpEntryPoint Fragment %main "other" %uv %colour %albedo %glow %_\nOpEntryPoint'


@cache
def modules():
    fragment = tools.glslang(FRAGMENT, stage="frag")
    return [
        tools.glslang(SPECIAL),
        wavec.assemble(wavec.disassemble(fragment).replace("OpEntryPoint", SECOND_ENTRY_POINT)),
        tools.glslang(COMPUTE, "-gVS", env="vulkan1.1"),
        wavec.optimize(tools.glslang(FOLDER / "loop_many_exits.comp")),
    ]


def edited(spirv, *choices):
    with closing(Draft(spirv)) as draft:
        for change in [change for edit, chosen in choices for change in reversed(edit(draft)[chosen])]:
            change()
        return draft.finish()


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: getattr(edit, "func", edit).__name__)
def test_an_edit_never_fails_and_can_give_another_valid_module(edit):
    random, has_worked = Random(1), False
    for spirv in modules():
        with closing(Draft(spirv)) as draft:
            count, unchanged = len(edit(draft)), draft.finish()
        starts = random.sample(range(count), min(count, 4))
        for chosen in [slice(None), *(slice(start, start + 1) for start in starts)]:
            candidate = edited(spirv, (edit, chosen))
            has_worked = has_worked or (candidate != unchanged and not wavec.validate(candidate))
    assert has_worked


def test_with_no_change_a_module_keeps_even_what_it_does_not_use():
    spirv = shader("uint unused = data[id] * 3u;", "layout(binding = 1) uniform sampler2D idle;")
    assert search.size_of(edited(spirv)) == search.size_of(spirv)


@pytest.mark.parametrize(
    ("stage", "value"),
    [
        ("comp", "id"),
        ("vert", "uint(gl_VertexIndex)"),
        ("frag", "uint(gl_FragCoord.x)"),
        ("rgen", "gl_LaunchIDEXT.y"),
    ],
)
def test_values_that_differ_by_invocation_are_shown_without_a_race(stage, value):
    spirv = edited(shader(f"uint x = {value} * 7u; bool y = x > 9u;", stage=stage), (outputs.show_values, slice(None)))
    wrong = wavec.assemble(wavec.disassemble(spirv).replace("OpIMul", "OpIAdd"))
    assert wavec.verify(spirv, wrong)[0].verdict == "mismatch"
