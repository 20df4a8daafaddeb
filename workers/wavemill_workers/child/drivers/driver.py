"""A driver that is set up for one GPU, and answers requests."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise

from wavec.serve.interface import FailedError
from wavec.serve.vocabulary import BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel
from wavemill.model.gpu_figures import ShaderFigures
from wavemill.model.gpus import Gpu
from wavemill_workers.child.drivers.device import Device, DriverError
from wavemill_workers.child.drivers.made_up import MadeUp
from wavemill_workers.child.drivers.messages import Drive, Driven
from wavemill_workers.child.drivers.pipelines import Compiler, Executable, stages_of
from wavemill_workers.child.drivers.reflection import Declarations, EntryPoint
from wavemill_workers.child.drivers.stages import STAGE_NAMES
from wavemill_workers.child.drivers.stand_ins import stand_in
from wavemill_workers.child.drivers.statistics import HIGHER_IS_BETTER, name_of
from wavemill_workers.child.drivers.structs import Fields, Packer, link

_STATISTICS = "VK_KHR_pipeline_executable_properties"
_SUBGROUP_SIZE = "VkPipelineShaderStageRequiredSubgroupSizeCreateInfo"
_VULKAN_FOR_SPIRV = {0: (1, 0), 1: (1, 1), 2: (1, 1), 3: (1, 1), 4: (1, 2), 5: (1, 2), 6: (1, 3)}


class Driver:
    def __init__(self, device: Device, gpu: Gpu) -> None:
        self._device, self._gpu, self._limits = device, gpu, device.properties
        self._compiler = Compiler(device)
        self._lack = cache(self._lack_of)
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
        reply, listings = Driven(shaders=[], higher_is_better=[], seconds=0), list[str]()
        try:
            if len(payload) > ends[-1]:
                self._captured(json.loads(payload[ends[-1] :]), modules, request, reply, listings)
            elif modules:
                self._alone(Declarations(modules[0]), request, reply, listings)
        except DriverError as error:
            raise FailedError("invalid", str(error)) from error
        except Packer.FAULTS as error:
            raise FailedError("invalid", f"no pipeline can be made of it: {error!r}") from error
        names = {name for shader in reply.shaders for name in shader.values}
        reply.higher_is_better = sorted(filter(HIGHER_IS_BETTER.fullmatch, names))
        return reply, "".join(listings).encode(errors="replace")

    def _alone(self, module: Declarations, request: Drive, reply: Driven, listings: list[str]) -> None:
        for entry in module.entry_points:
            try:
                self._check_module(module)
                constants = module.specialize(request.constants)
                self._check_workgroup(module, entry)
                made_up = MadeUp(module, entry, constants, self._limits)
                for stage in stages_of(made_up.description["pipeline"]):
                    if stage["module"] == 0:
                        self._require_wave_size(stage, module.required_subgroup_size(entry))
                self._compile(made_up.description, made_up.modules, 1, request, reply, listings)
            except DriverError as error:
                reply.shaders.append(_shader(0, entry.stage, entry.name, error=str(error)))

    def _captured(
        self, description: Fields, codes: Sequence[bytes], request: Drive, reply: Driven, listings: list[str]
    ) -> None:
        stages = list(stages_of(description["pipeline"]))
        if not stages or any(type(s["module"]) is not int or not 0 <= s["module"] < len(codes) for s in stages):
            raise DriverError("the pipeline's stages do not match its modules")
        try:
            modules = [Declarations(code) for code in codes]
            for stage in stages:
                module, wanted = modules[stage["module"]], (STAGE_NAMES[stage["stage"]], stage["name"])
                self._check_module(module)
                if not (entry := next((e for e in module.entry_points if (e.stage, e.name) == wanted), None)):
                    raise DriverError("the module has no {} entry point called {!r}".format(*wanted))
                self._require_wave_size(stage, module.required_subgroup_size(entry))
            self._compile(description, [module.code for module in modules], len(codes), request, reply, listings)
        except DriverError as error:
            reply.shaders = [_shader(s["module"], STAGE_NAMES[s["stage"]], s["name"], error=str(error)) for s in stages]

    def _compile(
        self,
        description: Fields,
        modules: Sequence[bytes],
        own: int,
        request: Drive,
        reply: Driven,
        listings: list[str],
    ) -> None:
        """The first `own` modules are the user's."""
        stages = [stage for stage in stages_of(description["pipeline"]) if stage["module"] < own]
        wanted = sum({stage["stage"] for stage in stages})
        compilation = self._compiler.compile(description, modules, wanted, request.listings)
        reply.seconds += compilation.seconds
        earlier: Counter[int] = Counter()
        for stage in stages:
            bit, name = stage["stage"], STAGE_NAMES[stage["stage"]]
            executable = _executable_of(compilation.executables, bit, earlier[bit])
            earlier[bit] += 1
            reply.shaders.append(_shader(stage["module"], name, stage["name"], self._values(executable)))
            if request.listings:
                heading = f"{name} {stage['name']}: {executable.name}, waves of {executable.wave_size}"
                listings.append(f"=== {heading} ===\n\n{executable.listing}")

    def _values(self, executable: Executable) -> dict[str, int | float]:
        values = {
            name: value for key, value in executable.statistics if (name := name_of(key)) and math.isfinite(value)
        }
        if "occupancy" in values and (most := self._limits["wavefrontsPerSimd"]):
            is_doubled = self._counts_half_waves and executable.wave_size == 64
            values["occupancy"] = min(values["occupancy"] // (2 if is_doubled else 1), most)
        return values

    def _require_wave_size(self, stage: Fields, recorded: int | None) -> None:
        """The size that the code depends on comes first, then what the game asked for, and then the GPU's name."""
        request = link(_SUBGROUP_SIZE, requiredSubgroupSize=recorded or self._gpu.wave_size)
        others = [item for item in stage.get("next", ()) if item["sType"] != request["sType"]]
        if recorded:
            self._check_wave_size(recorded)
        elif not self._gpu.wave_size or len(others) < len(stage.get("next", ())):
            return
        if stage["stage"] & self._limits["requiredSubgroupSizeStages"]:
            stage["next"] = [*others, request]
            stage["flags"] = stage.get("flags", 0) & ~1  # It may not also allow any size.
        elif recorded and recorded != self._limits["subgroupSize"]:
            raise DriverError(f"it needs waves of {recorded}, which this stage cannot ask the driver for")

    def _check_wave_size(self, size: int) -> None:
        if not self._limits["minSubgroupSize"] <= size <= self._limits["maxSubgroupSize"]:
            raise DriverError(f"the GPU has no waves of {size}")

    def _check_module(self, module: Declarations) -> None:
        minor = module.version >> 8 & 0xFF
        if minor not in _VULKAN_FOR_SPIRV or not self._device.has_version(*_VULKAN_FOR_SPIRV[minor]):
            raise DriverError(f"the driver does not take SPIR-V 1.{minor}")
        if lacks := [lack for need in (*module.capabilities, *module.extensions) if (lack := self._lack(need))]:
            raise DriverError(f"the GPU or its driver lacks {', '.join(dict.fromkeys(lacks))}")

    def _lack_of(self, need: int | str) -> str | None:
        if isinstance(need, str):
            return None if self._device.takes(need) else need
        names = [name for name, value in vars(Capability).items() if value == need]
        return None if any(map(self._device.takes, names)) else f"the capability {names[0] if names else need}"

    def _check_workgroup(self, module: Declarations, entry: EntryPoint) -> None:
        if entry.stage != "compute":
            return
        modes = module.modes(entry)
        ids = modes.get(ExecutionMode.LocalSizeId, ())
        ids = next(
            (parts for marks, parts in module.composites() if marks.get(Decoration.BuiltIn) == BuiltIn.WorkgroupSize),
            ids,
        )
        sizes = [module.number(part) for part in ids] or modes.get(ExecutionMode.LocalSize, ())
        if 0 in sizes:
            raise DriverError("its workgroup has a size of 0; give its constants values")
        if (needed := math.prod(size or 1 for size in sizes)) > (
            most := self._limits["maxComputeWorkGroupInvocations"]
        ):
            raise DriverError(f"it needs {needed} invocations in a workgroup, and the GPU has {most}")


def _shader(
    module: int, stage: str, name: str, values: dict[str, int | float] | None = None, error: str | None = None
) -> ShaderFigures:
    name = name.encode(errors="surrogateescape").decode(errors="replace")
    return ShaderFigures(module=module, stage=stage, name=name, values=values or {}, error=error)


def _executable_of(executables: Sequence[Executable], bit: int, earlier: int) -> Executable:
    """A ray pipeline may have several stages of a kind, and a driver may make one program of them all."""
    if not executables:
        raise DriverError("the driver reports nothing about the pipeline")
    own = [executable for executable in executables if executable.stages & bit] or executables
    return own[min(earlier, len(own) - 1)]
