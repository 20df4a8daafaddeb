"""What a compile gives for a module that is newer than the grammar tables: the module itself, and the reason."""

from wavec.driver.phases import PhaseRecorder
from wavec.ir.source import printable
from wavec.ir.summary import stage_name
from wavec.records.findings import Lint
from wavec.records.results import Compilation, EntryPoint
from wavec.records.verdicts import Verification
from wavec.spirv import op
from wavec.spirv.newer import instructions
from wavec.spirv.words import module_words
from wavec.targets.built_in import DEFAULT_TARGET
from wavec.targets.target import Target


def passed_through(
    spirv: bytes, reason: str, target: Target | None, recorder: PhaseRecorder, verify: bool, lint: bool
) -> Compilation:
    """`recorder` is still in the phase that met the unknown."""
    recorder.end()
    return Compilation(
        spirv=spirv,
        target=(target or DEFAULT_TARGET).name,
        phases=tuple(recorder.phases),
        entry_points=unread_entry_points(spirv, reason, verify),
        seconds=recorder.seconds(),
        verify_seconds=0.0 if verify else None,
        lint=not_linted(reason) if lint else None,
        not_optimised=reason,
    )


def unread_entry_points(spirv: bytes, reason: str, verify: bool) -> tuple[EntryPoint, ...]:
    verification = Verification(verdict="unsupported", reason=reason) if verify else None
    return tuple(
        EntryPoint(name=printable(inst[3:]), stage=stage_name(inst[1]), stats_error=reason, verification=verification)
        for inst in instructions(module_words(spirv))
        if inst[0] & 0xFFFF == op.EntryPoint and len(inst) > 3
    )


def not_linted(reason: str) -> Lint:
    return Lint(unchecked=(f"no rule was checked: {reason}",))
