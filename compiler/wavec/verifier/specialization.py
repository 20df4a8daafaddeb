"""Sensible values for specialization constants. A default is often a placeholder that no pipeline uses."""

import math
from functools import reduce
from operator import or_
from typing import Final

from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.types import UNKNOWN
from wavec.simulator.engine import isa
from wavec.simulator.machine import Executable
from wavec.simulator.reference.constants import KnownValues, literal_bits, spec_id_of
from wavec.simulator.reference.translate import size_constants
from wavec.spirv import op
from wavec.verifier.runs import Run

_SHAPES: Final = {1: (64,), 2: (8, 8), 3: (32, 2, 1)}  # By the number of axes that constants give.
_SMALLEST_MATRIX: Final = 8
_USUAL_MATRIX: Final = 16
_MATRICES: Final = (op.TypeCooperativeMatrixKHR, op.TypeCooperativeMatrixNV)


def size_ids(module: Module, entry_point: Inst) -> list[int]:
    return list(dict.fromkeys(spec_id_of(axis) for axis in _axes(module, entry_point) if spec_id_of(axis) != UNKNOWN))


def _axes(module: Module, entry_point: Inst) -> list[Inst]:
    constants = size_constants(module, entry_point)
    return constants[0].args if len(constants) == 1 else constants


def sensible_values(module: Module, entry_point: Inst, fixed: dict[int, int]) -> dict[int, int]:
    """Bits by id: those that are `fixed`, a workgroup of more than one invocation, and matrices that a device has."""
    constants = [inst for inst in module.globals if inst.op == op.SpecConstant and spec_id_of(inst) not in fixed]
    if not constants:
        return fixed
    sides = {side for inst in module.globals if inst.op in _MATRICES for side in inst.args[2:4]}
    values = {
        spec_id_of(inst): _USUAL_MATRIX for inst in constants if inst in sides and literal_bits(inst) < _SMALLEST_MATRIX
    }
    ids = [spec_id for spec_id in size_ids(module, entry_point) if spec_id not in fixed]
    # A second constant of the same id, which the code uses as the size, tends to have a default that is meant.
    for spec_id in ids:
        values[spec_id] = max([1, *(literal_bits(inst) for inst in constants if spec_id_of(inst) == spec_id)])
    known = KnownValues(values | fixed)
    if ids and math.prod(max(known.number(axis), 1) for axis in _axes(module, entry_point)) == 1:
        values |= dict(zip(ids, _SHAPES[len(ids)], strict=True))
    values.pop(UNKNOWN, None)
    return values | fixed


def suspect_constants(run: Run, executable: Executable) -> dict[int, int] | None:
    """The integer constants that had a part in the run's trouble, by id. None if an input had one, or all is well."""
    if not executable.code.spec_values or (run.is_usable and run.has_result):
        return None
    ids = {executable.spec_address(spec_id): spec_id for spec_id in executable.code.spec_values}
    constants = [parameter for parameter in run.parameters if parameter.address in ids]
    of_inputs = ~reduce(or_, (constant.taint for constant in constants), isa.SITUATION)
    if run.is_overrun:
        endless = [taint for taint, outcomes in run.busiest_comparisons() if taint and outcomes.bit_count() == 1]
        taints = [taint for taint in endless if not taint & of_inputs]
    elif (event := run.harm or run.blemish) is not None:
        taint = event.operand_taint & ~isa.SITUATION or event.control_taint
        taints = [] if taint & of_inputs else [taint]
    else:
        taints = [isa.TAINT] if run.has_holes_in_a_tile and not run.outcome.readings.defined_bytes else []
    numbers = [constant for constant in constants if constant.is_integer]
    suspects = {ids[each.address]: each.bits for each in numbers if any(each.taint & taint for taint in taints)}
    return suspects if taints else None


def variations(values: dict[int, int], suspects: dict[int, int]) -> list[dict[int, int]]:
    """Each doubles or halves one constant. A small one that is too small is the likeliest cause."""
    order = sorted(
        (spec_id for spec_id in suspects if suspects[spec_id]),
        key=lambda spec_id: (suspects[spec_id] < 4, suspects[spec_id]),
    )
    doubled = [values | {spec_id: 2 * suspects[spec_id]} for spec_id in order]
    return doubled + [values | {spec_id: suspects[spec_id] // 2} for spec_id in order[::-1] if suspects[spec_id] > 1]


def without_placeholders(module: Module, values: dict[int, int]) -> list[dict[int, int]]:
    """If most integer constants are 1, the module means its user to give them all. Here they get one usual size."""
    numbers = [inst for inst in module.globals if inst.op == op.SpecConstant and inst.result_type().op == op.TypeInt]
    ones = [spec_id_of(inst) for inst in numbers if literal_bits(inst) == 1]
    unset = {spec_id: _USUAL_MATRIX for spec_id in ones if spec_id not in values and spec_id != UNKNOWN}
    return [values | unset] if unset and 2 * len(ones) > len(numbers) else []
