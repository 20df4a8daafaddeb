"""A driver that is set up for one GPU, and answers requests."""

import json
import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from wavec.serve.interface import FailedError
from wavec.serve.vocabulary import ExecutionMode, ExecutionModel
from wavemill.model.driver_messages import Drive, Driven
from wavemill.model.gpu_figures import ShaderFigures
from wavemill.model.gpus import Gpu
from wavemill_workers.child.drivers.device import Device
from wavemill_workers.child.drivers.errors import DriverError
from wavemill_workers.child.drivers.made_up import MadeUp
from wavemill_workers.child.drivers.needs import check_module, check_sizes
from wavemill_workers.child.drivers.pipelines import Compiler, Executable, stages_of
from wavemill_workers.child.drivers.reflection import Declarations
from wavemill_workers.child.drivers.registry import vk
from wavemill_workers.child.drivers.stages import STAGE_NAMES, stage_bit
from wavemill_workers.child.drivers.stand_ins import stand_in
from wavemill_workers.child.drivers.statistics import HIGHER_IS_BETTER, name_of
from wavemill_workers.child.drivers.structs import Fields, Packer, link

_STATISTICS = "VK_KHR_pipeline_executable_properties"
_SUBGROUP_SIZE = "VkPipelineShaderStageRequiredSubgroupSizeCreateInfo"


class _Job(NamedTuple):
    request: Drive
    reply: Driven
    listings: list[str]


