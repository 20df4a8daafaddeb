"""Sends an instruction to the function that carries it out."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from wavec.ir.device_operands import DECODER_ARGUMENTS, ELEMENT_PLACES, REDUCTION_PARTNERS
from wavec.simulator.device import matrices, numbers, pipeline, ray_queries, tensors
from wavec.simulator.device.operands import Call
from wavec.spirv import op

Operation = Callable[[Call], list[int]]


def _operations() -> dict[int, Operation]:
    rows: list[tuple[Operation, list[int]]] = [
        (numbers.integer_dot, [*range(op.SDot, op.SUDotAccSat + 1)]),
        (numbers.float_dot, [op.Dot, op.FDot2MixAcc32VALVE, op.FDot2MixAcc16VALVE, op.FDot4MixAcc32VALVE]),
        (numbers.convert, [*range(op.ConvertFToU, op.FConvert + 1)]),
        (numbers.cast, [op.Bitcast]),
        (numbers.extract_bits, [op.BitcastExtractEXT]),
        (
            pipeline.notify,
            [*range(op.EmitVertex, op.EndStreamPrimitive + 1), op.EmitMeshTasksEXT, op.SetMeshOutputsEXT],
        ),
        (pipeline.notify, [op.IgnoreIntersectionKHR, op.TerminateRayKHR, op.IgnoreIntersectionNV, op.TerminateRayNV]),
        (pipeline.report_intersection, [op.ReportIntersectionKHR]),
        (pipeline.call_shader, [op.TraceRayKHR, op.TraceNV, op.TraceMotionNV, op.TraceRayMotionNV]),
        (pipeline.call_shader, [op.ExecuteCallableKHR, op.ExecuteCallableNV]),
        (pipeline.read_state, [op.ReadClockKHR, op.ImageSparseTexelsResident]),
        (pipeline.do_nothing, [op.BeginInvocationInterlockEXT, op.EndInvocationInterlockEXT]),
        (pipeline.do_nothing, [op.ConvertUToAccelerationStructureKHR]),
        (pipeline.descriptor_size, [op.ConstantSizeOfEXT]),
        (ray_queries.initialize, [op.RayQueryInitializeKHR]),
        (ray_queries.proceed, [op.RayQueryProceedKHR]),
        (ray_queries.settle, [*range(op.RayQueryTerminateKHR, op.RayQueryConfirmIntersectionKHR + 1)]),
        (ray_queries.get, ray_queries.GETTERS),
        (matrices.transfer, [op.CooperativeMatrixLoadKHR, op.CooperativeMatrixStoreKHR]),
        (matrices.transfer, [op.CooperativeMatrixLoadNV, op.CooperativeMatrixStoreNV]),
        (matrices.multiply_add, [op.CooperativeMatrixMulAddKHR, op.CooperativeMatrixMulAddNV]),
        (matrices.transpose, [op.CooperativeMatrixTransposeNV]),
        (matrices.change_use, [op.CooperativeMatrixConvertUseEXT]),
        (matrices.element_places, [ELEMENT_PLACES]),
        (matrices.coordinate, [op.CooperativeMatrixGetCoordinateEXT]),
        (matrices.reduction_partners, [REDUCTION_PARTNERS]),
        (matrices.spread_reduction, [op.CooperativeMatrixReduceEXT]),
        (tensors.describe, [*tensors.SETTERS, op.TensorViewSetClipNV, op.TensorLayoutSetBlockSizeNV]),
        (tensors.transfer, [op.CooperativeMatrixLoadTensorNV, op.CooperativeMatrixStoreTensorNV]),
        (tensors.decoder_arguments, [DECODER_ARGUMENTS]),
    ]
    return {opcode: operation for operation, opcodes in rows for opcode in opcodes}


OPERATIONS: Final = _operations()
