"""The public functions."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

# A job loads these two on need, which here would be inside a measured phase.
import wavec.passes.remark_log
import wavec.validator.diagnostics  # noqa: F401
from wavec.driver.checks import Checks
from wavec.driver.compile import compile_module
from wavec.driver.job import Job, collector_paused, find_faults
from wavec.driver.lint import lint_module
from wavec.errors import AssemblyError, InvalidModuleError, NewerModuleError
from wavec.records.diagnostic import Diagnostic
from wavec.records.findings import Finding
from wavec.records.results import Compilation, EntryPoint
from wavec.spirv import foreign
from wavec.targets.environment import parse_environment
from wavec.targets.lookup import TargetSpec, find_target, named_target
from wavec.text.assembler import assemble_text
from wavec.text.disassembler import disassemble_module
from wavec.text.header import version_to_assemble


def validate(spirv: bytes, *, env: str | None = None) -> list[Diagnostic]:
    """The faults of a binary module; empty when it is valid in `env`, which defaults to the newest Vulkan.

    For a module that is newer than wavec, the one diagnostic has the code `grammar.newer`: wavec cannot tell.
    """
    with collector_paused():
        return find_faults(spirv, parse_environment(env))


def optimize(
    spirv: bytes, *, env: str | None = None, passes: Sequence[str] | None = None, target: TargetSpec | None = None
) -> bytes:
    """Validate a binary module, then run the named passes, or the `-O` pipeline when `passes` is None.

    The output is portable unless a `target` is named. A module that is newer than wavec comes back as it is, with a
    warning to the logger `wavec`.
    """
    with collector_paused():
        try:
            return Job(parse_environment(env), passes, named_target(target)).run(spirv).spirv
        except NewerModuleError as newer:
            import logging

            logging.getLogger("wavec").warning("not optimised: %s", newer.reason)
            return bytes(spirv)


def compile(
    spirv: bytes,
    *,
    target: TargetSpec | None = None,
    env: str | None = None,
    passes: Sequence[str] | None = None,
    pipeline_constants: Mapping[str, bool | int | float | str] | None = None,
    verify: bool = False,
    buffers: Mapping[tuple[int, int], bytes | Sequence[bytes]] | None = None,
    push_constants: bytes = b"",
    cache: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None = None,
    lint: bool = False,
    remarks: bool = False,
    profile_memory: bool = False,
    on_phase: Callable[[str], None] | None = None,
) -> Compilation:
    """Do what `optimize` does, measure each phase, and give each entry point's statistics on `target`.

    `pipeline_constants` gives specialization constants, by name or id, their values for the statistics and for
    verification. The output keeps them open, and the module may lack any of them.
    `verify` also runs each entry point before and after optimisation. A mismatch is a verdict, not an exception.
    Some of its runs have the real `buffers` and `push_constants` that are given, in the form that `simulate` takes.
    `cache` names a folder that keeps the runs of the input, for other processes to use. Of several folders, all
    are read and only the first is written.
    `lint` also lints the input, by simulation too if `verify` is set. A fault in the lint is reported, not raised.
    `remarks` records what each pass did, or why it declined.
    `profile_memory` adds exact allocation peaks, and slows the compile so much that its times mean nothing.
    `on_phase` is told the name of each phase before it starts.
    """
    job = Job(parse_environment(env), passes, named_target(target), remarks=remarks)
    checks = Checks(
        verify=verify,
        lint=lint,
        constants=pipeline_constants or {},
        buffers={} if buffers is None else buffers,
        push_constants=push_constants,
        cache=[Path(cache)] if isinstance(cache, str | os.PathLike) else [*map(Path, cache or ())],
    )
    return compile_module(spirv, job, checks, profile_memory, on_phase)


def verify(
    before: bytes,
    after: bytes,
    *,
    env: str | None = None,
    target: TargetSpec | None = None,
    pipeline_constants: Mapping[str, bool | int | float | str] | None = None,
    buffers: Mapping[tuple[int, int], bytes | Sequence[bytes]] | None = None,
    push_constants: bytes = b"",
) -> list[EntryPoint]:
    """Check what any optimiser made of `before`. Its entry points come back with verdicts, and no statistics.

    The last three arguments are as for `compile`. A module that is invalid raises `InvalidModuleError`.
    """
    from wavec.driver.verify import verify_pair

    job = Job(parse_environment(env), [], named_target(target))
    checks = Checks(
        constants=pipeline_constants or {}, buffers={} if buffers is None else buffers, push_constants=push_constants
    )
    return verify_pair(bytes(memoryview(before)), bytes(memoryview(after)), job, checks)


def lint(spirv: bytes, *, env: str | None = None, target: TargetSpec | None = None) -> list[Finding]:
    """What is probably wrong or slow in a binary module, in its order. An invalid one raises `InvalidModuleError`."""
    machine = find_target(target)
    if faults := validate(spirv, env=env):
        raise InvalidModuleError(faults)
    return list(lint_module(bytes(spirv), machine, simulate=True).findings)


def simulate(
    spirv: bytes,
    *,
    target: TargetSpec | None,
    groups: int | Sequence[int],
    buffers: Mapping[tuple[int, int], bytes | Sequence[bytes]],
    passes: Sequence[str] | None = None,
    env: str | None = None,
    push_constants: bytes = b"",
    spec_constants: Mapping[int, float] | None = None,
    addresses: Mapping[tuple[int, int], int] | None = None,
    entry_point: str | None = None,
    max_steps: int | None = None,
) -> dict[tuple[int, int], Any]:
    """Compile a compute shader for `target`, run `groups` workgroups of it, and return every buffer as it left them.

    `buffers` has bytes, or a list of them for a descriptor array, by (set, binding). `addresses` gives some of them a
    device address. An undefined value that the shader stores comes back as bytes of 0xCD. Undefined behaviour and a
    spent step budget raise `SimulationError`.
    """
    from wavec.driver.simulate import build_executable, build_inputs, group_counts
    from wavec.driver.simulation_options import final_buffers, user_options

    counts = group_counts(groups)
    options = user_options(max_steps, detect_races=False)
    job = Job(parse_environment(env), passes, named_target(target))
    executable = build_executable(spirv, job, spec_constants or {}, entry_point, measures=False)
    inputs = build_inputs(executable, counts, buffers, push_constants, addresses or {})
    return final_buffers(executable.run(inputs, options), buffers)


def assemble(text: str, *, env: str | None = None) -> bytes:
    """The binary for assembly text, which is not validated.

    It gets the newest SPIR-V version of `env`. With no `env` it gets the version that a leading `; Version: 1.3`
    comment names, and else the newest.
    """
    if foreign.is_lfs_pointer(text[:100].encode(errors="replace")):
        raise AssemblyError(foreign.LFS_POINTER, 1, 1)
    return assemble_text(text, version_to_assemble(text, env))


def disassemble(spirv: bytes) -> str:
    """The assembly text of a binary, with friendly names. The module must be well formed, but need not be valid."""
    return disassemble_module(bytes(memoryview(spirv)))
