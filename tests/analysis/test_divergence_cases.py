"""Runs cases/*.cases. A case is lines of assembly, which are sorted into their sections of cases/prelude.spvasm.

The comment on a line lists what must hold of it at wave size 32, separated by semicolons:
`uniform`, `divergent` or `affine STRIDES`, each perhaps `across SCOPE`; `uniform in %block` or `divergent in %block`;
and on a label `lane-dominated by %block`, perhaps with `not`.
"""

import re
from pathlib import Path

import pytest

import wavec
from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.divergence.scopes import SCOPES
from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.ir.types import lane_count

FOLDER = Path(__file__).with_name("cases")
SECTIONS = (
    "OpCapability|OpExtension|OpExtInstImport|OpMemoryModel",
    "OpEntryPoint",
    "OpExecutionMode",
    "Op(Member)?Decorate",
    r"OpType|Op(Spec)?Constant|OpUndef|OpVariable \S+ (?!Function)",
    r"%main = |%entry = |OpVariable",
    "",
)
CASES = [
    pytest.param(body, id=f"{path.stem}: {name}")
    for path in sorted(FOLDER.glob("*.cases"))
    for name, body in (case.split("\n", 1) for case in path.read_text().split("== ")[1:])
]


def module_lines(body):
    stage = re.search(r"OpEntryPoint (\w+)\n", body)
    text = (FOLDER / "prelude.spvasm").read_text() + (body.replace(stage[0], "") if stage else body).rstrip()
    if not text.endswith("OpFunctionEnd"):
        text += "\nOpReturn\nOpFunctionEnd"
    interface = " ".join(re.findall(r"(%\w+) = OpVariable \S+ (?!Function)", text))
    text += f'\nOpEntryPoint {stage[1] if stage else "GLCompute"} %main "main" {interface}'
    if stage and stage[1] == "Fragment":
        text += "\nOpExecutionMode %main OriginUpperLeft"
    elif not stage and "LocalSize" not in text:
        text += "\nOpExecutionMode %main LocalSize 64 1 1"
    return sorted(text.splitlines(), key=lambda line: [bool(re.search(each, line)) for each in SECTIONS].index(True))


def describe(divergence, inst):
    if divergence.is_uniform(inst):
        return "uniform"
    strides = [divergence.stride(inst, component) for component in range(lane_count(inst.type))]
    if all(stride is None for stride in strides):
        return "divergent"
    return "affine " + " ".join("?" if stride is None else str(stride) for stride in strides)


def observe(claim, inst, analyses, named):
    """What is really so, in the words of `claim`."""
    if match := re.fullmatch(r"(not )?(lane-dominated by (%\w+))", claim):
        return ("" if analyses["subgroup"].lane_dominates(named[match[3]].block, inst.block) else "not ") + match[2]
    if match := re.fullmatch(r"\w+( in (%\w+))", claim):
        return ("uniform" if analyses["subgroup"].is_uniform_at(inst, named[match[2]].block) else "divergent") + match[
            1
        ]
    _, across, scope = claim.partition(" across ")
    return describe(analyses[scope or "subgroup"], inst) + across + scope


@pytest.mark.parametrize("body", CASES)
def test_case(body):
    lines = module_lines(body)
    spirv = wavec.assemble("\n".join(lines))
    assert wavec.validate(spirv, env="spv1.6") == []
    module = Module()
    read_into(module, spirv)
    analyses = {name: Divergence(module, 32, scope) for name, scope in SCOPES.items()}
    named = {line.split()[0]: inst for line, inst in zip(lines, module.input, strict=True)}
    claimed, observed = [], []
    for line, inst in zip(lines, module.input, strict=True):
        code, *claims = map(str.strip, line.split(";"))
        claimed += [(code, claim) for claim in claims]
        observed += [(code, observe(claim, inst, analyses, named)) for claim in claims]
        assert (analyses["subgroup"].cause(inst) is None) == analyses["subgroup"].is_uniform(inst)
    module.release()
    assert claimed and observed == claimed
