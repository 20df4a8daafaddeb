"""Decides whether a difference is the compiler's fault, and if so whose."""

from dataclasses import dataclass

from wavec.backend.lower import REFERENCE, lower
from wavec.backend.program import Program
from wavec.errors import Error
from wavec.verifier.comparison import first_difference
from wavec.verifier.runs import Runner, Trial, UnusableRunError
from wavec.verifier.subjects import Subjects

BACK_END = "back-end"


@dataclass(frozen=True)
class Miscompile:
    difference: str
    guilty_pass: str


class Inquiry:
    """Into one trial of one entry point, on which the optimised program gave another result."""

    def __init__(self, subjects: Subjects, runner: Runner, entry: int, trial: Trial) -> None:
        self._subjects = subjects
        self._runner = runner
        self._entry = entry
        self._trial = trial
        self._choice = trial.specialization
        self._cleared = subjects.source
        self._guilty: str | None = None

    def miscompile(self) -> Miscompile | None:
        """None if the inexact float rules explain the difference."""
        subjects = self._subjects
        if doubt := doubt_about(subjects.reference(self._choice)[self._entry], self._trial):
            raise UnusableRunError(f"the results differ, but {doubt}")
        if difference := self._bit_difference(self._trial, subjects.exact(self._choice)[self._entry]):
            subjects.recompile(True, self._examine)
            return Miscompile(difference, self._guilty or BACK_END)
        return self._back_end_fault()

    def _examine(self, name: str, spirv: bytes) -> None:
        """Reference programs take the divergence analysis and the allocator out of the question."""
        if self._guilty is not None or spirv == self._cleared:
            return
        try:
            programs = lower(spirv, self._subjects.target, REFERENCE, self._subjects.spec_values(self._choice))
            is_guilty = bool(self._bit_difference(self._trial, programs[self._entry]))
        except (Error, UnusableRunError, LookupError):  # What the pass left cannot even be run to its end.
            is_guilty = True
        if is_guilty:
            self._guilty = name
        self._cleared = spirv

    def _back_end_fault(self) -> Miscompile | None:
        """The program that was asked about must still do, bit for bit, what its own SPIR-V says."""
        subjects = self._subjects
        reference = subjects.reference(self._choice, subjects.optimised_bytes)[self._entry]
        try:
            trial = self._runner.trial(reference, self._trial.inputs, self._choice, detect_races=True)
        except UnusableRunError:
            return None
        if doubt_about(reference, trial):
            return None
        difference = self._bit_difference(trial, subjects.optimised(self._choice)[self._entry])
        return Miscompile(difference, BACK_END) if difference else None

    def _bit_difference(self, trial: Trial, program: Program) -> str:
        if program.unsupported:
            raise UnusableRunError(program.unsupported)
        return first_difference(trial.reference, self._runner.repeat(trial, program), exact=True)


def doubt_about(program: Program, trial: Trial) -> str:
    """Why a correct program might differ from the reference, if it might."""
    if trial.reference.depends_on_atomic_order:
        return "they depend on the order of atomic operations"
    if _binds_one_buffer_twice(program):
        return "one binding is both a uniform buffer and a storage buffer"
    return trial.reference.doubt


def _binds_one_buffer_twice(program: Program) -> bool:
    """The optimiser may then rightly assume that a buffer stays as it is, while the run changes it."""
    buffers = [resource for resource in program.resources if resource.layout is not None]
    written = {resource.key for resource in buffers if resource.is_writable}
    return any(resource.key in written for resource in buffers if not resource.is_writable)
