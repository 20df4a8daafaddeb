"""Makes up images. They are kept for the life of the process, since making one costs more than a run."""

from functools import lru_cache

import numpy as np

from wavec.backend import layout as kinds
from wavec.backend.program import ImageType
from wavec.simulator.state import Image
from wavec.spirv.enums import Dim

_VARIANTS = 7
_SAMPLES = 4
_LAYERS = 6
_MAX_TEXELS = 1 << 16

Shape = tuple[int, int, int, int]


def image_for(image_type: ImageType, variant: int, reach: tuple[int, int, int], has_levels: bool) -> Image:
    """An image with a texel at each coordinate below `reach`, as far as its size allows."""
    has_levels = has_levels and not (image_type.storage or image_type.multisampled or image_type.dim == Dim.Buffer)
    return _image(_shape(image_type, reach), image_type.kind, variant % _VARIANTS, has_levels, image_type.dim)


def _shape(image_type: ImageType, reach: tuple[int, int, int]) -> Shape:
    width, height, depth = (1 << (max(length, 16) - 1).bit_length() for length in reach)
    dim, layers = image_type.dim, _LAYERS if image_type.arrayed else 1
    if dim in (Dim._1D, Dim.Buffer):
        return (layers, 1, 1, min(width * height, _MAX_TEXELS // 8))
    if dim == Dim.Cube:
        side = min(max(width, height), 64)
        return (12 if image_type.arrayed else 6, 1, side, side)
    depth = min(depth, 16) if dim == Dim._3D else _SAMPLES if image_type.multisampled else 1
    while layers * depth * height * width > _MAX_TEXELS:
        width, height = (width, height // 2) if height * 16 > width and height >= 32 else (width // 2, height)
    return (layers, depth, height, width)


@lru_cache(maxsize=64)
def _image(shape: Shape, kind: int, variant: int, has_levels: bool, dim: int) -> Image:
    random = np.random.default_rng([variant, kind, dim])
    shapes = [shape]
    while has_levels and max(shapes[-1][1:]) > 1:
        layers, depth, height, width = shapes[-1]
        shapes.append((layers, max(depth // 2, 1), max(height // 2, 1), max(width // 2, 1)))
    if kind == kinds.FLOAT:
        return Image([random.random((*level, 4), np.float32) for level in shapes])
    return Image(
        [random.integers(0, 8, (*level, 4), np.int32 if kind == kinds.SINT else np.uint32) for level in shapes]
    )
