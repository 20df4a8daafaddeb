"""Arm's data graphs. They follow the functions, and each has its inputs, then its body, then its outputs."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.debug_info import is_non_semantic
from wavec.ir.operands import element_type, storage_of
from wavec.ir.pointers import without_array
from wavec.ir.types import UNKNOWN, integer_value, is_array, is_op, member_count, pointee
from wavec.spirv import op
from wavec.spirv.enums import Capability, StorageClass
from wavec.spirv.grammar import opcode_name
from wavec.spirv.words import decode_string
from wavec.validator.context import Context, Rule
from wavec.validator.extensions.operands import check_each, of_type
from wavec.validator.instructions.shapes import INT32, OperandShape, check_type, refuse

_OUTSIDE: Final = 0
_INPUTS: Final = 1
_BODY: Final = 2
_OUTPUTS: Final = 3
# The parts of a graph in which an instruction may come, the part that follows it, and the rule in words.
_PLACES: Final = {
    op.GraphEntryPointARM: ([_OUTSIDE], _OUTSIDE, "cannot be inside a graph"),
    op.GraphARM: ([_OUTSIDE], _INPUTS, "cannot be inside a graph"),
    op.GraphInputARM: ([_INPUTS], _INPUTS, "must be at the start of a graph"),
    op.GraphSetOutputARM: ([_INPUTS, _BODY, _OUTPUTS], _OUTPUTS, "must be inside a graph"),
    op.GraphEndARM: ([_OUTPUTS], _OUTSIDE, "must follow the outputs of a graph"),
}
_BODY_PLACE: Final = ([_INPUTS, _BODY], _BODY, "must be inside a graph, before its outputs")

_TENSOR: Final = of_type("a tensor", op.TypeTensorARM)
_GRAPH: Final = of_type("a graph", op.TypeGraphARM)
_CONSTANT_INDEX: Final = OperandShape("int32/constant")


def _type(context: Context, inst: Inst) -> None:
    if len(inst.args) <= inst.literals[0]:
        message = f"{len(inst.args)} types are too few for {inst.literals[0]} inputs and at least one output"
        refuse(context, inst, "type.graph", message)
    elif any(without_array(port).op != op.TypeTensorARM for port in inst.args):
        refuse(context, inst, "type.graph", "each input and output must be a tensor or an array of tensors")


def check_graphs(context: Context) -> None:
    if not context.has(Capability.GraphARM):
        return
    instructions = context.module.input
    numbers: set[int] = set()
    for inst in instructions:
        if inst.op == op.GraphConstantARM and _TENSOR.check(context, inst, inst, "graph.result", "the result"):
            if inst.literals[0] in numbers:
                refuse(context, inst, "graph.repeated", f"there is already a graph constant {inst.literals[0]}")
            numbers.add(inst.literals[0])
    start = next((position for position, inst in enumerate(instructions) if inst.op in _PLACES), len(instructions))
    section = [inst for inst in instructions[start:] if not is_non_semantic(context.module, inst)]
    if not any(inst.op == op.GraphEntryPointARM for inst in section):
        context.error(None, "graph.entry-point", "a module with the GraphARM capability needs a graph entry point")
    if _is_in_order(context, section):
        _check_section(context, section)


def _is_in_order(context: Context, section: list[Inst]) -> bool:
    part = _OUTSIDE
    for inst in section:
        allowed, following, rule = _PLACES.get(inst.op, _BODY_PLACE)
        if part not in allowed:
            return refuse(context, inst, "graph.order", f"{opcode_name(inst.op)} {rule}")
        part = following
    return part == _OUTSIDE or refuse(context, section[-1], "graph.order", "the last graph has no OpGraphEndARM")


def _check_section(context: Context, section: list[Inst]) -> None:
    names: set[str] = set()
    signature: Inst | None = None
    taken: set[tuple[int, int, int]] = set()
    for inst in section:
        if inst.op == op.GraphEntryPointARM:
            name = decode_string(inst.literals)
            if name in names:
                refuse(context, inst, "graph.repeated", f"there is already a graph entry point {name!r}")
            names.add(name)
            _check_entry_point(context, inst)
        elif inst.op == op.GraphARM:
            signature = inst.type if _GRAPH.check(context, inst, inst, "graph.result", "the result") else None
            taken = set()
        elif signature is not None and (inst.op == op.GraphInputARM or inst.op == op.GraphSetOutputARM):
            _check_port(context, inst, signature, taken)


def _check_entry_point(context: Context, inst: Inst) -> None:
    graph, variables = inst.args[0], inst.args[1:]
    if graph.op != op.GraphARM:
        refuse(context, inst, "graph.entry-point", f"%{graph.id} is not a graph")
    elif any(each.op != op.Variable or storage_of(each) != StorageClass.UniformConstant for each in variables):
        refuse(context, inst, "graph.entry-point", "the interface may list only UniformConstant variables")
    elif is_op(graph.type, op.TypeGraphARM) and [pointee(each.type) for each in variables] != graph.result_type().args:
        message = "the interface must list one variable of the type of each input, and then of each output"
        refuse(context, inst, "graph.entry-point", message)


def _check_port(context: Context, inst: Inst, signature: Inst, taken: set[tuple[int, int, int]]) -> None:
    """An input or an output. `taken` has those that the graph has used, with `UNKNOWN` for all of their elements."""
    is_input = inst.op == op.GraphInputARM
    value, indexes = (inst, inst.args) if is_input else (inst.args[0], inst.args[1:])
    if not check_each(context, inst, indexes[:2], _CONSTANT_INDEX if context.vulkan else INT32, "graph.index"):
        return
    inputs, index = signature.literals[0], integer_value(indexes[0])
    if index == UNKNOWN:
        return
    count, role = (inputs, "input") if is_input else (len(signature.args) - inputs, "output")
    if index >= count:
        refuse(context, inst, "graph.index", f"there is no {role} {index} in a graph that has {count}")
        return
    port, element = signature.args[index if is_input else inputs + index], UNKNOWN
    if len(indexes) > 1:
        element = integer_value(indexes[1])
        if not is_array(port) or (member_count(port) != UNKNOWN and element >= member_count(port)):
            refuse(context, inst, "graph.index", f"{role} {index} is not an array that has this element")
            return
        port = element_type(port)
    check_type(context, inst, value, port, "graph.type", "the " + role)
    if len(indexes) == 1 or element != UNKNOWN:
        if (inst.op, index, element) in taken or (inst.op, index, UNKNOWN) in taken:
            refuse(context, inst, "graph.repeated", f"the graph already uses this {role}")
        taken.add((inst.op, index, element))


DECLARATIONS: Final[dict[int, Rule]] = {op.TypeGraphARM: _type}
