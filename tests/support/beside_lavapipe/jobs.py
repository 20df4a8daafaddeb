"""Writes the simulator's inputs as a job for the driver."""

import functools
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from support import tools
from support.beside_lavapipe.reflection import Handle, Reflection, Varying, Word
from support.vulkan_jobs import Binding, Descriptor, Draw, Element, Job, Sampling, Stage
from wavec.simulator.engine import isa
from wavec.simulator.inputs import Image, Inputs, Sampler
from wavec.simulator.interface import PUSH_CONSTANTS, Interface

_ADDRESS_MODES = {isa.REPEAT: "REPEAT", isa.MIRROR: "MIRRORED_REPEAT", isa.CLAMP: "CLAMP_TO_EDGE"}
_COMPARISONS = {isa.LESS: "LESS", isa.GREATER: "GREATER", isa.LESS | isa.EQUAL: "LESS_OR_EQUAL"}
_VECTORS = {"SFLOAT": "vec4", "SINT": "ivec4", "UINT": "uvec4"}
_TOPOLOGIES = {
    "InputPoints": ("POINT_LIST", 1),
    "InputLines": ("LINE_LIST", 2),
    "Triangles": ("TRIANGLE_LIST", 3),
    "InputLinesAdjacency": ("LINE_LIST_WITH_ADJACENCY", 4),
    "InputTrianglesAdjacency": ("TRIANGLE_LIST_WITH_ADJACENCY", 6),
}
_CAPTURED_BUILT_INS = ("Position", "PointSize", "Layer", "ViewportIndex", "PrimitiveId")
_BUILT_IN_FEEDS = {"Position": (30, ""), "PointSize": (31, ".x")}
# A triangle that covers the viewport. Its legs are 4 pixels long.
_COVERING = np.array([[-1, -1, 0.5, 1], [3, -1, 0.5, 1], [-1, 3, 0.5, 1]], np.float32)

Columns = dict[Word, np.ndarray]
"""A word for each vertex."""


def job_for(
    reflection: Reflection,
    handles: Mapping[Binding, Handle],
    interface: Interface,
    inputs: Inputs,
    spec: Mapping[int, int],
) -> Job:
    job = Job(
        stages=[],
        descriptors=_descriptors(handles, interface, inputs),
        push_constants=inputs.buffers.get(PUSH_CONSTANTS, [b""])[0],
        spec_constants={
            spec_id: bits.to_bytes(_spec_size(reflection, spec_id), "little") for spec_id, bits in spec.items()
        },
        groups=inputs.groups,
    )
    given, outputs = (
        reflection.varyings("Input", set(inputs.varyings)),
        reflection.varyings("Output", set(interface.by_name)),
    )
    if reflection.model == "GLCompute":
        return replace(job, stages=[Stage("COMPUTE", reflection.assembled({}, {}), reflection.name)])
    make = {"Vertex": _vertex_draw, "Geometry": _geometry_draw, "Fragment": _fragment_draw}[reflection.model]
    stages, draw = make(reflection, _columns(given, inputs), outputs, inputs)
    return replace(job, stages=stages, draw=draw)


def _spec_size(reflection: Reflection, spec_id: int) -> int:
    constant = next(words[1] for _, words in reflection.find("OpDecorate") if words[2:] == ["SpecId", str(spec_id)])
    _, *width = reflection.definitions[reflection.definitions[constant][1]]
    return int(width[0]) // 8 if width else 4


def _descriptors(handles: Mapping[Binding, Handle], interface: Interface, inputs: Inputs) -> dict[Binding, Descriptor]:
    descriptors = {}
    for region in interface.regions:
        if region.is_handle:
            handle, images = handles[region.binding], inputs.images.get(region.binding)
            samplers = inputs.samplers.get(region.binding) or [None] * len(images)
            pairs = zip(images or [None] * len(samplers), samplers, strict=True)
            descriptors[region.binding] = Descriptor(handle.type, [_element(handle, *pair) for pair in pairs])
        elif region.binding not in (None, PUSH_CONSTANTS):
            elements = [Element(data=data) for data in inputs.buffers[region.binding]]
            descriptors[region.binding] = Descriptor(
                "UNIFORM_BUFFER" if region.is_uniform else "STORAGE_BUFFER", elements
            )
    return descriptors


