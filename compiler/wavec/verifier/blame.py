"""Decides whether a difference is the compiler's fault, and if so whose."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final

from wavec.errors import Error
from wavec.simulator.interface import Interface
from wavec.simulator.machine import Executable
from wavec.simulator.number_types import CannotRunError
from wavec.simulator.outcome import Outcome
from wavec.verifier.cases import Buffers
from wavec.verifier.comparison import first_difference
from wavec.verifier.rounding import difference_beyond_rounding
from wavec.verifier.studies import Source, Subject
from wavec.verifier.subjects import Output, put_to, rerun
from wavec.verifier.trials import Study, Trial

BACK_END: Final = "back-end"

AfterPass = Callable[[str, bytes], None]


@dataclass(frozen=True)
class Compiler:
    """What made the output."""

    exact: Callable[[AfterPass | None], bytes]
    """Runs it again without its inexact float rules, and shows the module after each pass."""
    is_ours: bool
    """Another's idea of what is exact may be looser than ours."""


@dataclass(frozen=True)
class Miscompile:
    difference: str
    guilty_pass: str | None
    output: bytes
    """The module that shows it."""


class Inquiry:
    """Into the trials of one entry point."""

    def __init__(
        self,
        source: Source,
        output: Output,
        compiler: Compiler | None,
        subject: Subject,
        study: Study,
        buffers: Buffers,
    ) -> None:
        self.output = output
        self.subject = subject
        self.study = study
        self.buffers = buffers
        self._source = source
        self._own_source = Source(output.spirv)
        self._compiler = compiler
        self._as_written: dict[tuple[Source, frozenset[tuple[int, int]]], Executable] = {}

    def close(self) -> None:
        self._own_source.close()

    def program(self, trial: Trial) -> Executable:
        return self.output.executable(self.subject, trial.spec_values, self.study.regions)

    def reference(self, trial: Trial, source: Source | None = None) -> Executable:
        """Of the input, unless another module is given."""
        source = source or self._source
        key = (source, frozenset(trial.spec_values.items()))
        if key not in self._as_written:
            entry = source.subjects.index(self.subject)
            wave_size, interface = self.output.target.wave_size, Interface(self.study.regions).copy()
            self._as_written[key] = source.executable(entry, wave_size, trial.spec_values, interface)
        return self._as_written[key]

    @cached_property
    def _exact(self) -> Output:
        spirv = self.output.spirv if self._compiler is None else self._compiler.exact(None)
        return self.output if spirv == self.output.spirv else Output(spirv, self.output.target)

    def miscompile(self, trial: Trial, outcome: Outcome) -> Miscompile | None:
        """About a trial on which the output gave another result. None if rounding explains that."""
        if self._exact is not self.output:
            if fault := self._back_end_fault(trial, outcome):
                return Miscompile(fault, BACK_END, self.output.spirv)
            outcome = put_to(
                self._exact.executable(self.subject, trial.spec_values, self.study.regions), trial, self.buffers
            )
        difference = first_difference(trial, outcome, 0)
        if difference and (self._compiler is None or not self._compiler.is_ours):
            difference = difference_beyond_rounding(self.reference(trial), trial, self.buffers, outcome)
        return Miscompile(difference, None, self._exact.spirv) if difference else None

    def _back_end_fault(self, trial: Trial, outcome: Outcome) -> str:
        """The program that was asked about must still do, bit for bit, what its own SPIR-V says."""
        own = rerun(self.reference(trial, self._own_source), trial, self.buffers)
        return "" if own is None or own.doubt or own.depends_on_order else first_difference(own, outcome, 0)

    def blamed(self, miscompile: Miscompile, trial: Trial) -> Miscompile:
        if miscompile.guilty_pass is not None or not self._differs_as_written(miscompile.output, trial):
            return replace(miscompile, guilty_pass=BACK_END)
        if self._compiler is None:
            return miscompile
        guilty: list[str] = []
        cleared = self._source.spirv

        def examine(name: str, spirv: bytes) -> None:
            nonlocal cleared
            if not guilty and spirv != cleared and self._differs_as_written(spirv, trial):
                guilty.append(name)
            cleared = spirv

        self._compiler.exact(examine)
        return replace(miscompile, guilty_pass=guilty[0] if guilty else BACK_END)

    def _differs_as_written(self, spirv: bytes, trial: Trial) -> bool:
        """This takes the back end out of the question."""
        with closing(Source(spirv)) as source:
            try:
                return bool(first_difference(trial, put_to(self.reference(trial, source), trial, self.buffers), 0))
            except (Error, CannotRunError, LookupError, ValueError):  # What a pass left cannot even be run to its end.
                return True
            finally:
                self._as_written.pop((source, frozenset(trial.spec_values.items())), None)
