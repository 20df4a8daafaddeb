"""What every pass is given: the module, and the facts about it that no pass invalidates."""

from __future__ import annotations

from typing import TYPE_CHECKING, final

from wavec.analysis.float_rules import FloatRules
from wavec.analysis.memory import MemoryFacts
from wavec.ir.core import Inst
from wavec.ir.handles import is_data
from wavec.ir.module import Module
from wavec.ir.pool import Pool
from wavec.ir.subgroup_size import required_size
from wavec.targets.built_in import default_target
from wavec.targets.target import Target

if TYPE_CHECKING:
    from wavec.passes.remark_log import RemarkLog


@final
class PassContext:
    """Facts about one function are cached on the function. A pass that changes its control flow says so there."""

    def __init__(self, module: Module, target: Target | None = None, exact_floats: bool = False) -> None:
        self.module = module
        self.target = target  # None when the output must be portable.
        self.machine = target or default_target(required_size(module))  # For the passes that need one anyway.
        self.pass_name = ""
        self.remarks: RemarkLog | None = None
        self._exact_floats = exact_floats
        self.inlined = 0  # How many instructions inlining has copied. Budgets follow the code, not the input alone.
        self.is_legalizing = False
        self.clock = 0  # How many passes have started.
        self.last_run: dict[str, int] = {}
        self.last_change: dict[str, int] = {}
        self.debug_globals: dict[tuple[Inst, int, int], Inst] = {}  # Those that `debug_values` has made.
        self._pool: Pool | None = None
        self._memory: MemoryFacts | None = None
        self._float_rules: FloatRules | None = None

    def did(self, subject: Inst | None, message: str) -> None:
        """Remark on a change. Call it while `subject` still stands."""
        if self.remarks is not None:
            self.remarks.add(self.pass_name, subject, True, message)

    def declined(self, subject: Inst | None, reason: str) -> None:
        if self.remarks is not None:
            self.remarks.add(self.pass_name, subject, False, reason)

    def is_value_type(self, value_type: Inst) -> bool:
        """Whether it may pass through a phi. To legalise HLSL, handles and pointers do so until the phis fold."""
        return self.is_legalizing or is_data(value_type)

    def pool(self) -> Pool:
        if self._pool is None:
            self._pool = Pool(self.module)
        return self._pool

    def memory(self) -> MemoryFacts:
        if self._memory is None:
            self._memory = MemoryFacts(self.module)
        return self._memory

    def decorations_changed(self) -> None:
        """Memory has become coherent."""
        self._memory = None

    def code_changed(self) -> None:
        """What feeds an invariant output is found anew when next asked for."""
        if self._float_rules is not None:
            self._float_rules.code_changed()

    def float_rules(self) -> FloatRules:
        if self._float_rules is None:
            self._float_rules = FloatRules(self.module, self._exact_floats)
        return self._float_rules
