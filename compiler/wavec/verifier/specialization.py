"""Makes up other values for specialization constants, so that a pass which trusts a default is caught."""

import random

from wavec.ir.arithmetic import from_float
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.spirv import op
from wavec.spirv.enums import Decoration
from wavec.spirv.opcode_traits import IS_TYPE

SETS = 4


def specializations(spirv: bytes) -> list[dict[int, int]]:
    """Bits by specialization id. The first set is empty, for the defaults; the second changes all it can."""
    module = Module()
    try:
        read_into(module, spirv)
        constants = _free_constants(module)
        return [
            {spec_id: _other_value(constant, spec_id, choice) for spec_id, constant in constants.items() if choice}
            for choice in range(SETS)
        ]
    finally:
        module.release()


def _free_constants(module: Module) -> dict[int, Inst]:
    """Those that size no type: another length could make the module invalid."""
    sizing: set[Inst] = set()
    for inst in reversed(module.globals):
        if IS_TYPE[inst.op] or inst in sizing:
            sizing.update(inst.args)
    constants: dict[int, Inst] = {}
    fixed: set[int] = set()
    for inst in module.globals:
        if (decoration := inst.decoration(Decoration.SpecId)) is not None:
            spec_id = decoration.literals[1]
            if inst in sizing or constants.setdefault(spec_id, inst).type is not inst.type:
                fixed.add(spec_id)
    return {spec_id: constant for spec_id, constant in constants.items() if spec_id not in fixed}


def _other_value(constant: Inst, spec_id: int, choice: int) -> int:
    draw = random.Random(spec_id * SETS + choice)
    if constant.op != op.SpecConstant:
        return int(constant.op == op.SpecConstantFalse) if choice == 1 else draw.randrange(2)
    number_type = constant.result_type()
    if number_type.op == op.TypeFloat:
        width = number_type.literals[0]
        return from_float(draw.uniform(0.25, 2), width) if width in (16, 32, 64) else 0
    default = constant.literals[0]
    if choice == 1:
        return default // 2 if default > 4 else default + 1
    return default + 2 if default < 2 and choice == 2 else draw.randrange(4)
