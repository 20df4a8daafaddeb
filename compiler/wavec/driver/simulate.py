"""Checks what a user asks to simulate, and turns it into a program and its inputs."""

import math
import operator
from collections.abc import Mapping, Sequence
from typing import Final

from wavec.backend.allocate import allocate
from wavec.backend.lower import lower
from wavec.backend.program import Program
from wavec.driver.job import BUGS, Job, collector_paused
from wavec.driver.specialize import Value, bits_by_id
from wavec.errors import InternalError, SimulationError, UsageError
from wavec.ir.device_operands import HEAP_SET
from wavec.simulator.inputs import Inputs
from wavec.simulator.interface import PUSH_CONSTANTS, Binding, Interface
from wavec.simulator.machine import Executable
from wavec.simulator.number_types import CannotRunError
from wavec.simulator.wave.translate import wave_code
from wavec.spirv.enums import ExecutionModel

Buffers = Mapping[Binding, bytes | Sequence[bytes]]
"""A descriptor array has a list."""

_MAX_INVOCATIONS: Final = 1 << 28
_MAX_BUFFER_BYTES: Final = (1 << 32) - 1


def build_executable(
    spirv: bytes,
    job: Job,
    spec_constants: Mapping[int, float] | Mapping[str, Value],
    entry_point: str | None,
    measures: bool,
) -> Executable:
    """Validate, optimise, lower and allocate. One that `measures` counts cycles and memory transactions too."""
    with collector_paused():
        run = job.run(spirv)
        try:
            bits = bits_by_id(bytes(spirv), spec_constants) if spec_constants else None
        except UsageError as error:
            raise UsageError(f"a value does not fit: {error}") from error
        try:
            program = _choose(lower(run.spirv, run.machine, spec_values=bits), entry_point)
            if not program.unsupported:
                allocate(program)
            return Executable(wave_code(program, Interface(), measures))
        except CannotRunError as reason:
            raise SimulationError(f"cannot simulate {program.name!r}: {reason}") from None
        except BUGS as error:
            raise InternalError(f"internal error in the back end: {error!r}") from error


def _choose(programs: list[Program], name: str | None) -> Program:
    chosen = [program for program in programs if name in (None, program.name)]
    if len(chosen) > 1:
        chosen = [program for program in chosen if program.model == ExecutionModel.GLCompute]
    if len(chosen) == 1:
        return chosen[0]
    if not programs:
        raise SimulationError("the module has no entry point")
    raise UsageError(f"name one of the module's entry points: {', '.join(repr(each.name) for each in programs)}")


def group_counts(groups: int | Sequence[int]) -> tuple[int, int, int]:
    try:
        counts = [operator.index(count) for count in (groups if isinstance(groups, Sequence) else [groups])]
    except TypeError:
        counts = []
    if not 1 <= len(counts) <= 3 or min(counts) < 0:
        raise UsageError(f"groups must be one to three whole numbers, none negative, not {groups!r}")
    x, y, z = [*counts, 1, 1][:3]
    return x, y, z


def build_inputs(
    executable: Executable,
    groups: tuple[int, int, int],
    buffers: Buffers,
    push_constants: bytes,
    addresses: Mapping[Binding, int],
) -> Inputs:
    check_dispatch(executable, groups)
    bound = bound_buffers(buffers, push_constants)
    for region in executable.code.interface.regions:
        if region.binding is not None and region.binding[0] == HEAP_SET:
            raise UsageError("the shader uses a descriptor heap, so it can only run on made-up inputs")
        if region.binding is not None and region.dim >= 0:
            raise UsageError(
                f"the shader needs an image at {binding_name(region.binding)}, but only buffers can be given"
            )
        if region.binding is not None and not region.is_handle and not bound.get(region.binding):
            raise UsageError(f"the shader uses {binding_name(region.binding)}, for which no bytes were given")
    _check_addresses(addresses, bound)
    return Inputs(groups=groups, buffers=bound, addresses=addresses)


def bound_buffers(buffers: Buffers, push_constants: bytes) -> dict[Binding, list[bytes]]:
    if not isinstance(buffers, Mapping):
        raise UsageError(f"buffers must map (set, binding) to bytes, not be a {type(buffers).__name__}")
    bound = {_binding(key): _entries(key, entries) for key, entries in buffers.items()}
    if push := _as_bytes(PUSH_CONSTANTS, push_constants):
        bound[PUSH_CONSTANTS] = [push]
    return bound


def binding_name(binding: Binding) -> str:
    return "the push constants" if binding == PUSH_CONSTANTS else f"set {binding[0]}, binding {binding[1]}"


def check_dispatch(executable: Executable, groups: tuple[int, int, int]) -> None:
    if executable.code.model != ExecutionModel.GLCompute:
        raise UsageError(f"{executable.code.name!r} is not a compute shader, so it can only run on made-up inputs")
    if (count := math.prod(groups) * executable.grid.group_size) > _MAX_INVOCATIONS:
        raise UsageError(f"the dispatch has {count} invocations, and at most {_MAX_INVOCATIONS} are simulated")


def _binding(key: Binding) -> Binding:
    match key:
        case (int(), int()) if min(key) >= 0:
            return key
    raise UsageError(f"a buffer's key must be (set, binding), not {key!r}")


def _entries(key: Binding, entries: bytes | Sequence[bytes]) -> list[bytes]:
    return [_as_bytes(key, data) for data in (entries if isinstance(entries, list | tuple) else [entries])]


def _as_bytes(key: Binding, data: object) -> bytes:
    try:
        view = memoryview(data)  # type: ignore[arg-type]
    except TypeError:
        raise UsageError(f"{binding_name(key)} needs bytes, not {type(data).__name__}") from None
    if view.nbytes > _MAX_BUFFER_BYTES:
        raise UsageError(f"{binding_name(key)} is 4 GiB or larger")
    return data if isinstance(data, bytes) else bytes(view)


def _check_addresses(addresses: Mapping[Binding, int], buffers: Mapping[Binding, list[bytes]]) -> None:
    for key, address in addresses.items():
        if len(buffers.get(key, ())) != 1:
            raise UsageError(f"{key!r} has an address, but does not name one buffer")
        if not isinstance(address, int) or address % 16 or not 0 < address < 1 << 63:
            raise UsageError(f"the address of {binding_name(key)} must be a positive multiple of 16, below 2**63")
    end = 0
    for address, key in sorted((address, key) for key, address in addresses.items()):
        if address < end:
            raise UsageError(f"the addresses of {binding_name(key)} overlap those of another buffer")
        end = address + len(buffers[key][0])
