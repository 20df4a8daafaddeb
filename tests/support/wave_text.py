"""Small wave programs from text. A line is `dests = NAME sources`, `JUMP L1` or `L1:`; `v`, `s` and `m` name the files.

NAME is a constant of `wavec.backend.program`, a SPIR-V opcode or a GLSL.std.450 instruction, with `.64` for that width.
"""

from wavec.backend import program as wave
from wavec.ir.arithmetic import GLSL
from wavec.spirv import op
from wavec.spirv.enums import ExecutionModel, Glsl
from wavec.targets.built_in import TARGETS


def parse(text, target=TARGETS["gfx9"]):
    program = wave.Program("main", ExecutionModel.GLCompute, target)
    registers = {}

    def register(name):
        if name.isdigit():
            return wave.Reg(wave.CONSTANT, int(name))
        if name not in registers:
            file = "svm".index(name[0])
            registers[name] = wave.Reg(file, program.register_counts[file])
            program.register_counts[file] += 1
        return registers[name]

    for line in filter(None, map(str.strip, text.replace(";", "\n").splitlines())):
        if line.endswith(":"):
            program.code.append(wave.Instruction(wave.LABEL, wave.NO_UNIT, [], [], int(line[1:-1])))
            continue
        left, _, right = line.rpartition("=")
        word, *operands = right.split()
        name, _, width = word.partition(".")
        label = int(operands.pop()[1:]) if name.startswith("JUMP") else 0
        dests, sources = [register(each) for each in left.split()], [register(each) for each in operands]
        if name.isupper():
            kind = getattr(wave, name)
            unit = wave.BRANCH if name.startswith("JUMP") else wave.SALU if kind <= wave.TRAP else wave.VALU
            instruction = wave.Instruction(kind, unit, dests, sources, label)
        else:
            number = getattr(op, name, None) or GLSL + getattr(Glsl, name)
            unit = wave.SALU if dests[0].file == wave.SCALAR else wave.VALU
            instruction = wave.Instruction(wave.ALU, unit, dests, sources, number)
            instruction.widths = [int(width or 32)] * 2
        program.code.append(instruction)
    return program, registers
