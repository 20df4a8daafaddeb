"""Gives each entry point its verdict."""

from contextlib import closing
from dataclasses import replace
from typing import Final

from wavec.records.verdicts import Verdict, Verification
from wavec.simulator.engine import isa
from wavec.simulator.engine.records import Pages
from wavec.simulator.number_types import CannotRunError
from wavec.simulator.outcome import Outcome
from wavec.verifier.blame import BACK_END, Compiler, Inquiry, Miscompile
from wavec.verifier.cases import Buffers
from wavec.verifier.comparison import TOLERANCE_ULPS, first_difference
from wavec.verifier.counterexamples import counterexample_text
from wavec.verifier.hints import Hints
from wavec.verifier.studies import Source, Subject
from wavec.verifier.styles import STYLES
from wavec.verifier.subjects import Output, put_to, rerun
from wavec.verifier.trials import Study, Trial
from wavec.verifier.verdicts import Evidence

DIFFER_IN_DOUBT: Final = "the results differ, but "
LOST_WAIT: Final = "the output ends where the input goes on reading coherent or volatile memory, perhaps to wait"


def verdict_on(
    source: Source, subject: Subject, studied: Study | str, output: Output, compiler: Compiler | None, buffers: Buffers
) -> Verification:
    if isinstance(studied, str):
        return Verification(verdict="unsupported", reason=studied)
    with closing(Inquiry(source, output, compiler, subject, studied, buffers)) as inquiry:
        try:
            return _Hearing(inquiry).verdict()
        except CannotRunError as reason:
            return Verification(verdict="unsupported", reason=str(reason))
        except Exception as error:
            return Verification(verdict="unsupported", reason=f"internal error in verification: {error!r}")


class _Hearing:
    """Puts each trial of an entry point to the output."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._study = inquiry.study
        self._evidence = Evidence(inquiry.study.all_blocks)
        self._unexplained = ""

    def verdict(self) -> Verification:
        for trial in self._study.trials:
            if mismatch := self._hear(trial):
                return mismatch
        if (extra := self._trial_of_new_constants()) is not None and (mismatch := self._hear(extra)):
            return mismatch
        if (endless := self._study.endless) is not None and not self._unexplained:
            self._unexplained = LOST_WAIT if self._has_lost_a_wait(endless) else ""
        if self._evidence.suffices and not self._unexplained:
            return self._verification("verified", "")
        return self._verification("inconclusive", self._unexplained or self._evidence.shortfall(self._study.obstacle))

    def _has_lost_a_wait(self, endless: Trial) -> bool:
        inquiry = self._inquiry
        try:
            outcome = put_to(inquiry.program(endless), replace(endless, work=endless.work // 256), inquiry.buffers)
            if not outcome.has_ended or outcome.readings.polls:
                return False
            return rerun(inquiry.reference(endless), endless, inquiry.buffers) is None  # It may just be slower.
        except CannotRunError:
            return False

    def _verification(self, verdict: Verdict, reason: str) -> Verification:
        return Verification(verdict=verdict, reason=reason, coverage=self._evidence.coverage, runs=self._evidence.runs)

    def _hear(self, trial: Trial) -> Verification | None:
        inquiry = self._inquiry
        try:
            program = inquiry.program(trial)
        except CannotRunError:
            if trial.is_specialized:  # With our own values the output may outgrow the target.
                return None
            raise
        try:
            outcome = put_to(program, trial, inquiry.buffers)
            miscompile = (
                inquiry.miscompile(trial, outcome) if first_difference(trial, outcome, TOLERANCE_ULPS) else None
            )
        except CannotRunError as reason:
            self._unexplained = self._unexplained or str(reason)
            return None
        if miscompile is None:
            self._evidence.add(trial.blocks, trial.has_result, trial.is_specialized)
        elif doubt := _doubt_about(trial, outcome):
            self._unexplained = self._unexplained or f"{DIFFER_IN_DOUBT}{doubt}"
        else:
            return self._mismatch(trial, inquiry.blamed(miscompile, trial))
        return None

    def _trial_of_new_constants(self) -> Trial | None:
        """The output may compare with a value that the input never did, and so have a special case of its own."""
        inquiry, trials = self._inquiry, [trial for trial in self._study.trials if trial.has_result]
        if not trials:
            return None
        trial = max(
            trials, key=lambda each: (not each.doubt, not each.is_specialized, each.blocks.bit_count(), -each.work)
        )
        known = {bits + step for _, bits in self._study.tested for step in (-1, 0, 1)}
        new = [
            constant
            for constant in sorted(inquiry.program(trial).code.tested)
            if constant[1] not in known and constant[1] > 64
        ]
        if not new or trial.inputs.invention is None:
            return None
        hints = Hints(new)
        for source in range(isa.SOURCES):
            for constant in new:
                hints.add_constant(source, *constant)
        draw = replace(STYLES[0].data, hinted=0.5).packed
        invention = replace(
            trial.inputs.invention,
            hints=hints.packed,
            draws=draw * isa.SOURCES + trial.inputs.invention.draws[-len(draw) :],
        )
        inputs = replace(trial.inputs, invention=invention, recorded=Pages())
        extra = rerun(inquiry.reference(trial), replace(trial, inputs=inputs), inquiry.buffers)
        return None if extra is None or extra.doubt else extra

    def _mismatch(self, trial: Trial, miscompile: Miscompile) -> Verification:
        inquiry, guilty, reason = self._inquiry, miscompile.guilty_pass, miscompile.difference
        self._evidence.blocks |= trial.blocks
        if guilty is not None:
            reason = f"after {'the back end' if guilty == BACK_END else f'the {guilty} pass'}, {reason}"
        if trial.spec_values:
            settings = [f"{spec_id}={bits:#x}" for spec_id, bits in sorted(trial.spec_values.items())]
            reason += f" (with specialization constants {', '.join(settings[:8])}{', ...' * (len(settings) > 8)})"
        other = b"" if miscompile.output == inquiry.output.spirv else miscompile.output
        text = counterexample_text(
            inquiry.subject, inquiry.output.target, self._study.regions, trial, inquiry.buffers, other
        )
        return replace(self._verification("mismatch", reason), guilty_pass=guilty, counterexample=text)


def _doubt_about(trial: Trial, outcome: Outcome) -> str:
    """Why a correct program might differ from the reference, if it might. No order of atomics excuses a new race."""
    if trial.depends_on_order and not trial.doubt and outcome.race is None:
        return "they depend on the order of atomic or coherent accesses"
    return trial.doubt
