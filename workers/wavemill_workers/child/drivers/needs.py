"""Whether a device can run a module. A driver may crash on one that it cannot, so this is asked first."""

import math
from functools import cache

from wavec.serve.vocabulary import BuiltIn, Capability, Decoration, ExecutionMode, op
from wavemill_workers.child.drivers.device import Device
from wavemill_workers.child.drivers.errors import DriverError
from wavemill_workers.child.drivers.reflection import Declarations, EntryPoint

_VULKAN_FOR_SPIRV = {0: (1, 0), 1: (1, 1), 2: (1, 1), 3: (1, 1), 4: (1, 2), 5: (1, 2), 6: (1, 3)}
# The rows and columns of a matrix for each of its uses: A, B and the accumulator.
_MATRIX_SIDES = (("MSize", "KSize"), ("KSize", "NSize"), ("MSize", "NSize"))
_ADVICE = "give its constants values in pipeline_constants"


def check_module(device: Device, module: Declarations) -> None:
    minor = module.version >> 8 & 0xFF
    if minor not in _VULKAN_FOR_SPIRV or not device.has_version(*_VULKAN_FOR_SPIRV[minor]):
        raise DriverError(f"the driver does not take SPIR-V 1.{minor}")
    capabilities = [lack for need in module.capabilities if (lack := _lacking_capability(device, need))]
    lacks = [f"the capability {name}" for name in dict.fromkeys(capabilities)]
    if len(lacks) > 1:
        lacks = [f"the capabilities {', '.join(sorted(set(capabilities)))}"]
    if extensions := sorted({name for name in module.extensions if not _takes(device, name)}):
        lacks.append(", ".join(extensions))
    if lacks:
        raise DriverError(f"the GPU or its driver lacks {' and '.join(lacks)}")


def check_sizes(device: Device, module: Declarations, entry: EntryPoint) -> None:
    """Those that its constants decide, once they have their values."""
    if entry.stage == "compute":
        _check_workgroup(device, module, entry)
    if Capability.CooperativeMatrixKHR in module.capabilities:
        _check_matrices(device, module)


_takes = cache(Device.takes)


@cache
def _lacking_capability(device: Device, need: int) -> str | None:
    names = [name for name, value in vars(Capability).items() if value == need]
    return None if any(map(device.takes, names)) else names[0] if names else str(need)


def _check_workgroup(device: Device, module: Declarations, entry: EntryPoint) -> None:
    modes = module.modes(entry)
    built_in = (parts for marks, parts in module.composites() if marks.get(Decoration.BuiltIn) == BuiltIn.WorkgroupSize)
    ids = next(built_in, modes.get(ExecutionMode.LocalSizeId, ()))
    sizes = [module.number(part) for part in ids] or modes.get(ExecutionMode.LocalSize, ())
    if 0 in sizes:
        raise DriverError(f"its workgroup has a size of 0; {_ADVICE}")
    needed, most = math.prod(size or 1 for size in sizes), device.properties["maxComputeWorkGroupInvocations"]
    if needed > most:
        raise DriverError(f"it needs {needed} invocations in a workgroup, and the GPU has {most}")


def _check_matrices(device: Device, module: Declarations) -> None:
    if device.has_flexible_matrices:
        return
    for opcode, operands in module.types.values():
        if opcode == op.TypeCooperativeMatrixKHR:
            rows, columns, use = map(module.number, operands[3:6])
            if rows is None or columns is None or use not in range(len(_MATRIX_SIDES)):
                continue
            height, width = _MATRIX_SIDES[use or 0]
            shapes = sorted({(kind[height], kind[width]) for kind in device.matrices})
            if (rows, columns) not in shapes:
                offered = ", ".join("{}x{}".format(*shape) for shape in shapes)
                raise DriverError(
                    f"it needs a cooperative matrix of {rows}x{columns}, and the GPU has {offered}; {_ADVICE}"
                )