def _element(handle: Handle, image: Image | None, sampler: Sampler | None) -> Element:
    sampling = sampler and Sampling(
        filter="LINEAR" if sampler.linear else "NEAREST",
        address_mode=_ADDRESS_MODES[sampler.wrapping],
        compare_op=_COMPARISONS[sampler.passing] if handle.is_compared else None,
    )
    if image is None:
        return Element(sampling=sampling)
    return Element(
        data=np.frombuffer(image.texels, np.uint32).reshape(-1, 4)[:, : handle.channels].tobytes(),
        format="D32_SFLOAT" if handle.is_compared else _format(handle.kind, handle.channels),
        view=handle.view,
        extent=image.extent,
        levels=image.levels,
        sampling=sampling,
    )


def _format(kind: str, channels: int = 4) -> str:
    return f"{'R32G32B32A32'[: 3 * channels]}_{kind}"


def _columns(varyings: list[Varying], inputs: Inputs) -> Columns:
    """By invocation, and in a geometry shader by vertex too."""
    columns = {}
    for varying in varyings:
        rows = np.frombuffer(inputs.varyings[varying.region], np.uint32).reshape(
            inputs.invocations, -1, len(varying.words)
        )
        columns |= {word: rows[:, :, index] for index, word in enumerate(varying.words)}
    return columns


def _attributes(columns: Columns) -> dict[int, tuple[str, bytes]]:
    vectors: dict[tuple[int, str], np.ndarray] = {}
    for word, column in columns.items():
        location = _BUILT_IN_FEEDS.get(word.place[0], word.place)[0]
        if isinstance(location, int):
            vectors.setdefault((location, word.kind), np.zeros((column.size, 4), np.uint32))[:, word.place[1]] = (
                column.flat
            )
    return {location: (_format(kind), vector.tobytes()) for (location, kind), vector in vectors.items()}


@functools.cache
def _feeder(places: frozenset[tuple[int | str, str]]) -> Stage:
    """A vertex shader that hands its attributes on."""
    declarations, body = "", ""
    for place, kind in sorted(places, key=str):
        if isinstance(place, int):
            declarations += f"layout(location = {place}) in {_VECTORS[kind]} in{place};\n"
            declarations += f"layout(location = {place}) out {_VECTORS[kind]} out{place};\n"
            body += f"out{place} = in{place};\n"
        elif place in _BUILT_IN_FEEDS:
            location, swizzle = _BUILT_IN_FEEDS[place]
            declarations += f"layout(location = {location}) in vec4 in{place};\n"
            body += f"gl_{place} = in{place}{swizzle};\n"
    return Stage("VERTEX", tools.glslang(f"#version 460\n{declarations}void main() {{\n{body}}}", stage="vert"))


def _feeder_of(columns: Columns) -> Stage:
    return _feeder(frozenset((word.place[0], word.kind) for word in columns))


def captured_words(outputs: list[Varying]) -> list[tuple[Varying, int]]:
    """In the order of one vertex of transform feedback, each with its index in the varying."""
    return [
        (varying, index)
        for varying in outputs
        for index, word in enumerate(varying.words)
        if isinstance(word.place[0], int) or word.place[0] in _CAPTURED_BUILT_INS
    ]


