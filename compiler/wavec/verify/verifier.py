"""Gives each entry point its verdict."""

from wavec.backend.program import Program
from wavec.simulator.state import varying_key
from wavec.verification import Verification
from wavec.verify.blame import Inquiry
from wavec.verify.comparison import first_difference
from wavec.verify.inputs import make_inputs
from wavec.verify.runs import MODULE_BUDGET, Runner, UnusableRunError, size_obstacle
from wavec.verify.styles import Style, seeded_styles
from wavec.verify.subjects import Recompile, Subjects
from wavec.verify.survey import Survey
from wavec.verify.verdicts import Evidence, unsupported


def verify(source: bytes, programs: list[Program], recompile: Recompile) -> list[Verification]:
    """`programs` are the allocated programs of the optimised module, one for each entry point of `source`."""
    if not programs:
        return []
    subjects = Subjects(source, programs, recompile)
    verifications: list[Verification] = []
    budget = MODULE_BUDGET
    for entry in range(len(programs)):
        share = budget // (len(programs) - entry)
        runner = Runner(share)
        try:
            verifications.append(_verify_entry_point(subjects, runner, entry))
        except Exception as error:  # Our failure to check a shader must not cost the user its compile.
            verifications.append(unsupported(f"internal error in verification: {error!r}"))
        budget -= share - runner.budget
    return verifications


def _verify_entry_point(subjects: Subjects, runner: Runner, entry: int) -> Verification:
    if obstacle := _obstacle(subjects.optimised(0)[entry]) or _obstacle(subjects.reference(0)[entry]):
        return unsupported(obstacle)
    reference = subjects.reference(0)[entry]
    survey, evidence = Survey(reference), Evidence(reference.source_blocks)
    specializes = bool(subjects.spec_values(1))
    for seed, style in seeded_styles():
        is_done = evidence.is_enough or (evidence.verifies and runner.has_spent_much)
        # The second style is the first to have other specialization values.
        if runner.budget <= 0 or (is_done and seed > specializes):
            break
        choice = style.specialization if specializes else 0
        try:
            if mismatch := _try(subjects, runner, entry, survey, evidence, style, seed, choice):
                return mismatch
        except UnusableRunError as reason:
            evidence.add_obstacle(str(reason))
    return evidence.verdict()


def _try(
    subjects: Subjects,
    runner: Runner,
    entry: int,
    survey: Survey,
    evidence: Evidence,
    style: Style,
    seed: int,
    choice: int,
) -> Verification | None:
    reference, optimised = subjects.reference(choice)[entry], subjects.optimised(choice)[entry]
    if obstacle := _obstacle(reference) or _obstacle(optimised):
        raise UnusableRunError(obstacle)
    trial = runner.trial(reference, make_inputs(reference, survey, style, seed), choice, survey.writes_shared_state)
    if first_difference(trial.reference, runner.repeat(trial, optimised), exact=False):
        if miscompile := Inquiry(subjects, runner, entry, trial).miscompile():
            return evidence.mismatch(miscompile, trial, subjects.spec_values(choice))
    evidence.add_agreement(trial)
    return None


def _obstacle(program: Program) -> str:
    if program.unsupported:
        return program.unsupported
    for kind, varyings in (("inputs", program.inputs), ("outputs", program.outputs)):
        # Two variables may name one built-in input. Any others could not be told apart.
        keys = [varying_key(varying) for varying in varyings if kind == "outputs" or varying.built_in < 0]
        if len(set(keys)) < len(keys):
            return f"two of its {kind} have the same location, or none"
    return size_obstacle(program)