class Driver:
    def __init__(self, device: Device, gpu: Gpu) -> None:
        self._device, self._gpu, self._limits = device, gpu, device.properties
        self._compiler = Compiler(device)
        if _STATISTICS not in device.extensions:
            raise DriverError(f"the driver reports no statistics, as it lacks {_STATISTICS}")
        if gpu.wave_size:
            self._check_wave_size(gpu.wave_size)
        self._counts_half_waves = False
        # Some releases of RADV count a wave of 64 as two. An empty shader shows it, and warms the driver up.
        empty = stand_in(ExecutionModel.GLCompute, modes=((ExecutionMode.LocalSize, 64, 1, 1),))
        module = Declarations(empty)
        description = MadeUp(module, module.entry_points[0], {}, self._limits).description
        self._require_wave_size(description["pipeline"]["stage"], self._limits["maxSubgroupSize"])
        for executable in self._compiler.compile(description, [empty], stages=0, listings=False).executables:
            found = {name_of(name): value for name, value in executable.statistics}
            self._counts_half_waves = found.get("occupancy", 0) > self._limits["wavefrontsPerSimd"] > 0

    def answer(self, request: Drive, payload: bytes) -> tuple[Driven, bytes]:
        ends = [0, *accumulate(request.sizes)]
        modules = [payload[start:end] for start, end in pairwise(ends)]
        reply = Driven(shaders=[], higher_is_better=[], seconds=0)
        job = _Job(request, reply, [])
        try:
            if len(payload) > ends[-1]:
                self._captured(json.loads(payload[ends[-1] :]), modules, job)
            elif modules:
                self._alone(Declarations(modules[0]), job)
        except DriverError as error:
            raise FailedError("invalid", str(error)) from error
        except Packer.FAULTS as error:
            raise FailedError("invalid", f"no pipeline can be made of it: {error!r}") from error
        names = {name for shader in reply.shaders for name in shader.values}
        reply.higher_is_better = sorted(filter(HIGHER_IS_BETTER.fullmatch, names))
        return reply, "".join(job.listings).encode(errors="replace")

    def _alone(self, module: Declarations, job: _Job) -> None:
        for entry in module.entry_points:
            try:
                check_module(self._device, module)
                constants = module.specialize(job.request.constants)
                check_sizes(self._device, module, entry)
                made_up = MadeUp(module, entry, constants, self._limits)
                own = [(made_up.own_stage, module.required_subgroup_size(entry))]
                self._compile(made_up.description, made_up.modules, own, job)
            except DriverError as error:
                job.reply.shaders.append(_shader(0, entry.stage, entry.name, error=str(error)))

    def _captured(self, description: Fields, codes: Sequence[bytes], job: _Job) -> None:
        stages = list(stages_of(description["pipeline"]))
        if not stages or any(type(s["module"]) is not int or not 0 <= s["module"] < len(codes) for s in stages):
            raise DriverError("the pipeline's stages do not match its modules")
        try:
            modules, own = [Declarations(code) for code in codes], []
            for stage in stages:
                module, wanted = modules[stage["module"]], (STAGE_NAMES[stage["stage"]], stage["name"])
                check_module(self._device, module)
                if not (entry := next((e for e in module.entry_points if (e.stage, e.name) == wanted), None)):
                    raise DriverError("the module has no {} entry point called {!r}".format(*wanted))
                own.append((stage, module.required_subgroup_size(entry)))
            self._compile(description, [module.code for module in modules], own, job)
        except DriverError as error:
            job.reply.shaders = [
                _shader(s["module"], STAGE_NAMES[s["stage"]], s["name"], error=str(error)) for s in stages
            ]

    def _compile(
        self, description: Fields, modules: Sequence[bytes], own: Sequence[tuple[Fields, int | None]], job: _Job
    ) -> None:
        """`own` has the user's stages, each with the wave size that wavec recorded for it."""
        for stage, recorded in own:
            self._require_wave_size(stage, recorded)
        wanted = sum({bit for stage, _ in own for bit in _homes(stage["stage"])})
        compiled = self._compiler.compile(description, modules, wanted, job.request.listings)
        job.reply.seconds += compiled.seconds
        earlier: dict[int, int] = {}
        for stage, recorded in own:
            bit, name = stage["stage"], STAGE_NAMES[stage["stage"]]
            earlier[bit] = earlier.get(bit, -1) + 1
            executable = _executable_of(compiled.executables, bit, earlier[bit])
            if recorded and executable.wave_size not in (0, recorded):
                raise DriverError(
                    f"it needs waves of {recorded}, and the driver gives its stage {executable.wave_size}"
                )
            job.reply.shaders.append(_shader(stage["module"], name, stage["name"], self._values(executable)))
            if job.request.listings:
                heading = f"{name} {stage['name']}: {executable.name}, waves of {executable.wave_size}"
                job.listings.append(f"=== {heading} ===\n\n{executable.listing}")

    def _values(self, executable: Executable) -> dict[str, int | float]:
        values = {
            name: value for key, value in executable.statistics if (name := name_of(key)) and math.isfinite(value)
        }
        if "occupancy" in values and (most := self._limits["wavefrontsPerSimd"]):
            is_doubled = self._counts_half_waves and executable.wave_size == 64
            values["occupancy"] = min(values["occupancy"] // (2 if is_doubled else 1), most)
        if (shared := values.get("lds_bytes", 0)) > (most := self._limits["maxComputeSharedMemorySize"]):
            raise DriverError(f"it needs {shared:,} bytes of shared memory, and the GPU has {most:,}")
        return values

    def _require_wave_size(self, stage: Fields, recorded: int | None) -> None:
        """The size that the code depends on comes first, then what the game asked for, and then the GPU's name."""
        if not (size := recorded or self._gpu.wave_size):
            return
        self._check_wave_size(size)
        request, chain = link(_SUBGROUP_SIZE, requiredSubgroupSize=size), stage.get("next", [])
        others = [item for item in chain if item["sType"] != request["sType"]]
        if (recorded or others == chain) and stage["stage"] & self._limits["requiredSubgroupSizeStages"]:
            stage["next"] = [*others, request]
            stage["flags"] = stage.get("flags", 0) & ~vk("PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT")

    def _check_wave_size(self, size: int) -> None:
        if not self._limits["minSubgroupSize"] <= size <= self._limits["maxSubgroupSize"]:
            raise DriverError(f"the GPU has no waves of {size}")


def _shader(
    module: int, stage: str, name: str, values: dict[str, int | float] | None = None, error: str | None = None
) -> ShaderFigures:
    name = name.encode(errors="surrogateescape").decode(errors="replace")
    return ShaderFigures(module=module, stage=stage, name=name, values=values or {}, error=error)


def _homes(bit: int) -> tuple[int, ...]:
    """An any-hit shader may be built into the traversal, which counts as an intersection shader."""
    return (bit, stage_bit("intersection")) if STAGE_NAMES[bit] == "any-hit" else (bit,)


def _executable_of(executables: Sequence[Executable], bit: int, earlier: int) -> Executable:
    """A ray pipeline may have several stages of a kind, and a driver may make one program of them all."""
    if not executables:
        raise DriverError("the driver reports nothing about the pipeline")
    own = [executable for home in _homes(bit) for executable in executables if executable.stages & home] or executables
    return own[min(earlier, len(own) - 1)]
