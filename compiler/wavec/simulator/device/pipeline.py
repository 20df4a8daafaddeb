"""What a shader asks of the rest of its pipeline. Each call is logged as a result, and any reply is made up."""

from __future__ import annotations

from wavec.simulator.code import ZERO, Code
from wavec.simulator.device.operands import Call, Operand
from wavec.simulator.engine import isa
from wavec.simulator.interface import Region
from wavec.simulator.number_types import BOOL, U32
from wavec.spirv import op

_ENTRY_BYTES = 8
_DESCRIPTOR_BYTES = 64
_TRACES = (op.TraceRayKHR, op.TraceNV, op.TraceMotionNV, op.TraceRayMotionNV)


def _log(call: Call, operands: list[Operand]) -> int:
    """Gives the offset of its entries."""
    code = call.code
    log, start = code.constant(code.interface.log().address), code.copy(code.log_length)
    code.store(log, start, 0, U32, 0, code.constant(call.opcode), False)
    length = _ENTRY_BYTES
    for operand in operands:
        for position in range(len(operand.rows)):
            code.store(log, start, length, operand.types[position], 0, operand.rows[position], False)
            length += _ENTRY_BYTES
    code.assign(code.log_length, code.same(op.IAdd, U32, start, code.constant(length)))
    return start


def _reply(code: Code, start: int, types: list[int]) -> list[int]:
    replies = code.constant(code.interface.replies().address)
    return [
        code.load(replies, start, _ENTRY_BYTES * position, types[position], position % isa.SOURCES << isa.FLAG_BITS)
        for position in range(len(types))
    ]


def notify(call: Call) -> list[int]:
    if call.opcode == op.EmitVertex or call.opcode == op.EmitStreamVertex:
        call.code.emit(isa.EMIT)
    _log(call, call.operands)
    if call.opcode == op.IgnoreIntersectionNV or call.opcode == op.TerminateRayNV:
        call.code.emit(isa.STOP, x=isa.FINISHED)
    return []


def report_intersection(call: Call) -> list[int]:
    call.code.emit(isa.EMIT)
    return _reply(call.code, _log(call, call.operands), [BOOL])


def call_shader(call: Call) -> list[int]:
    """The last operand is the payload, all of which the other shader reads and then sets."""
    payload = call.operands[-1]
    start = _log(call, call.operands[1:] if call.opcode in _TRACES else call.operands)
    payload.rows = _reply(call.code, start, payload.types)
    return []


def read_state(call: Call) -> list[int]:
    """The clock stands still, and an image is resident everywhere or nowhere."""
    code, types = call.code, call.result.types
    state = code.constant(code.interface.declare(Region(name="the device's state")).address)
    start = 0 if call.opcode == op.ReadClockKHR else 4 * _ENTRY_BYTES
    return [
        code.load(state, ZERO, start + _ENTRY_BYTES * position, types[position], isa.IS_PARAMETER)
        for position in range(len(types))
    ]


def descriptor_size(call: Call) -> list[int]:
    return [call.code.constant(_DESCRIPTOR_BYTES)]


def do_nothing(call: Call) -> list[int]:
    """Invocations never overlap in an interlock, and all acceleration structures hold one scene."""
    return [ZERO] * len(call.result.types)
