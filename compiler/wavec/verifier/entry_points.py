"""Gives each entry point its verdict."""

from wavec.backend.program import Program
from wavec.records.verdicts import Verification
from wavec.simulator.state import varying_key
from wavec.verifier.blame import Inquiry
from wavec.verifier.comparison import first_difference
from wavec.verifier.input_needs import InputNeeds
from wavec.verifier.inputs import make_inputs
from wavec.verifier.runs import MODULE_BUDGET, Runner, Trial, UnusableRunError, size_obstacle
from wavec.verifier.styles import Style, seeded_styles
from wavec.verifier.subjects import Recompile, Subjects
from wavec.verifier.verdicts import Evidence, unsupported
from wavec.verifier.waits import LOST_WAIT, has_lost_a_wait

_TRIES_TO_SPECIALIZE = 3


def verify(
    source: bytes, programs: list[Program], recompile: Recompile, fixed: dict[int, int] | None = None
) -> list[Verification]:
    """`programs` are the allocated programs of the optimised module, one for each entry point of `source`.

    They were selected with the specialization constants in `fixed`, which stand in for the defaults.
    """
    if not programs:
        return []
    subjects = Subjects(source, programs, recompile, fixed or {})
    verifications: list[Verification] = []
    budget = MODULE_BUDGET
    for entry in range(len(programs)):
        share = budget // (len(programs) - entry)
        runner = Runner(share)
        try:
            obstacle = obstacle_to(programs[entry]) or obstacle_to(subjects.reference(0)[entry])
            verifications.append(unsupported(obstacle) if obstacle else _Search(subjects, runner, entry).verdict())
        except Exception as error:  # Our failure to check a shader must not cost the user its compile.
            verifications.append(unsupported(f"internal error in verification: {error!r}"))
        budget -= share - runner.budget
    return verifications


class _Search:
    """Tries one style of inputs after another on an entry point."""

    def __init__(self, subjects: Subjects, runner: Runner, entry: int) -> None:
        self._subjects = subjects
        self._runner = runner
        self._entry = entry
        reference = subjects.reference(0)[entry]
        self._needs = InputNeeds(reference)
        self._evidence = Evidence(reference.source_blocks)
        self._default_blocks: set[int] = set()  # Those that ran with no constant specialized.

    def verdict(self) -> Verification:
        evidence, runner = self._evidence, self._runner
        can_specialize, tries = bool(self._subjects.specializations[1]), 0
        for seed, style in seeded_styles():
            choice = style.specialization if can_specialize else 0
            is_done = evidence.is_enough or (evidence.verifies and runner.has_spent_much)
            owes_a_try = can_specialize and not evidence.has_specialized and tries < _TRIES_TO_SPECIALIZE
            if runner.budget <= 0 or (is_done and not owes_a_try):
                break
            if is_done:
                choice = choice or 1
            tries += choice != 0
            try:
                trial = self._trial(style, seed, choice)
            except UnusableRunError as reason:
                evidence.add_obstacle(str(reason))
                continue
            if mismatch := self._judge(trial):
                return mismatch
        reference, optimised = self._subjects.reference(0)[self._entry], self._subjects.optimised(0)[self._entry]
        if has_lost_a_wait(reference, optimised, self._default_blocks):
            evidence.add_unexplained(LOST_WAIT)
        return evidence.verdict()

    def _trial(self, style: Style, seed: int, choice: int) -> Trial:
        reference = self._subjects.reference(choice)[self._entry]
        if obstacle := obstacle_to(reference) or obstacle_to(self._subjects.optimised(choice)[self._entry]):
            raise UnusableRunError(obstacle)
        inputs = make_inputs(reference, self._needs, style, seed)
        return self._runner.trial(reference, inputs, choice, self._needs.writes_shared_state)

    def _judge(self, trial: Trial) -> Verification | None:
        subjects, choice = self._subjects, trial.specialization
        try:
            outcome = self._runner.repeat(trial, subjects.optimised(choice)[self._entry])
            if first_difference(trial.reference, outcome, exact=False):
                if miscompile := Inquiry(subjects, self._runner, self._entry, trial).miscompile():
                    return self._evidence.mismatch(miscompile, trial, subjects.spec_values(choice))
        except UnusableRunError as reason:
            self._evidence.add_unexplained(str(reason))
        else:
            self._evidence.add_agreement(trial)
            if not choice:
                self._default_blocks |= trial.reference.covered_blocks
        return None


def obstacle_to(program: Program) -> str:
    if program.unsupported:
        return program.unsupported
    for kind, varyings in (("inputs", program.inputs), ("outputs", program.outputs)):
        # Two variables may name one built-in input. Any others could not be told apart.
        keys = [varying_key(varying) for varying in varyings if kind == "outputs" or varying.built_in < 0]
        if len(set(keys)) < len(keys):
            return f"two of its {kind} have the same location, or none"
    return size_obstacle(program)
