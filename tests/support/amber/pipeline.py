"""A script's pipeline, whose shaders run on the reference."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from support import tools
from support.amber.data import Buffer, ExpectationError, NotApplicableError
from wavec.driver.specialize import bits_by_id
from wavec.simulator.engine import isa
from wavec.simulator.inputs import Image, Inputs, Sampler
from wavec.simulator.interface import Binding, Interface, Region
from wavec.simulator.machine import Executable
from wavec.simulator.outcome import Outcome
from wavec.verifier.studies import Source

_WAVE_SIZE = 32
_SUFFIXES = {"vertex": "vert", "fragment": "frag", "compute": "comp"}
PASS_THROUGH = "#version 430\nlayout(location = 0) in vec4 position;\nvoid main() { gl_Position = position; }\n"


def compiled(stage: str, language: str, text: str, env: str = "spv1.0") -> bytes:
    if stage not in (*_SUFFIXES, "multi"):
        raise NotApplicableError("geometry or tessellation")
    if language == "SPIRV-ASM":
        return tools.assemble(text, env)
    if language != "GLSL":
        raise NotApplicableError("shaders in HLSL, OpenCL C or hexadecimal")
    return tools.glslang(text, stage=_SUFFIXES[stage], env=env.replace("spv1.0", "vulkan1.0").replace("spv", "spirv"))


@dataclass(frozen=True)
class Shader:
    spirv: bytes
    entry_point: str = "main"
    constants: Mapping[int, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Bound:
    buffer: Buffer
    part: slice = field(default_factory=lambda: slice(None))


@dataclass(frozen=True)
class Attribute:
    buffer: Buffer
    is_per_instance: bool = False


@dataclass
class Pipeline:
    shaders: dict[str, Shader] = field(default_factory=dict)
    bound: dict[Binding, list[Bound]] = field(default_factory=dict)
    samplers: dict[Binding, list[Sampler]] = field(default_factory=dict)
    colours: dict[int, Buffer] = field(default_factory=dict)
    attributes: dict[int, Attribute] = field(default_factory=dict)
    indices: Buffer | None = None
    size: tuple[int, int] = (250, 250)
    clear_colour: tuple[float, ...] = (0, 0, 0, 0)
    has_run: bool = False

    def derived(self) -> "Pipeline":
        return replace(self, **{name: dict(value) for name, value in vars(self).items() if isinstance(value, dict)})

    def size_attachments(self) -> None:
        for buffer in self.colours.values():
            buffer.extent = (*self.size, 1)
            size = self.size[0] * self.size[1] * buffer.type.stride
            buffer.data = buffer.data.ljust(size, b"\0")[:size]

    def clear(self) -> None:
        for buffer in self.colours.values():
            buffer.store_texels(slice(None), np.array([self.clear_colour], buffer.texels().dtype))

    @contextmanager
    def executable(self, stage: str) -> Iterator[Executable]:
        shader = self.shaders[stage]
        with closing(Source(shader.spirv)) as source:
            entry = source.subjects.index((shader.entry_point, stage))
            yield source.executable(entry, _WAVE_SIZE, bits_by_id(shader.spirv, shader.constants), Interface())

    def dispatch(self, groups: tuple[int, int, int]) -> None:
        with self.executable("compute") as executable:
            self.run(executable, Inputs(groups=groups))

    def run(self, executable: Executable, inputs: Inputs) -> Outcome:
        """With the pipeline's resources, which keep what the shader wrote."""
        regions = [region for region in executable.code.interface.regions if region.binding in self.bound]
        buffers, images = [each for each in regions if not each.is_handle], [each for each in regions if each.dim >= 0]
        inputs.buffers = {
            each.binding: [bytes(at.buffer.data[at.part]) for at in self.bound[each.binding]] for each in buffers
        }
        inputs.images = {each.binding: [_image(at.buffer) for at in self.bound[each.binding]] for each in images}
        inputs.samplers, self.has_run = self.samplers, True
        outcome = executable.run(inputs)
        if not outcome.has_ended or outcome.faults:
            raise ExpectationError(f"the shader meets {outcome.faults[0].text if outcome.faults else 'a limit'}")
        for region in regions:
            if region.traits & isa.CAN_RACE:
                self._keep_writes(region, outcome)
        return outcome

    def _keep_writes(self, region: Region, outcome: Outcome) -> None:
        """Only those, since a buffer may be bound twice."""
        for element, at in enumerate(self.bound[region.binding]):
            given = outcome.inputs.images if region.is_storage else outcome.inputs.buffers
            before = given[region.binding][element]
            after = outcome.contents(region, element, before.texels if region.is_storage else before)
            data, is_written = (
                np.frombuffer(after.data, np.uint8),
                np.frombuffer(after.state, np.uint8) & isa.WRITTEN > 0,
            )
            if region.is_storage:
                texels = is_written[:: isa.TEXEL_BYTES]
                at.buffer.store_texels(texels, data.view(np.uint32).reshape(-1, 4)[texels])
            else:
                np.frombuffer(at.buffer.data, np.uint8)[at.part][is_written] = data[is_written]


def _image(buffer: Buffer) -> Image:
    texels = buffer.texels()
    return Image(texels.tobytes(), (*(buffer.extent or (len(texels), 1, 1)), 1))
