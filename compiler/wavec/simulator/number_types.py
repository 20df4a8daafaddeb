"""The engine's names for the types of numbers."""

from typing import Final

from wavec.simulator.engine import isa
from wavec.spirv.enums import FPEncoding

BOOL: Final = isa.BOOL
U32: Final = 32
U64: Final = 64
I32: Final = 32 | isa.IS_SIGNED
I64: Final = 64 | isa.IS_SIGNED
F32: Final = 32 | isa.IS_FLOAT
F64: Final = 64 | isa.IS_FLOAT
ADDRESS: Final = 64 | isa.IS_ADDRESS
IEEE: Final = -1

_ENCODINGS: Final = {
    FPEncoding.BFloat16KHR: isa.BFLOAT16,
    FPEncoding.Float8E4M3EXT: isa.E4M3,
    FPEncoding.Float8E5M2EXT: isa.E5M2,
    FPEncoding.Float6E2M3EXT: isa.E2M3,
    FPEncoding.Float6E3M2EXT: isa.E3M2,
    FPEncoding.Float4E2M1EXT: isa.E2M1,
    FPEncoding.Float8UnsignedE8M0EXT: isa.E8M0,
    FPEncoding.MXInt8EXT: isa.MXINT8,
}


class CannotRunError(Exception):
    """An entry point cannot be simulated. The message says why."""


def float_type(width: int, encoding: int) -> int:
    form = width if encoding == IEEE and width in (16, 32, 64) else _ENCODINGS.get(encoding, 0)
    if form & isa.WIDTH != width:
        raise CannotRunError(f"it uses an unknown format of {width}-bit floats")
    return form | isa.IS_FLOAT


def integer_type(width: int, is_signed: bool) -> int:
    if width not in (8, 16, 32, 64):
        raise CannotRunError(f"it uses {width}-bit integers")
    return width | (isa.IS_SIGNED if is_signed else 0)


def width_in(number_type: int) -> int:
    return number_type & isa.WIDTH


def bytes_in(number_type: int) -> int:
    return 4 if number_type == BOOL else (width_in(number_type) + 7) // 8


def is_float(number_type: int) -> bool:
    return number_type & isa.IS_FLOAT != 0
