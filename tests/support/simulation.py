"""Run GLSL snippets on the wave simulator, below the public interface."""

import functools

import numpy as np

import wavec
from support import tools
from wavec.backend.allocate import allocate
from wavec.backend.lower import OPTIMISED, lower
from wavec.backend.program import Program
from wavec.simulator import machine
from wavec.simulator.state import Inputs, Options, Outcome
from wavec.targets.built_in import TARGETS

DATA = (0, 0)
_EXTENSIONS = [
    *(f"KHR_shader_subgroup_{name}" for name in ("arithmetic", "ballot", "clustered", "quad", "rotate", "vote")),
    *(f"KHR_shader_subgroup_{name}" for name in ("shuffle", "shuffle_relative")),
    *(f"EXT_shader_{name}" for name in ("atomic_float", "atomic_int64", "explicit_arithmetic_types")),
    *("EXT_buffer_reference", "EXT_demote_to_helper_invocation", "EXT_nonuniform_qualifier"),
    *(f"EXT_shader_subgroup_extended_types_{name}" for name in ("int8", "int16", "int64", "float16")),
]
_HEADER = "#version 460\n" + "".join(f"#extension GL_{name} : enable\n" for name in _EXTENSIONS)


@functools.cache
def shader(body: str, declarations: str = "", stage: str = "comp", size: int = 8) -> bytes:
    """The body of `main`. It has the buffer `uint data[]`, and in a compute shader its index `id`."""
    prelude = "layout(binding = 0) buffer Data { uint data[]; };\n"
    if stage == "comp":
        prelude += f"layout(local_size_x = {size}) in;\n#define id gl_GlobalInvocationID.x\n"
    source = f"{_HEADER}{prelude}{declarations}\nvoid main() {{\n{body}\n}}\n"
    return tools.glslang(source, stage=stage, env="vulkan1.3")


def program(spirv: bytes, wave_size: int = 4, mode: int = OPTIMISED) -> Program:
    """Only the `ssa` pass runs, so that the code stays as it was written."""
    target = TARGETS["wave4"]._replace(wave_size=wave_size)
    (lowered,) = lower(wavec.optimize(spirv, passes=["ssa"]), target, mode)
    if mode == OPTIMISED:
        allocate(lowered)
    return lowered


def run(spirv: bytes, data=(0,) * 8, *, wave_size: int = 4, options: Options | None = None, **inputs) -> Outcome:
    buffers = {DATA: [np.array(data, "<u4").tobytes()], **inputs.pop("buffers", {})}
    return machine.run(program(spirv, wave_size), Inputs(buffers=buffers, **inputs), options or Options())


def values(contents, dtype: str = "<u4") -> list:
    """The numbers in memory, with None for each that is undefined."""
    numbers = contents.data.view(dtype)
    defined = contents.defined.reshape(*numbers.shape, -1).all(axis=-1)
    return np.where(defined, numbers.astype(object), None).tolist()


def words(outcome: Outcome) -> list:
    return values(outcome.buffers[DATA][0])
