"""The instructions through which an entry point's result can depend on the size of a wave."""

from __future__ import annotations

from typing import Final

from wavec.analysis.calls import functions_named_by, references
from wavec.analysis.subgroup_forms import MASK_BUILT_INS
from wavec.ir.core import Function, Inst
from wavec.ir.module import Module
from wavec.ir.operands import pointer_of
from wavec.ir.pointers import root_of
from wavec.ir.types import decorated_number
from wavec.linter.hits import Link
from wavec.linter.outline import Outline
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


def wave_uses(module: Module) -> list[list[Link]]:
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
