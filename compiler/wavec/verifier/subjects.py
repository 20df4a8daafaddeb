"""The versions of a module that verification runs. Each is made only when first needed."""

from collections.abc import Callable
from functools import cached_property

from wavec.backend.allocate import allocate
from wavec.backend.lower import OPTIMISED, REFERENCE, lower
from wavec.backend.program import Program
from wavec.targets.target import Target
from wavec.verifier.specialization import SETS, specializations

_MAX_SPECIALIZED_INSTRUCTIONS = 200_000

Recompile = Callable[[bool, Callable[[str, bytes], None] | None], bytes]
"""Runs the passes again, without the inexact float rules if asked, and shows the module after each."""


class Subjects:
    """Each method gives one program for each entry point. `choice` picks a set of specialization values."""

    def __init__(self, source: bytes, programs: list[Program], recompile: Recompile, fixed: dict[int, int]) -> None:
        self.source = source
        self.target: Target = programs[0].target
        self.recompile = recompile
        self._programs = programs
        self._fixed = fixed
        self._lowered: dict[tuple[bytes, int, int], list[Program]] = {}

    @cached_property
    def specializations(self) -> list[dict[int, int]]:
        """Each set means selecting the module twice more, so a very large one keeps to its defaults."""
        size = sum(len(program.code) for program in self.reference(0))
        return specializations(self.source) if size <= _MAX_SPECIALIZED_INSTRUCTIONS else [{}] * SETS

    @cached_property
    def optimised_bytes(self) -> bytes:
        return self.recompile(False, None)

    @cached_property
    def exact_bytes(self) -> bytes:
        return self.recompile(True, None)

    def reference(self, choice: int, spirv: bytes | None = None) -> list[Program]:
        """Of the input, unless another module is given."""
        return self._lower(spirv or self.source, REFERENCE, choice)

    def optimised(self, choice: int) -> list[Program]:
        return self._lower(self.optimised_bytes, OPTIMISED, choice) if choice else self._programs

    def exact(self, choice: int) -> list[Program]:
        if self.exact_bytes == self.optimised_bytes:
            return self.optimised(choice)
        return self._lower(self.exact_bytes, OPTIMISED, choice)

    def spec_values(self, choice: int) -> dict[int, int]:
        return self._fixed | self.specializations[choice] if choice else self._fixed

    def _lower(self, spirv: bytes, mode: int, choice: int) -> list[Program]:
        key = (spirv, mode, choice)
        if key not in self._lowered:
            programs = lower(spirv, self.target, mode, self.spec_values(choice))
            for program in programs:
                if mode == OPTIMISED and program.is_complete:
                    allocate(program)
            self._lowered[key] = programs
        return self._lowered[key]
