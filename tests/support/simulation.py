"""Run GLSL snippets on the simulator, below the public interface."""

import functools

import numpy as np

import wavec
from support import tools
from wavec.backend.allocate import allocate
from wavec.backend.lower import OPTIMISED, lower
from wavec.backend.program import Program
from wavec.simulator.engine import isa
from wavec.simulator.engine.records import Options
from wavec.simulator.inputs import Inputs
from wavec.simulator.interface import Interface
from wavec.simulator.machine import Executable
from wavec.simulator.outcome import Contents, Outcome
from wavec.simulator.reference.translate import reference_code
from wavec.simulator.wave.translate import wave_code
from wavec.targets.built_in import TARGETS
from wavec.verifier.cases import case_in
from wavec.verifier.hints import Hints
from wavec.verifier.studies import Source
from wavec.verifier.styles import STYLES

DATA = (0, 0)
SIDES = ("reference", "wave")
"""The SPIR-V as it is written, and the allocated wave program."""
_EXTENSIONS = [
    *(f"KHR_shader_subgroup_{name}" for name in ("arithmetic", "ballot", "clustered", "quad", "rotate", "vote")),
    *(f"KHR_shader_subgroup_{name}" for name in ("shuffle", "shuffle_relative")),
    *(f"EXT_shader_{name}" for name in ("atomic_float", "atomic_int64", "explicit_arithmetic_types")),
    *("EXT_buffer_reference", "EXT_demote_to_helper_invocation", "EXT_nonuniform_qualifier"),
    *(f"EXT_shader_subgroup_extended_types_{name}" for name in ("int8", "int16", "int64", "float16")),
]
_STAGE_EXTENSIONS = {
    **dict.fromkeys(("task", "mesh"), "EXT_mesh_shader"),
    **dict.fromkeys(("rgen", "rint", "rahit", "rchit", "rmiss", "rcall"), "EXT_ray_tracing"),
}
_HEADER = "#version 460\n" + "".join(f"#extension GL_{name} : enable\n" for name in _EXTENSIONS)


@functools.cache
def shader(body: str, declarations: str = "", stage: str = "comp", size: int = 8) -> bytes:
    """The body of `main`. It has the buffer `uint data[]`, and in a workgroup its index `id`."""
    prelude = extensions(_STAGE_EXTENSIONS[stage]) if stage in _STAGE_EXTENSIONS else ""
    prelude += "layout(binding = 0) buffer Data { uint data[]; };\n"
    if stage in ("comp", "task", "mesh"):
        prelude += f"layout(local_size_x = {size}) in;\n#define id gl_GlobalInvocationID.x\n"
    source = f"{_HEADER}{prelude}{declarations}\nvoid main() {{\n{body}\n}}\n"
    return tools.glslang(source, stage=stage, env="vulkan1.3")


def extensions(*names: str) -> str:
    return "".join(f"#extension GL_{name} : require\n" for name in names)


def program(spirv: bytes, wave_size: int = 4, mode: int = OPTIMISED, spec_values=None) -> Program:
    """Only the `ssa` pass runs, so that the code stays as it was written."""
    target = TARGETS["wave4"]._replace(wave_size=wave_size)
    (lowered,) = lower(wavec.optimize(spirv, passes=["ssa"]), target, mode, spec_values)
    if mode == OPTIMISED and not lowered.unsupported:
        allocate(lowered)
    return lowered


def executable_of(lowered: Program, measures: bool = False) -> Executable:
    return Executable(wave_code(lowered, Interface(), measures))


def executable(spirv: bytes, side: str = "wave", wave_size: int = 4, spec_values=None) -> Executable:
    if side == "wave":
        return executable_of(program(spirv, wave_size, spec_values=spec_values))
    source = Source(spirv)
    return Executable(
        reference_code(source.module, source.module.entry_points[0], wave_size, spec_values or {}, Interface())
    )


def run(
    spirv: bytes, data=(0,) * 8, *, side="wave", wave_size=4, spec_values=None, options: Options | None = None, **inputs
) -> Outcome:
    buffers = {DATA: [np.array(data, "<u4").tobytes()], **inputs.pop("buffers", {})}
    return executable(spirv, side, wave_size, spec_values).run(Inputs(buffers=buffers, **inputs), options or Options())


def made_up_inputs(runnable: Executable, style: int = 0) -> Inputs:
    """In one of the verifier's styles, with no steering."""
    return case_in(STYLES[style], style, Hints(runnable.code.tested).packed).inputs(runnable, {})


def values(contents: Contents, dtype: str = "<u4") -> list:
    """The numbers in memory, with None for each that is undefined."""
    numbers = np.frombuffer(contents.data, dtype)
    defined = (np.frombuffer(contents.state, np.uint8) & isa.DEFINED).reshape(len(numbers), -1).all(axis=-1)
    return np.where(defined, numbers.astype(object), None).tolist()


def words(outcome: Outcome, binding=DATA, dtype: str = "<u4") -> list:
    return values(outcome.buffers(binding)[0], dtype)


def outputs(outcome: Outcome, name: str = "output 0", dtype: str = "<f4", owners: int | None = None) -> list[list]:
    """The numbers in that region for each invocation, or for that many of the groups that own one."""
    region = outcome.code.interface.by_name[name]
    return [
        values(outcome.contents(region, owner, bytes(region.size)), dtype)
        for owner in range(outcome.invocations if owners is None else owners)
    ]
