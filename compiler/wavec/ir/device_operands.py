"""The operands of the instructions that a device carries out whole, such as those for rays and for matrices."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.handles import IS_HANDLE_TYPE
from wavec.ir.module import Module
from wavec.ir.operands import storage_of
from wavec.ir.types import decorated_number, integer_value, is_array
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Decoration, StorageClass

# In place of an opcode, for the step that works out the arguments of a function that is called for each element.
ELEMENT_PLACES: Final = op.CooperativeMatrixPerElementOpEXT
DECODER_ARGUMENTS: Final = op.CooperativeMatrixLoadTensorNV + (1 << 16)
REDUCTION_PARTNERS: Final = op.CooperativeMatrixReduceEXT + (1 << 16)

REDUCES_ROWS: Final = 1
REDUCES_COLUMNS: Final = 2
REDUCES_SQUARES: Final = 4
_CALLERS: Final = (op.CooperativeMatrixPerElementOpEXT, op.CooperativeMatrixLoadTensorNV, op.CooperativeMatrixReduceEXT)

_PAYLOAD_CLASSES: Final = {
    op.TraceNV: (StorageClass.RayPayloadKHR, StorageClass.IncomingRayPayloadKHR),
    op.TraceMotionNV: (StorageClass.RayPayloadKHR, StorageClass.IncomingRayPayloadKHR),
    op.ExecuteCallableNV: (StorageClass.CallableDataKHR, StorageClass.IncomingCallableDataKHR),
}
SPARSE_FORMS: Final = {
    op.ImageSparseSampleImplicitLod: op.ImageSampleImplicitLod,
    op.ImageSparseSampleExplicitLod: op.ImageSampleExplicitLod,
    op.ImageSparseSampleDrefImplicitLod: op.ImageSampleDrefImplicitLod,
    op.ImageSparseSampleDrefExplicitLod: op.ImageSampleDrefExplicitLod,
    op.ImageSparseFetch: op.ImageFetch,
    op.ImageSparseGather: op.ImageGather,
    op.ImageSparseDrefGather: op.ImageDrefGather,
    op.ImageSparseRead: op.ImageRead,
}
HELD_AS_WORDS: Final = (op.TypeRayQueryKHR, op.TypeTensorLayoutNV, op.TypeTensorViewNV)
RAY_QUERY_WORDS: Final = 24
HEAP_SET: Final = -2
"""A heap is simulated as an endless array of descriptors for each kind, at a binding of this set."""
OUTGOING_CLASSES: Final = (StorageClass.RayPayloadKHR, StorageClass.CallableDataKHR)


def callback_of(inst: Inst) -> Inst | None:
    """A load may offer a second decoder, for several elements at once, which a device need not use."""
    if inst.op not in _CALLERS:
        return None
    return next((arg for arg in inst.args if arg.op == op.Function), None)


def device_operands(module: Module, inst: Inst) -> list[Inst]:
    """Its operands that are values, with the variable in place of a payload's location."""
    operands = [arg for arg in inst.args if arg.type is not None and arg.op != op.Function]
    if inst.op == op.EmitMeshTasksEXT:
        return operands[:3]  # Its payload is a result by itself.
    if inst.op in _PAYLOAD_CLASSES:
        location = integer_value(operands[-1])
        for variable in module.globals:
            if variable.op == op.Variable and storage_of(variable) in _PAYLOAD_CLASSES[inst.op]:
                if decorated_number(variable, Decoration.Location) == location:
                    operands[-1] = variable
    return operands


def heap_binding(chain: Inst) -> int:
    """-1 unless the access chain takes a descriptor from a heap, which it sees as an array of them."""
    if chain.op != op.UntypedAccessChainKHR and chain.op != op.UntypedInBoundsAccessChainKHR:
        return -1
    if decorated_number(chain.args[1], Decoration.BuiltIn) not in (BuiltIn.ResourceHeapEXT, BuiltIn.SamplerHeapEXT):
        return -1
    if not is_array(chain.args[0]) or len(chain.args) != 3:
        return -1
    descriptor = chain.args[0].args[0]
    if descriptor.op == op.TypeBufferEXT:
        return int(descriptor.literals[0] == StorageClass.StorageBuffer)
    return 0 if IS_HANDLE_TYPE[descriptor.op] else -1


def device_literals(inst: Inst) -> list[int]:
    """A conversion that saturates has a 1."""
    return [1] if saturates(inst) else inst.literals


def saturates(inst: Inst) -> bool:
    return inst.has_decoration(Decoration.SaturatedToLargestFloat8NormalConversionEXT)


def reduction_steps(mask: int, height: int, width: int) -> list[list[int]]:
    """In each step, every element is combined with the one that many rows and columns further on."""
    if mask & REDUCES_SQUARES:
        return [[0, 1], [1, 0]]
    along = [[0, 1 << step] for step in range((width - 1).bit_length() if mask & REDUCES_ROWS else 0)]
    return along + [[1 << step, 0] for step in range((height - 1).bit_length() if mask & REDUCES_COLUMNS else 0)]


def words_held(declaration: Inst, dimensions: int) -> int:
    """How many words the state of one of the `HELD_AS_WORDS` takes."""
    if declaration.op == op.TypeRayQueryKHR:
        return RAY_QUERY_WORDS
    return 5 * dimensions + 1 if declaration.op == op.TypeTensorLayoutNV else 2 * dimensions + 4
