"""The rule for entry points whose result depends on the size of a wave."""

from __future__ import annotations

from typing import Final

from wavec.analysis.calls import functions_named_by, references
from wavec.analysis.subgroup_forms import MASK_BUILT_INS
from wavec.ir.core import Function, Inst
from wavec.ir.module import Module
from wavec.ir.operands import pointer_of
from wavec.ir.pointers import root_of
from wavec.ir.summary import entry_point_name
from wavec.ir.types import decorated_number
from wavec.linter.hits import Link
from wavec.linter.outline import Outline
from wavec.linter.subject import Subject
from wavec.records.findings import WAVE_SIZE_DEPENDENCE
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Decoration
from wavec.spirv.grammar import enumerant_name
from wavec.spirv.opcode_traits import opcode_set, opcodes_in, opcodes_named

_WITHIN_QUAD: Final = opcodes_named("OpGroupNonUniformQuad")
_SPANS_WAVE: Final = opcode_set(
    [opcode for opcode in opcodes_in("Non-Uniform", "Group") if opcode not in _WITHIN_QUAD]
    + opcodes_named("OpGroupNonUniformRotate")
)
_WAVE_BUILT_INS: Final = frozenset(
    [BuiltIn.SubgroupSize, BuiltIn.NumSubgroups, BuiltIn.SubgroupId, BuiltIn.SubgroupLocalInvocationId, *MASK_BUILT_INS]
)


def uses_waves(outline: Outline) -> bool:
    return outline.has_any(_SPANS_WAVE) or not outline.built_ins.isdisjoint(_WAVE_BUILT_INS)


def check_wave_sizes(subject: Subject) -> None:
    from wavec.verifier.wave_sizes import compare_wave_sizes  # It loads NumPy.

    uses = _wave_uses(subject.module)
    entries = [entry for entry, links in enumerate(uses) if links]
    for entry, comparison in zip(entries, compare_wave_sizes(subject.spirv, entries), strict=True):
        name, first = entry_point_name(subject.module.entry_points[entry]), uses[entry][0][0]
        if comparison.obstacle:
            subject.unchecked.append(f"{WAVE_SIZE_DEPENDENCE} was not checked in {name!r}: {comparison.obstacle}")
        elif comparison.difference and subject.hits.wants(WAVE_SIZE_DEPENDENCE, first):
            message = f"the result of {name!r} depends on the wave size: {comparison.difference}"
            subject.hits.add(WAVE_SIZE_DEPENDENCE, "warning", message, first, uses[entry])


def _wave_uses(module: Module) -> list[list[Link]]:
    """For each entry point, in the order of the module, the instructions through which it can depend on the size."""
    _, calls = references(module)
    own = {function: _own_uses(function) for function in module.functions}
    found: list[list[Link]] = []
    for entry_point in module.entry_points:
        pending = functions_named_by(module, entry_point)
        seen = set(pending)
        uses: list[Link] = []
        while pending:
            function = pending.pop()
            uses += own[function]
            for call in calls[function]:
                for callee in functions_named_by(module, call):
                    if callee not in seen:
                        seen.add(callee)
                        pending.append(callee)
        found.append(sorted(uses, key=lambda link: link[0].offset))
    return found


def _own_uses(function: Function) -> list[Link]:
    uses: list[Link] = []
    for block in function.blocks:
        for inst in block.instructions():
            if _SPANS_WAVE[inst.op]:
                uses.append((inst, "this depends on which invocations share a wave"))
            elif inst.op == op.Load and (name := _wave_built_in(root_of(pointer_of(inst)))):
                uses.append((inst, f"the built-in {name} depends on the size of a wave"))
    return uses


def _wave_built_in(variable: Inst) -> str:
    built_in = decorated_number(variable, Decoration.BuiltIn)
    return enumerant_name("BuiltIn", built_in) if built_in in _WAVE_BUILT_INS else ""
