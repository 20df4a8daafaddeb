"""The public functions."""

from collections.abc import Callable, Sequence

from wavec.driver import Job, collector_paused, find_faults
from wavec.environment import parse_environment
from wavec.errors import Diagnostic, UsageError
from wavec.phases import PhaseRecorder, tracing_allocations
from wavec.results import Compilation


def validate(spirv: bytes, *, env: str | None = None) -> list[Diagnostic]:
    """The faults of a binary module; empty when it is valid in `env`, which defaults to the newest Vulkan."""
    with collector_paused():
        return find_faults(spirv, parse_environment(env))


def optimize(
    spirv: bytes, *, env: str | None = None, passes: Sequence[str] | None = None, target: str | None = None
) -> bytes:
    """Validate a binary module, then run the named passes, or the `-O` pipeline when `passes` is None."""
    _refuse_target(target)
    with collector_paused():
        return Job(parse_environment(env), passes).run(spirv)


def compile(
    spirv: bytes,
    *,
    target: str | None = None,
    env: str | None = None,
    passes: Sequence[str] | None = None,
    profile_memory: bool = False,
    on_phase: Callable[[str], None] | None = None,
) -> Compilation:
    """Do what `optimize` does, and measure each phase.

    `profile_memory` adds exact allocation peaks, and slows the compile so much that its times mean nothing.
    `on_phase` is told the name of each phase before it starts.
    """
    _refuse_target(target)
    job = Job(parse_environment(env), passes)
    with collector_paused(), tracing_allocations(profile_memory):
        recorder = job.recorder = PhaseRecorder(profile_memory, on_phase)
        output = job.run(spirv)
        seconds = recorder.seconds()
    return Compilation(spirv=output, phases=tuple(recorder.phases), entry_points=job.entry_points, seconds=seconds)


def assemble(text: str, *, env: str | None = None) -> bytes:
    """The binary for assembly text, which is not validated.

    It gets the newest SPIR-V version of `env`. With no `env` it gets the version that a leading `; Version: 1.3`
    comment names, and else the newest.
    """
    from wavec.text.assembler import assemble_text
    from wavec.text.header import version_to_assemble

    return assemble_text(text, version_to_assemble(text, env))


def disassemble(spirv: bytes) -> str:
    """The assembly text of a binary, with friendly names. The module must fit the grammar, but need not be valid."""
    from wavec.text.disassembler import disassemble_module

    return disassemble_module(bytes(memoryview(spirv)))


def _refuse_target(target: str | None) -> None:
    if target is not None:
        raise UsageError(f"unknown target {target!r}: this release writes only portable SPIR-V")
