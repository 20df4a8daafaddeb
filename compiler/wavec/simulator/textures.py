"""The texture unit: levels of detail, addressing and filtering, by Vulkan's formulas and in double precision.

Lanes are one flat axis here, and the last of every array except those of texels.
"""

from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from wavec.simulator.state import Array, Image, Sampler

# For each face of a cube, the rows that give a direction's s, t and major axis.
_FACES: Final = np.array(
    [
        [[0, 0, -1], [0, -1, 0], [1, 0, 0]],
        [[0, 0, 1], [0, -1, 0], [-1, 0, 0]],
        [[1, 0, 0], [0, 0, 1], [0, 1, 0]],
        [[1, 0, 0], [0, 0, -1], [0, -1, 0]],
        [[1, 0, 0], [0, -1, 0], [0, 0, 1]],
        [[-1, 0, 0], [0, -1, 0], [0, 0, -1]],
    ],
    np.float64,
)
_COMPARISONS: Final[dict[str, np.ufunc]] = {
    "less": np.less,
    "less_equal": np.less_equal,
    "greater": np.greater,
    "greater_equal": np.greater_equal,
}
_PAIR: Final = np.arange(2)[:, None, None]


class Texture:
    """All of an image's texels in one table. The faces of a cube get a border of their neighbours' texels."""

    def __init__(self, image: Image, is_cube: bool) -> None:
        self.border = int(is_cube)
        self.layers = len(image.levels[0])
        self.level_count = len(image.levels)
        self.sizes = np.array([level.shape[3:0:-1] for level in image.levels]).T  # Width, height and depth, by level.
        levels = [(_with_borders(level) if is_cube else level).reshape(-1, 4) for level in image.levels]
        self.starts = np.cumsum([0, *map(len, levels[:-1])])
        self.texels: Array = np.concatenate(levels).view(np.uint32)


def texture_of(image: Image, is_cube: bool) -> Texture:
    if is_cube not in image.prepared:
        image.prepared[is_cube] = Texture(image, is_cube)
    texture: Texture = image.prepared[is_cube]
    return texture


def project_on_cube(direction: Array) -> tuple[Array, Array, Array]:
    """The face, the direction in that face's axes, and the coordinates on it."""
    major = 2 - np.abs(direction[::-1]).argmax(axis=0)
    face = 2 * major + (direction[major, np.arange(direction.shape[1])] < 0)
    local = _in_face_axes(face, direction)
    return face, local, 0.5 * local[:2] / local[2] + 0.5


def _in_face_axes(face: Array, vector: Array) -> Any:
    return np.einsum("nij,jn->in", _FACES[face], vector)


def gradient_on_cube(face: Array, local: Array, gradient: Array) -> Any:
    change = _in_face_axes(face, gradient)
    return 0.5 * (change[:2] * local[2] - local[:2] * change[2]) / local[2] ** 2


def _with_borders(level: Array) -> Array:
    size = level.shape[2]
    centres = (2 * np.arange(-1, size + 1) + 1) / size - 1
    s, t = np.meshgrid(centres, centres)
    directions = np.einsum("fij,iyx->jfyx", _FACES, np.stack([s, t, np.ones_like(s)])).reshape(3, -1)
    face, _, position = project_on_cube(directions)
    x, y = np.minimum((position * size).astype(np.intp), size - 1)
    faces: Array = level.reshape(-1, 6, size, size, 4)[:, face, y, x].reshape(-1, size + 2, size + 2, 4)
    if faces.dtype.kind == "f":
        for row, inner_row in ((0, 1), (-1, -2)):
            for column, inner_column in ((0, 1), (-1, -2)):
                meeting = faces[:, [row, inner_row, inner_row], [inner_column, column, inner_column]]
                faces[:, row, column] = meeting.mean(axis=1)
    return faces


def level_of_detail(texture: Texture, along_x: Array, along_y: Array) -> Any:
    size = texture.sizes[: len(along_x), :1]
    return 0.5 * np.log2(np.maximum(((along_x * size) ** 2).sum(axis=0), ((along_y * size) ** 2).sum(axis=0)))


@dataclass(frozen=True)
class Footprint:
    """Each of shape (taps, levels, lanes). From one tap to the next, x changes first."""

    index: Array
    weight: Array


def footprint(
    texture: Texture,
    sampler: Sampler,
    linear: bool,
    position: Array,
    layer: Any,
    lod: Array | None,
    offset: Array | None,
) -> Footprint:
    """The texels that a sample at finite normalised coordinates blends. A `lod` of None is the first level."""
    level: Array = np.zeros((1, 1), np.intp)
    weight: Array = np.ones((1, 1, 1))
    if lod is not None:
        lod = clamp_lod(texture, lod)
        if linear:
            finer = lod.astype(np.intp)
            level = np.minimum(finer + _PAIR[:, 0], texture.level_count - 1)
            weight = np.abs(1 - _PAIR[:, 0] - (lod - finer))[None]
        else:
            level = np.ceil(lod - 0.5).astype(np.intp)[None]
    index = texture.starts[level][None]
    stride: Any = 1
    for axis, size in enumerate(texture.sizes[:, level]):
        if axis < len(position):
            scaled = position[axis] * size - (0.5 if linear else 0)
            whole = np.floor(scaled)
            texel = whole.astype(np.intp) + (_PAIR if linear else _PAIR[:1])
            if offset is not None:
                texel = texel + offset[axis]
            texel = np.minimum(np.maximum(texel, -1), size) + 1 if texture.border else _wrap(sampler, texel, size)
            index = (index + (texel * stride)[:, None]).reshape(-1, *texel.shape[1:])
            if linear:
                weight = (weight * np.abs(1 - _PAIR - (scaled - whole))[:, None]).reshape(index.shape)
        stride = stride * (size + 2 * texture.border if axis < 2 else size)
    return Footprint(index + layer * stride, weight)


def clamp_lod(texture: Texture, lod: Array) -> Any:
    return np.fmin(np.fmax(lod, 0), texture.level_count - 1)


def _wrap(sampler: Sampler, texel: Array, size: Array) -> Any:
    if sampler.address == "clamp":
        return np.minimum(np.maximum(texel, 0), size - 1)
    if sampler.address == "repeat":
        return texel % size
    folded = texel % (2 * size)
    return np.minimum(folded, 2 * size - 1 - folded)


def compare_depth(sampler: Sampler, reference: Array, texels: Array) -> Any:
    """1 or 0, as the bits of a float, in the one channel of each texel."""
    passed = _COMPARISONS[sampler.compare](reference, texels[..., 0].view(np.float32))
    return passed.astype(np.float32).view(np.uint32)[..., None]


def blend_texels(texels: Array, weight: Array) -> Any:
    return np.einsum("tlnc,tln->cn", texels.view(np.float32), weight).astype(np.float32, order="C").view(np.uint32)
