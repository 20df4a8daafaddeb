"""A plain rasteriser between the vertex and the fragment shader: filled triangles, with no clipping and no blending."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext

import numpy as np

from support.amber.data import Buffer, NotApplicableError, format_type
from support.amber.pipeline import Attribute, Pipeline
from wavec.simulator.engine import isa
from wavec.simulator.inputs import Inputs
from wavec.simulator.interface import Region
from wavec.simulator.machine import Executable
from wavec.simulator.outcome import Outcome

_FRAGMENTS_AT_ONCE = 8192  # Each takes a page for every input and output, and a run's pages are limited.
_SUBPIXELS = 256


def draw_rectangle(pipeline: Pipeline, x: float, y: float, width: float, height: float, in_pixels: bool) -> None:
    corners = np.array([[x, y + height], [x, y], [x + width, y + height], [x + width, y]], float)
    positions = _positions(corners / pipeline.size * 2 - 1 if in_pixels else corners)
    draw(pipeline, "TRIANGLE_STRIP", range(4), range(1), positions)


def draw_grid(pipeline: Pipeline, corner: np.ndarray, size: np.ndarray, cells: Sequence[int]) -> None:
    """The order of the vertices shows in flat inputs."""
    steps = np.array([[1, 1], [0, 1], [0, 0], [1, 1], [0, 0], [1, 0]])
    for row in range(cells[1]):
        corners = np.concatenate([corner + np.add(steps, (column, row)) * size / cells for column in range(cells[0])])
        draw(pipeline, "TRIANGLE_LIST", range(len(corners)), range(1), _positions(corners / pipeline.size * 2 - 1))


def _positions(corners: np.ndarray) -> dict[int, Attribute]:
    return {0: Attribute(Buffer(format_type("R32G32_SFLOAT"), bytearray(corners.astype("f4").tobytes())))}


def draw(
    pipeline: Pipeline, topology: str, vertices: Sequence[int], instances: range, attributes: Mapping[int, Attribute]
) -> None:
    strip = range(len(vertices) - 2)
    triangles = {
        "TRIANGLE_LIST": [(first, first + 1, first + 2) for first in strip[::3]],
        "TRIANGLE_STRIP": [(first, first + 1, first + 2) for first in strip],
        "TRIANGLE_FAN": [(first + 1, first + 2, 0) for first in strip],
    }.get(topology)
    if triangles is None:
        raise NotApplicableError("points, lines or patches")
    fragment_stage = pipeline.executable("fragment") if "fragment" in pipeline.shaders else nullcontext()
    with pipeline.executable("vertex") as vertex_shader, fragment_stage as fragment_shader:
        for instance in instances:
            outputs = _shade_vertices(pipeline, vertex_shader, vertices, instance, attributes)
            for triangle in triangles if fragment_shader else ():
                corners = [vertices[each] for each in triangle]
                _fill(pipeline, fragment_shader, {name: rows[corners] for name, rows in outputs.items()})


def _shade_vertices(
    pipeline: Pipeline, shader: Executable, vertices: Sequence[int], instance: int, attributes: Mapping[int, Attribute]
) -> dict[str, np.ndarray]:
    count, regions = max(vertices) + 1, shader.code.interface.by_name
    varyings = {"input InstanceIndex": np.full(count, instance, np.uint32).tobytes()}
    for location, attribute in attributes.items():
        if region := regions.get(f"input {location}"):
            rows = attribute.buffer.texels()[[instance] * count if attribute.is_per_instance else slice(count)]
            varyings[region.name] = rows[:, : region.size // 4].tobytes()
    covered = bytes(each in vertices for each in range(count))
    outcome = pipeline.run(shader, Inputs(invocations=count, covered=covered, varyings=varyings))
    return {name: _rows(outcome, region) for name, region in regions.items() if name.startswith("output")}


def _rows(outcome: Outcome, region: Region) -> np.ndarray:
    """The first page of each invocation's output, as words."""
    pages, rows = outcome.readings.pages, np.zeros((outcome.invocations, isa.PAGE // 4), np.uint32)
    addresses = np.frombuffer(pages.keys, np.uint64) << np.uint64(isa.PAGE_SHIFT)
    elements = addresses >> isa.ELEMENT_SHIFT & isa.ELEMENTS - 1
    is_its = addresses == elements << isa.ELEMENT_SHIFT | region.address
    rows[elements[is_its]] = np.frombuffer(pages.data, np.uint32).reshape(len(addresses), isa.PAGE // 4)[is_its]
    return rows


def _fill(pipeline: Pipeline, shader: Executable, corners: Mapping[str, np.ndarray]) -> None:
    clip = next((rows[:, :4].view(np.float32) for name, rows in corners.items() if name.endswith("Position")), None)
    if clip is None or (clip[:, 3] <= 0).any():
        return
    points = np.rint((clip[:, :2] / clip[:, 3:] + 1.0) / 2 * pipeline.size * _SUBPIXELS) / _SUBPIXELS
    left, top = np.clip(points.min(axis=0), 0, pipeline.size).astype(int) // 2 * 2
    right, bottom = np.clip(np.ceil(points.max(axis=0)), 0, pipeline.size).astype(int)
    if (quads := (right - left + 1) // 2) <= 0:
        return
    band = 2 * max(_FRAGMENTS_AT_ONCE // 4 // quads, 1)
    for start in range(top, bottom, band):
        row, column, down, across = np.indices(((min(band, bottom - start) + 1) // 2, quads, 2, 2)).reshape(4, -1)
        x, y = left + 2 * column + across, start + 2 * row + down
        weights, covered = _coverage(points, x + 0.5, y + 0.5)
        covered &= (x < right) & (y < bottom)
        if not covered.any():
            continue
        weights = weights / clip[:, 3]
        varyings = _interpolated(shader, corners, weights / weights.sum(axis=1, keepdims=True))
        screen = (int(quads), int(left), start)
        outcome = pipeline.run(
            shader, Inputs(invocations=len(x), covered=covered.tobytes(), screen=screen, varyings=varyings)
        )
        covered &= np.array(outcome.fates[: len(x)]) & isa.KEPT != 0
        for location, buffer in pipeline.colours.items():
            if region := shader.code.interface.by_name.get(f"output {location}"):
                buffer.store_texels((y * pipeline.size[0] + x)[covered], _rows(outcome, region)[covered, :4])


def _coverage(points: np.ndarray, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each corner's weight, times the area. A pixel on an edge belongs to the triangle on its right, or below it."""
    starts, steps = np.roll(points, -1, axis=0), np.roll(points, -2, axis=0) - np.roll(points, -1, axis=0)
    steps *= np.sign(steps[0, 0] * steps[1, 1] - steps[0, 1] * steps[1, 0])
    weights = steps[:, 0] * (y[:, None] - starts[:, 1]) - steps[:, 1] * (x[:, None] - starts[:, 0])
    is_top_or_left = (steps[:, 1] < 0) | ((steps[:, 1] == 0) & (steps[:, 0] > 0))
    return weights, ((weights > 0) | ((weights == 0) & is_top_or_left)).all(axis=1)


def _interpolated(shader: Executable, corners: Mapping[str, np.ndarray], weights: np.ndarray) -> dict[str, bytes]:
    varyings = {}
    for name, rows in corners.items():
        if region := shader.code.interface.by_name.get(name.replace("output", "input")):
            words = rows[:, : region.size // 4]
            is_flat = region.sharing == isa.QUAD
            values = np.tile(words[0], len(weights)) if is_flat else (weights @ words.view("f4")).astype("f4")
            varyings[region.name] = values.tobytes()
    return varyings
