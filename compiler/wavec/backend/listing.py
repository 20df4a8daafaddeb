"""A program as text, for people to read."""

from __future__ import annotations

from typing import Final

from wavec.backend import program as wave
from wavec.backend.intervals import Loops
from wavec.backend.program import Instruction, Program, Reg
from wavec.ir.arithmetic import GLSL, to_signed
from wavec.spirv.grammar import enumerant_name, extended_set, opcode_name

_NAMES: Final = {
    wave.JUMP: "jump",
    wave.JUMP_IF: "jump_if",
    wave.JUMP_UNLESS: "jump_unless",
    wave.JUMP_IF_NO_LANES: "jump_if_no_lanes",
    wave.SPLIT: "split",
    wave.SWAP: "swap",
    wave.JOIN: "join",
    wave.PARK: "park",
    wave.CLEAR: "clear",
    wave.KILL: "kill",
    wave.TRAP: "trap",
    wave.MOVE: "move",
    wave.KEEP_LANES: "keep_lanes",
    wave.LOAD: "load",
    wave.STORE: "store",
    wave.BUFFER_SIZE: "buffer_size",
    wave.BARRIER: "barrier",
    wave.DEMOTE: "demote",
    wave.IS_HELPER: "is_helper",
    wave.SPILL: "spill",
    wave.RELOAD: "reload",
    wave.LANE_OFFSET: "lane_offset",
    wave.AFFINE: "affine",
    wave.ASSERT_AFFINE: "assert_affine",
}
_OWN_OPERATIONS: Final = ("MultiplyAdd", "UMulHigh", "SMulHigh", "FrexpMantissa", "FrexpExponent")
_UNITS: Final = ("", "salu", "valu", "smem", "vmem", "lds", "branch")
_SPACES: Final = ("buffer", "physical", "shared", "scratch", "input", "output", "texel", "other")
_DEEPEST_INDENT: Final = 8


def listing(program: Program) -> str:
    lines = [f"; {enumerant_name('ExecutionModel', program.model)} {program.name!r} for {program.target.name}"]
    for index, resource in enumerate(program.resources):
        place = "push constants" if resource.key == wave.PUSH_CONSTANTS else "set {}, binding {}".format(*resource.key)
        lines.append(f"; descriptor {index << wave.DESCRIPTOR_SHIFT:#x}: {resource.name!r}, {place}")
    for space, varyings in (("input", program.inputs), ("output", program.outputs)):
        lines += [f"; {space} +{varying.offset}: {varying.name!r}" for varying in varyings]
    depths = Loops(program.code).depths
    for index, instruction in enumerate(program.code):
        if instruction.op == wave.LABEL:
            lines.append(f"L{instruction.number}:")
        else:
            indent = "  " * min(depths[index], _DEEPEST_INDENT)
            lines.append(f"  {_UNITS[instruction.unit]:7}{indent}{_text(instruction)}")
    return "\n".join(lines) + "\n"


def _text(instruction: Instruction) -> str:
    kind = instruction.op
    name = _NAMES.get(kind) or _operation_name(
        instruction.number & 0xFFFF if kind == wave.OPAQUE else instruction.number
    )
    if kind != wave.BARRIER and (bits := [width for width in instruction.widths if width not in (1, 32)]):
        name += f".{max(bits)}"
    operands = [_register(reg) for reg in instruction.sources]
    if instruction.image is not None:
        operands = [
            f"{operand}({' '.join(operands[first : first + count])})"
            for operand, (first, count) in instruction.image.operands.items()
        ]
    if (access := instruction.access) is not None:
        address = access.address_sources()
        name += "" if access.size == 4 else f".{8 * access.size}"
        offset = access.offset if access.space == wave.PHYSICAL else to_signed(access.offset & 0xFFFFFFFF, 32)
        operands[:address] = [f"{_SPACES[access.space]}[{', '.join(operands[:address])} {offset:+}]"]
    if (group := instruction.group) is not None and group.operation:
        operands.append(enumerant_name("GroupOperation", group.operation) + f" {group.cluster_size or ''}".rstrip())
    if wave.JUMP <= kind <= wave.JUMP_IF_NO_LANES:
        operands.append(f"L{instruction.number}")
    elif kind == wave.SPILL or kind == wave.RELOAD:
        operands.append(f"slot {instruction.number}")
    elif kind == wave.BARRIER:
        operands.append("memory" if instruction.number < 0 else enumerant_name("Scope", instruction.number))
    elif kind in (wave.ASSERT_AFFINE, wave.LANE_OFFSET, wave.AFFINE):
        operands.append(f"#{instruction.number}")
    dests = ", ".join([_register(reg) for reg in instruction.dests])
    return f"{dests}{' = ' if dests else ''}{name} {', '.join(operands)}".rstrip()


def _operation_name(number: int) -> str:
    if number >= wave.MULTIPLY_ADD:
        return _OWN_OPERATIONS[number - wave.MULTIPLY_ADD]
    if number < GLSL:
        return opcode_name(number).removeprefix("Op")
    glsl = extended_set("GLSL.std.450")
    assert glsl is not None
    return glsl.by_value[number - GLSL].name


def _register(reg: Reg) -> str:
    if reg.file == wave.CONSTANT:
        return str(reg.number) if reg.number < 1 << 16 else hex(reg.number)
    return "undef" if reg.file == wave.UNDEFINED else f"{'svm'[reg.file]}{reg.number}"
