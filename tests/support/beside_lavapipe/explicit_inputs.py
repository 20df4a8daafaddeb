"""Turns a trial, whose inputs are made up as they are read, into inputs that a driver can be given too."""

import math
from collections.abc import Mapping
from random import Random

import numpy as np

from support.beside_lavapipe.memory import Memory
from support.beside_lavapipe.reflection import Handle, NotApplicableError, Reflection, Varying
from support.vulkan_jobs import Binding
from wavec.simulator.engine import isa
from wavec.simulator.inputs import Image, Inputs, Sampler
from wavec.simulator.interface import PUSH_CONSTANTS, Region
from wavec.simulator.machine import Executable

_UNSIZED_DESCRIPTORS = 8
_MOST_DESCRIPTORS = 256
_PUSH_BYTES, _UNIFORM_BYTES, _STORAGE_BYTES = 256, 1 << 16, 1 << 24
_SPARE_BYTES = 4096
_DRAW_BUILT_INS = ("FrontFacing", "Position")
# These are 0 in our draws, as they are in the simulator when not given.
_ZERO_BUILT_INS = {"InstanceIndex", "BaseVertex", "BaseInstance", "DrawIndex", "ViewIndex", "PrimitiveId", "SampleId"}
_SAMPLERS = [
    Sampler(linear=linear, wrapping=wrapping, passing=passing)
    for linear in (True, False)
    for wrapping, passing in ((isa.REPEAT, isa.LESS), (isa.MIRROR, isa.GREATER), (isa.CLAMP, isa.LESS | isa.EQUAL))
]


def explicit_inputs(
    reflection: Reflection, handles: Mapping[Binding, Handle], executable: Executable, made_up: Inputs, levels: int
) -> Inputs:
    """Buffers and varyings have the trial's values. Images and samplers follow from its seed."""
    regions, invention = executable.code.interface.regions, made_up.invention
    memory, random = Memory(made_up.recorded.keys, made_up.recorded.supplied), Random(invention.seed)
    inputs = Inputs(groups=made_up.groups, invocations=made_up.invocations, buffers={}, images={}, samplers={})
    has_integers = any(handle.kind.endswith("INT") and "SAMPLE" in handle.type for handle in handles.values())
    # Vulkan lets a driver approximate the level of detail that it derives.
    derives_levels = any("Implicit" in opcode or opcode == "OpImageQueryLod" for opcode in reflection.opcodes)
    derives_levels = derives_levels or any("Grad" in " ".join(words) for words in reflection.words)
    levels = levels or (1 if derives_levels else invention.image_levels)
    for region in regions:
        if region.binding is None:
            continue
        if (count := region.descriptors or _UNSIZED_DESCRIPTORS) > _MOST_DESCRIPTORS:
            raise NotApplicableError(f"it has an array of over {_MOST_DESCRIPTORS} descriptors")
        if not region.is_handle:
            inputs.buffers[region.binding] = [_buffer(region, each, memory, made_up) for each in range(count)]
            continue
        handle = handles[region.binding]
        if handle.type.endswith("SAMPLER"):
            inputs.samplers[region.binding] = [random.choice(_SAMPLERS[3 * has_integers :])] * count
        if handle.type != "SAMPLER":
            size = min(invention.image_size, 64 if count == 1 else 8)
            inputs.images[region.binding] = [_image(handle, size, levels, random) for _ in range(count)]
    by_name = executable.code.interface.by_name
    inputs.varyings = {
        varying.region: _varying(varying, by_name[varying.region], memory, reflection, inputs.invocations).tobytes()
        for varying in reflection.varyings("Input", set(by_name))
        if by_name[varying.region].content != isa.COMPUTED and varying.words[0].place[0] not in _ZERO_BUILT_INS
    }
    return inputs


def _buffer(region: Region, element: int, memory: Memory, made_up: Inputs) -> bytes:
    if region.binding == PUSH_CONSTANTS:
        size = _PUSH_BYTES
    elif region.tail is not None:
        size = region.tail[0] + made_up.invention.array_length * region.tail[1]
    else:
        size = memory.touched(region, element) + _SPARE_BYTES
    return memory.read(
        region, element, bytes(min(size, _UNIFORM_BYTES if region.is_uniform else _STORAGE_BYTES))
    ).tobytes()


def _image(handle: Handle, size: int, levels: int, random: Random) -> Image:
    layers = 3 if handle.view.endswith("ARRAY") else 1
    extent = {
        "BU": (size * size, 1, 1, 1),
        "1D": (size, 1, 1, layers),
        "2D": (size, size - size // 4, 1, layers),
        "3D": (size // 2, size // 2, size // 4, 1),
        "CU": (size // 2, size // 2, 1, 6 * layers),
    }[handle.view[:2]]
    levels = min(levels, extent[0].bit_length()) if "SAMPLE" in handle.type else 1
    count = extent[3] * sum(math.prod(max(each >> level, 1) for each in extent[:3]) for level in range(levels))
    numbers = np.random.default_rng(random.getrandbits(32)).random((count, 4), np.float32)
    texels = numbers if handle.kind == "SFLOAT" else (numbers * 8).astype(np.uint32)
    texels[:, handle.channels :] = (0, 0, 0, 1)[handle.channels :]
    return Image(texels.tobytes(), extent, levels)


def _varying(varying: Varying, region: Region, memory: Memory, reflection: Reflection, invocations: int) -> np.ndarray:
    built_in = varying.words[0].place[0]
    if isinstance(built_in, str) and built_in not in _DRAW_BUILT_INS:
        raise NotApplicableError(f"it reads {built_in}")
    if built_in == "FrontFacing":
        return np.ones(invocations, np.uint32)
    rows = np.array([memory.read(region, each, bytes(region.size)) for each in range(invocations)]).view(np.uint32)
    if reflection.model == "Geometry":
        instances = int(reflection.modes.get("Invocations", [1])[0])
        return rows[np.arange(invocations) // instances * instances]
    if reflection.model == "Fragment":
        quads = rows.reshape(-1, 4, rows.shape[1])
        for index, word in enumerate(varying.words):
            is_flat = (
                varying.is_flat or word.kind != "SFLOAT" or "Flat" in reflection.decorations(varying.block, word.member)
            )
            quads[:, :, index] = quads[:, :1, index] if is_flat else _on_a_plane(quads[:, :, index], index)
    return rows


def _on_a_plane(quads: np.ndarray, component: int) -> np.ndarray:
    """Values near those of each quad that a rasteriser interpolates without rounding."""
    values = np.round(np.clip(np.nan_to_num(quads.view(np.float32)), -100, 100) * 256) / 256
    values += np.float32((1 + component % 3) / 2048)  # A driver may give a tie to either face of a cube.
    values[:, 3] = values[:, 1] + values[:, 2] - values[:, 0]
    return values.view(np.uint32)
