"""The instructions through which each entry point can depend on the size of a wave."""

from __future__ import annotations

from wavec.analysis.calls import functions_named_by, references
from wavec.ir.core import Function, Inst
from wavec.ir.module import Module
from wavec.ir.pointers import root_of
from wavec.linter.candidates import SPANS_WAVE, WAVE_BUILT_INS
from wavec.linter.hits import Link
from wavec.spirv import op
from wavec.spirv.enums import Decoration
from wavec.spirv.grammar import enumerant_name


def wave_uses(module: Module) -> list[list[Link]]:
    """For each entry point, in the order of the module."""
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
            if SPANS_WAVE[inst.op]:
                uses.append((inst, "this depends on which invocations share a wave"))
            elif inst.op == op.Load and (name := _wave_built_in(root_of(inst.args[0]))):
                uses.append((inst, f"the built-in {name} depends on the size of a wave"))
    return uses


def _wave_built_in(variable: Inst) -> str:
    decoration = variable.decoration(Decoration.BuiltIn)
    if decoration is None or decoration.literals[1] not in WAVE_BUILT_INS:
        return ""
    return enumerant_name("BuiltIn", decoration.literals[1])
