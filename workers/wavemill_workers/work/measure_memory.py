"""The memory that two compilers take for each shader of a sample."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from wavec.serve.interface import Failure
from wavemill.gate.memory import compare_peaks
from wavemill.model.comparisons import Evidence
from wavemill.model.figures import Peaks
from wavemill.model.policy import PEAK_BYTES, Policy
from wavemill.model.toolchain_ids import is_native
from wavemill.store.database import Database
from wavemill.store.gating.figures import find_profiles, put_profiles
from wavemill_workers.processes.supervisor import Installed, Supervisor
from wavemill_workers.work.compile import check_build, greet, profile_compile
from wavemill_workers.work.rounds import LeaseLostError
from wavemill_workers.work.sample import Sample


def measure_memory(
    database: Database,
    supervisor: Supervisor,
    lost: threading.Event,
    sample: Sample,
    toolchains: Sequence[Installed | None],
    policy: Policy,
) -> Evidence:
    """`toolchains` are the base's and the head's."""
    if any(is_native(run.toolchain) for run in sample.runs):
        return Evidence(notes=["spirv-opt has no allocation peaks, and its times include starting its process."])
    if not policy.threshold(PEAK_BYTES) or all(run.profile_memory for run in sample.runs):
        return Evidence()
    own_build = supervisor.hello().build

    def peaks(side: int) -> dict[int, Peaks]:
        shaders = [shader for shader in range(len(sample.shaders)) if sample.compiles(shader)]
        keys = {shader: sample.work(side, shader).profile_key(own_build) for shader in shaders}
        known = find_profiles(database, keys.values())
        if wanted := {key: shader for shader, key in keys.items() if key not in known}:
            fresh = {}
            with supervisor.fresh(toolchains[side], "profile") as profiler:
                greet(profiler)
                for key, shader in wanted.items():
                    reply = profile_compile(profiler, sample.work(side, shader), sample.data(shader))
                    if lost.is_set():
                        raise LeaseLostError
                    if isinstance(reply.record, Failure):
                        sample.note_failure(side, shader, reply.record, while_profiling=True)
                    else:
                        check_build(None if toolchains[side] else own_build, reply.compiler.build)
                        fresh[key] = list(zip(reply.record.name, reply.record.peak_bytes, strict=True))
            put_profiles(database, fresh)
            known.update(fresh)
        return {shader: known[key] for shader, key in keys.items() if key in known}

    with ThreadPoolExecutor(2) as pool:  # Peaks are exact, so the sides cannot disturb each other.
        base, head = pool.map(peaks, (0, 1))
    return compare_peaks(
        {sample.shaders[shader]: (base[shader], head[shader]) for shader in head if shader in base}, policy
    )
