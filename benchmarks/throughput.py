"""How many lane-operations a second the simulator does on a large dispatch."""

import time
from random import Random

import wavec
from benchmarks.report import Check, show_table
from support import tools
from wavec.backend import program as wave
from wavec.backend.allocate import allocate
from wavec.backend.lower import lower
from wavec.simulator.inputs import Inputs
from wavec.simulator.interface import Interface
from wavec.simulator.machine import Executable
from wavec.simulator.outcome import Outcome
from wavec.simulator.wave.translate import wave_code
from wavec.targets.built_in import DEFAULT_TARGET

_GROUPS = 4096
_GROUP_SIZE = 64
_ROUNDS = 3
_KERNELS = {
    "arithmetic": "for (uint i = 0; i < 32; i++) { x = x * 1664525u + i; x ^= x >> 13; f = f * 0.5 + (x & 255u); }",
    "divergent": "for (uint i = 0; i < 16 + (id & 15u); i++) if ((x & 1u) != 0) x = 3 * x + 1; else x /= 2 + i;",
    "memory": "for (uint i = 0; i < 16; i++) { x += source[(id + i * 64) % source.length()]; f += float(x & 3u); }",
}
_SHADER = """#version 460
layout(local_size_x = {size}) in;
layout(binding = 0) readonly buffer Source {{ uint source[]; }};
layout(binding = 1) buffer Result {{ uint result[]; }};
void main() {{
    uint id = gl_GlobalInvocationID.x, x = source[id];
    float f = 0;
    {body}
    result[id] = x + uint(f);
}}
"""


def run() -> list[Check]:
    rates = {name: _rate(body) for name, body in _KERNELS.items()}
    rows = [(name, f"{rate:,.0f}") for name, rate in rates.items()]
    show_table(f"Simulating {_GROUPS * _GROUP_SIZE:,} invocations", ("kernel", "million lane-operations/s"), rows)
    slowest = min(rates.values())
    return [Check("100 million lane-operations a second on each kernel", f"{slowest:.0f} million", slowest >= 100)]


def _rate(body: str) -> float:
    (program,) = lower(wavec.optimize(tools.glslang(_SHADER.format(size=_GROUP_SIZE, body=body))), DEFAULT_TARGET)
    allocate(program)
    source = Random(0).randbytes(4 * _GROUPS * _GROUP_SIZE)
    inputs = Inputs(groups=(_GROUPS, 1, 1), buffers={(0, 0): [source], (0, 1): [bytes(len(source))]})
    operations = _lane_operations(Executable(wave_code(program, Interface(), measures=True)).run(inputs))
    executable = Executable(wave_code(program, Interface()))
    best = 0.0
    for _ in range(_ROUNDS):
        started = time.thread_time()
        outcome = executable.run(inputs)
        best = max(best, operations / (time.thread_time() - started))
        assert not outcome.faults and outcome.has_ended
    return best / 1e6


def _lane_operations(outcome: Outcome) -> float:
    """Only the active lanes of vector instructions count."""
    units = [wave.VALU, wave.VMEM, wave.LDS]
    return sum(map(outcome.instructions, units)) * outcome.code.wave_size * outcome.lane_utilisation(units)
