"""Run modules on lavapipe, Mesa's Vulkan driver for the CPU.

The driver lives in a warm child process, so a crash or a hang fails one call and the next starts afresh.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest import SkipTest

from support import tools
from support.vulkan_jobs import Binding as Binding
from support.vulkan_jobs import Descriptor, Element, Job, Results, Stage

_OLDEST_MESA = 26  # Debian 12's 22.3 computes wrong values after divergent loop exits.
_START_SECONDS = 120


class DriverError(Exception):
    """The driver crashed, hung or refused the module."""


def run(
    spirv: bytes,
    buffers: Mapping[Binding, bytes],
    *,
    groups: tuple[int, int, int] = (1, 1, 1),
    push_constants: bytes = b"",
    spec_constants: Mapping[int, bytes] | None = None,
    uniform: Collection[Binding] = (),
    addresses: Sequence[Binding] = (),
    entry_point: str = "main",
    subgroup_size: int = 8,
    timeout: float = 60,
) -> dict[Binding, bytes]:
    """Dispatch once and return every buffer as the shader left it.

    Buffers are storage buffers unless `uniform` lists them. The 64-bit device address of each buffer in
    `addresses` is appended to the push constants. The subgroup size is 4 or 8.
    """
    descriptors = {
        binding: Descriptor("UNIFORM_BUFFER" if binding in uniform else "STORAGE_BUFFER", [Element(data=data)])
        for binding, data in buffers.items()
    }
    job = Job(
        stages=[Stage("COMPUTE", spirv, entry_point)],
        descriptors=descriptors,
        push_constants=push_constants,
        addresses=list(addresses),
        spec_constants=dict(spec_constants or {}),
        groups=groups,
    )
    return {binding: data for binding, (data,) in submit(job, subgroup_size, timeout).stored.items()}


def submit(job: Job, subgroup_size: int = 8, timeout: float = 60) -> Results:
    if subgroup_size not in _children:
        _children[subgroup_size] = _Child(subgroup_size)
    try:
        return _children[subgroup_size].ask(job, timeout)
    except BaseException:
        _children.pop(subgroup_size).stop()
        raise


def stop() -> None:
    while _children:
        _children.popitem()[1].stop()


class _Child:
    def __init__(self, subgroup_size: int) -> None:
        loader = tools.installed_file("lib/libvulkan.so.1", "lib/*/libvulkan.so.1")
        settings = {
            "VK_DRIVER_FILES": str(tools.installed_file("share/vulkan/icd.d/lvp_icd*.json")),
            "VK_LOADER_LAYERS_DISABLE": "~implicit~",
            "LP_NATIVE_VECTOR_WIDTH": str(32 * subgroup_size),
            "LP_NUM_THREADS": "1",
            "MESA_SHADER_CACHE_DISABLE": "true",
        }
        self._log = tempfile.TemporaryFile()
        self._connection, far_end = multiprocessing.Pipe()
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "support.vulkan_child", loader, str(far_end.fileno())],
                cwd=Path(__file__).parents[1],
                env=os.environ | settings,
                pass_fds=[far_end.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
            )
        try:
            if self._receive(_START_SECONDS) < _OLDEST_MESA:
                raise SkipTest(f"lavapipe is too old: this needs Mesa {_OLDEST_MESA}")
        except BaseException:
            self.stop()
            raise

    def ask(self, request: object, timeout: float) -> Any:
        self._connection.send(request)
        return self._receive(timeout)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._connection.close()
        self._log.close()

    def _receive(self, timeout: float) -> Any:
        if not self._connection.poll(timeout):
            raise DriverError(f"lavapipe gave no answer in {timeout} s")
        try:
            return self._connection.recv()
        except (EOFError, ConnectionError):
            status = self._process.wait()
            self._log.seek(0)
            log = self._log.read().decode(errors="replace")
            raise DriverError(f"lavapipe ended with status {status}\n{log[-3000:]}") from None


_children: dict[int, _Child] = {}
