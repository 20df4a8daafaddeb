"""What a caller takes on trust, beyond what the analysis can prove."""

from typing import final

from wavec.ir.core import Inst


@final
class Assumptions:
    """The lint has some, such as that a shader has no races. Nothing that changes code may have any."""

    def __init__(self) -> None:
        self.inputs: dict[Inst, list[Inst]] = {}
        self.dependents: dict[Inst, list[Inst]] = {}  # The same, the other way round.

    def add(self, inst: Inst, inputs: list[Inst]) -> None:
        """Take `inst` for a function of `inputs` alone, so that it is uniform exactly when they are."""
        self.inputs[inst] = inputs
        for value in inputs:
            self.dependents.setdefault(value, []).append(inst)
