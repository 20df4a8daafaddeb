"""The child's start. Its last two arguments are the driver's library and the name of a GPU."""

import gc
import os
import resource
import sys

from wavec.serve.interface import EnterPhase, FailedError, Hello, serve
from wavemill.model.driver_messages import Drive, Driven
from wavemill.model.gpus import RADV, Gpu, parse_gpu
from wavemill_workers.child.drivers.device import Device, Functions, load
from wavemill_workers.child.drivers.driver import Driver
from wavemill_workers.child.drivers.errors import DriverError
from wavemill_workers.child.drivers.kept_memory import KeptMemory
from wavemill_workers.child.drivers.structs import text

# With a cache, a second compile would take no time.
_NO_CACHES = {
    "RADV_DEBUG": "nocache",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "__GL_SHADER_DISK_CACHE": "0",
    "XDG_CACHE_HOME": os.devnull,
}
# Mesa's files of options differ from machine to machine, and some options change code. Mesa 22.3 reads them anyway.
_NO_OPTIONS = {"DRIRC_CONFIGDIR": os.devnull}
# Older releases have ray tracing and pipeline libraries only on request. Later ones ignore these.
_RADV_OPTIONS = "rt,gpl"
_RADV_WAVE_OPTIONS = {None: "", 32: ",cswave32,pswave32,gewave32,rtwave32", 64: ",rtwave64"}
_OTHER_NAMES = {"navi31": "gfx1100", "navi32": "gfx1101", "navi33": "gfx1102", "phoenix": "gfx1103_r1"}
_SIGN_OF_RDNA_2 = "VK_KHR_fragment_shading_rate"
_CHIP_OF_EVERY_RELEASE = "polaris10"


def _has_chip(driver: Functions, chip: str) -> bool:
    """RADV aborts on a name that it does not know, so a fork tries it. It stays the chip of this process."""
    os.environ["RADV_FORCE_FAMILY"] = chip
    if fork := os.fork():
        return os.waitpid(fork, 0)[1] == 0
    try:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # A release that ignores the variable would give this machine's own GPU.
        os._exit(chip not in text(Device(driver).properties["deviceName"]).lower())
    finally:
        os._exit(1)


def _start(library: str, gpu: Gpu) -> tuple[Driver | str, str]:
    """The driver or why there is none, and its version."""
    os.environ.update(_NO_CACHES | _NO_OPTIONS, RADV_PERFTEST=_RADV_OPTIONS + _RADV_WAVE_OPTIONS[gpu.wave_size])
    version = ""
    try:
        functions, is_known = load(library), True
        if gpu.kind == RADV:
            names = [gpu.chip, *(name for pair in _OTHER_NAMES.items() if gpu.chip in pair for name in pair)]
            is_known = any(_has_chip(functions, name) for name in dict.fromkeys(names))
            if not is_known and not _has_chip(functions, _CHIP_OF_EVERY_RELEASE):
                raise DriverError("the driver does not compile for chips that the machine lacks")
        device = Device(functions)
        version = text(device.properties["driverInfo"])
        if gpu.kind != RADV:
            version = f"{version} on {text(device.properties['deviceName'])}"
        if not is_known:
            raise DriverError(f"{version} has no chip called {gpu.chip}; `wavemill gpus` lists those that it has")
        if gpu.kind == RADV and _SIGN_OF_RDNA_2 in device.extensions:
            # Without a kernel driver Mesa 22.3 does not offer mesh shaders, though it compiles them for these chips.
            device.unlisted = {"MeshShadingEXT", "SPV_EXT_mesh_shader"}
        return Driver(device, gpu), version
    except DriverError as error:
        return str(error), version


def main() -> None:
    driver, version = _start(sys.argv[-2], parse_gpu(sys.argv[-1]))
    gc.freeze()
    kept = KeptMemory()

    def answer(request: Drive, payload: bytes, _enter_phase: EnterPhase) -> tuple[Driven, bytes]:
        if isinstance(driver, str):
            raise FailedError("invalid", driver)
        reply, listing = driver.answer(request, payload)
        reply.kept_bytes = kept.size
        kept.settle()
        return reply, listing

    serve([Drive], answer, Hello(version=version))


main()
