"""In the compile child: give specialization constants their values for good, so that the optimiser can use them."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import wavec
from wavec.ir.arithmetic import NO_RESULT, OPERATIONS, evaluate, from_float
from wavec.ir.constants import IS_KNOWN, arithmetic_width, lane_bits, scalar_bits
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.ir.writer import write
from wavec.spirv import op
from wavec.spirv.enums import Decoration
from wavec.spirv.words import decode_string
from wavemill.inputs.sources.front_end import SPECIALIZE_PHASE
from wavemill.inputs.sources.permutations import spelling_of
from wavemill.model.errors import RequestError
from wavemill.model.requests import Value
from wavemill.model.suggestions import did_you_mean
from wavemill_workers.child.replies import failure_reply


def specialize(request: dict[str, Any], spirv: bytes) -> tuple[dict[str, Any], bytes]:
    started = time.process_time()
    if faults := wavec.validate(spirv, env=request["env"]):
        raise wavec.InvalidModuleError(faults)
    module = Module()
    try:
        read_into(module, spirv)
        _freeze(module, request["constants"], request["optional"])
        for inst in module.globals:
            _fold(inst)
        output = write(module)
    except RequestError as error:
        return failure_reply("invalid", str(error), []), b""
    finally:
        module.release()
    return {"phase": SPECIALIZE_PHASE, "seconds": round(time.process_time() - started, 6)}, output


def _freeze(module: Module, values: Mapping[str, Value], optional: Sequence[str]) -> None:
    spec_ids = {inst: mark.literals[1] for inst in module.globals if (mark := inst.decoration(Decoration.SpecId))}
    known = {str(number): number for number in spec_ids.values()}
    for name in module.names:
        if name.op == op.Name and name.args[0] in spec_ids:
            known[decode_string(name.literals)] = spec_ids[name.args[0]]
    chosen: dict[int, str] = {}
    for key in values:
        if key not in known and key not in optional:
            raise RequestError(f"there is no specialization constant {key}{did_you_mean(key, known)}")
        if key in known and chosen.setdefault(known[key], key) != key:
            raise RequestError(f"{chosen[known[key]]} and {key} are the same specialization constant")
    frozen = {inst: chosen[number] for inst, number in spec_ids.items() if number in chosen}
    marks = {inst.decoration(Decoration.SpecId) for inst in frozen}
    module.annotations = [annotation for annotation in module.annotations if annotation not in marks]
    for inst, key in frozen.items():
        _become(inst, _bits(key, values[key], inst.result_type()))


def _bits(key: str, value: Value, scalar_type: Inst) -> int:
    width = arithmetic_width(scalar_type)
    if scalar_type.op == op.TypeFloat:
        wanted = f"a {scalar_type.literals[0]}-bit float"
        if width and not isinstance(value, bool | str):
            try:
                return from_float(float(value), width)
            except OverflowError:
                pass
    else:
        lowest = -(1 << width - 1) if width > 1 and scalar_type.literals[1] else 0
        wanted = f"an integer from {lowest} to {lowest + (1 << width) - 1}" if width > 1 else "true or false"
        if isinstance(value, int) and lowest <= value < lowest + (1 << width):
            return value & (1 << width) - 1
    raise RequestError(f"the specialization constant {key} is {wanted}, and cannot be {spelling_of(value)[:80]}")


def _become(inst: Inst, bits: int) -> None:
    scalar_type = inst.result_type()
    width = arithmetic_width(scalar_type)
    if width == 1:
        inst.rewrite(op.ConstantTrue if bits else op.ConstantFalse, [])
        return
    if width < 32 and scalar_type.op == op.TypeInt and scalar_type.literals[1] and bits >> width - 1:
        bits |= 0xFFFFFFFF >> width << width
    inst.rewrite(op.Constant, [], [bits & 0xFFFFFFFF, bits >> 32] if width > 32 else [bits])


def _fold(inst: Inst) -> None:
    """What depends only on fixed constants is one too. Anything that is not folded here stays for the driver."""
    if inst.op not in (op.SpecConstantComposite, op.SpecConstantOp) or not all(IS_KNOWN[arg.op] for arg in inst.args):
        return
    if inst.op == op.SpecConstantComposite:
        inst.rewrite(op.ConstantComposite, list(inst.args))
    elif inst.result_type().op != op.TypeVector and arithmetic_width(inst.result_type()):
        if (bits := _value_of(inst)) != NO_RESULT:
            _become(inst, bits)


def _value_of(inst: Inst) -> int:
    operation, *indexes = inst.literals
    lanes = [lane_bits(arg) if arithmetic_width(arg.result_type()) else None for arg in inst.args]
    if not lanes or not all(lanes):
        return NO_RESULT
    if operation == op.CompositeExtract:
        return lanes[0][indexes[0]] if lanes[0] and indexes and indexes[0] < len(lanes[0]) else NO_RESULT
    operands = [scalar_bits(arg) for arg in inst.args]
    if operation == op.Select:
        return operands[1] if operands[0] else operands[2]
    if operation not in OPERATIONS:
        return NO_RESULT
    return evaluate(
        operation, operands, arithmetic_width(inst.args[0].result_type()), arithmetic_width(inst.result_type())
    )