def _with_feedback(reflection: Reflection, outputs: list[Varying]) -> bytes:
    """A geometry shader emits points, so that each vertex is captured once."""
    words, marks = captured_words(outputs), dict[str, int]()
    for position, (varying, index) in enumerate(words):
        marks[f"OpDecorate {varying.variable} XfbBuffer"] = 0
        marks[f"OpDecorate {varying.variable} XfbStride"] = 4 * len(words)
        member = f"OpMemberDecorate {varying.block} {varying.words[index].member}"
        marks.setdefault(f"{member if varying.block else f'OpDecorate {varying.variable}'} Offset", 4 * position)
    inserted = {reflection.first_capability: ["OpCapability TransformFeedback"]}
    inserted[max(line for line, _ in reflection.find("OpEntryPoint")) + 1] = [
        f"OpExecutionMode {reflection.function} Xfb"
    ]
    inserted.setdefault(reflection.first_type, []).extend(f"{mark} {value}" for mark, value in marks.items())
    strips = [line for line, words in reflection.find("OpExecutionMode") if words[2].endswith("Strip")]
    return reflection.assembled(dict.fromkeys(strips, f"OpExecutionMode {reflection.function} OutputPoints"), inserted)


def _vertex_draw(
    reflection: Reflection, columns: Columns, outputs: list[Varying], inputs: Inputs
) -> tuple[list[Stage], Draw]:
    return [Stage("VERTEX", _with_feedback(reflection, outputs), reflection.name)], Draw(
        topology="POINT_LIST",
        attributes=_attributes(columns),
        batch_size=inputs.invocations,
        batch_count=1,
        captured_bytes=4 * len(captured_words(outputs)) * inputs.invocations,
    )


def _geometry_draw(
    reflection: Reflection, columns: Columns, outputs: list[Varying], inputs: Inputs
) -> tuple[list[Stage], Draw]:
    instances = int(reflection.modes.get("Invocations", [1])[0])
    topology, vertices = next(_TOPOLOGIES[mode] for mode in reflection.modes if mode in _TOPOLOGIES)
    most = inputs.invocations * int(reflection.modes["OutputVertices"][0])
    return [_feeder_of(columns), Stage("GEOMETRY", _with_feedback(reflection, outputs), reflection.name)], Draw(
        topology=topology,
        attributes=_attributes({word: column[::instances] for word, column in columns.items()}),
        batch_size=vertices,
        batch_count=inputs.invocations // instances,
        captured_bytes=4 * len(captured_words(outputs)) * (most + 1),
    )


def _fragment_draw(
    reflection: Reflection, columns: Columns, outputs: list[Varying], inputs: Inputs
) -> tuple[list[Stage], Draw]:
    """Each quad has a triangle of its own."""
    quads = [pixel_of(first, inputs) for first in range(0, inputs.invocations, 4)]
    corners = {word: _corners(column.reshape(-1, 4)) for word, column in columns.items()}
    for axis, values in enumerate(np.tile(_COVERING, (len(quads), 1)).view(np.uint32).T):
        corners[Word(("Position", axis), "SFLOAT", None)] = values
    words = [word for varying in outputs for word in varying.words if isinstance(word.place[0], int)]
    return [_feeder_of(corners), Stage("FRAGMENT", reflection.assembled({}, {}), reflection.name)], Draw(
        topology="TRIANGLE_LIST",
        attributes=_attributes(corners),
        batch_size=3,
        batch_count=len(quads),
        quads=quads,
        attachments={word.place[0]: _format(word.kind) for word in words},
    )


def _corners(quads: np.ndarray) -> np.ndarray:
    """The values at the vertices that give these at the centres of the pixels."""
    if (quads == quads[:, :1]).all():
        return quads[:, :3]
    first, right, below, _ = quads.view(np.float32).T
    origin = first - (right - first) / 2 - (below - first) / 2
    return np.stack([origin, origin + 4 * (right - first), origin + 4 * (below - first)], axis=1).view(np.uint32)


def pixel_of(fragment: int, inputs: Inputs) -> tuple[int, int]:
    row, column = divmod(fragment // 4, inputs.screen[0])
    return 2 * column + fragment % 2, 2 * row + fragment // 2 % 2
