"""Writes image instructions. All operands are 32 bits wide, and have the names of `program.ImageAccess`."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.arithmetic import from_float
from wavec.simulator.code import ZERO, Code
from wavec.simulator.engine import isa
from wavec.simulator.number_types import is_float
from wavec.spirv import op
from wavec.spirv.enums import Dim
from wavec.spirv.grammar import enumerant_name

_AXES: Final = {Dim._1D: 1, Dim.Buffer: 1, Dim._3D: 3, Dim.SubpassData: 0, Dim.TileImageDataEXT: 0}
_IMPLICIT: Final = (op.ImageSampleImplicitLod, op.ImageSampleDrefImplicitLod, op.ImageQueryLod)
# The first word of each operand, and how many it may have.
_PLACES: Final = {
    "image": (isa.HANDLE, 1),
    "sampler": (isa.SAMPLER, 1),
    "coordinate": (isa.COORDINATE, 4),
    "dref": (isa.DREF, 1),
    "component": (isa.COMPONENT, 1),
    "bias": (isa.BIAS, 1),
    "lod": (isa.LOD, 1),
    "grad_x": (isa.GRAD_X, 3),
    "grad_y": (isa.GRAD_Y, 3),
    "offset": (isa.SHIFT, 3),
    "offsets": (isa.SHIFTS, 8),
    "sample": (isa.SAMPLE, 1),
    "min_lod": (isa.MIN_LOD, 1),
}


@final
class ImageRequest:
    def __init__(self, code: Code, dim: int, is_arrayed: bool, is_storage: bool, texel_format: int, texel_type: int):
        self.code = code
        self.dim = dim
        self.axes = _AXES.get(dim, 2)
        self.is_arrayed = is_arrayed
        self.is_storage = is_storage and self.axes > 0
        self.texel_format = texel_format
        self.texel_type = texel_type
        self.is_ordered = False
        self.operands: dict[str, list[int]] = {}

    def run(self, opcode: int, count: int) -> list[int]:
        """Gives the first `count` components of the result."""
        code = self.code
        if self.is_storage and (opcode == op.ImageRead or opcode == op.ImageWrite):
            return self._transfer(opcode, count)
        if opcode in _IMPLICIT:
            position = self.operands["coordinate"][: 3 if self.dim == Dim.Cube else self.axes]
            self.operands["grad_x"] = [code.derivative(op.DPdxCoarse, 32, row) for row in position]
            self.operands["grad_y"] = [code.derivative(op.DPdyCoarse, 32, row) for row in position]
        first = code.rows(4)
        code.emit(isa.IMAGE, first, x=self._listed(opcode in _IMPLICIT), y=opcode)
        return [code.copy(first + channel) for channel in range(count)]

    def texel_address(self, only_reads: bool) -> int:
        return self.code.value(isa.TEXEL, x=self._listed(False), y=int(only_reads))

    def _listed(self, is_implicit: bool) -> int:
        words = [self.axes, int(self.dim == Dim.Cube), int(self.is_arrayed), self.texel_type, int(is_implicit)]
        words += [-1] * (isa.IMAGE_WORDS - len(words))
        for name, rows in self.operands.items():
            first, most = _PLACES.get(name, (0, 0))
            for position in range(min(most, len(rows))):
                words[first + position] = self.code.use(rows[position])
        return self.code.listed(words)

    def _transfer(self, opcode: int, count: int) -> list[int]:
        code, number_type = self.code, self.texel_type
        name = enumerant_name("ImageFormat", self.texel_format).lower()
        channels = len([letter for letter in "rgba" if letter in name]) or 4
        address = self.texel_address(opcode == op.ImageRead)
        flags = (isa.IS_ORDERED if self.is_ordered else 0) | self.texel_format % isa.SOURCES << isa.FLAG_BITS
        if code.counts_lines:
            code.emit(isa.TOUCH, a=address, y=4 * channels)
        if opcode == op.ImageWrite:
            for channel, row in enumerate(self.operands["texel"][:channels]):
                code.store(address, ZERO, 4 * channel, number_type, flags, row, True)
            return []
        absent = [ZERO, ZERO, ZERO, code.constant(from_float(1.0, 32) if is_float(number_type) else 1)]
        return [
            code.load(address, ZERO, 4 * channel, number_type, flags) if channel < channels else absent[channel]
            for channel in range(count)
        ]
