"""The input of a compile, with the studies that verification and the lint share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wavec.simulator.number_types import CannotRunError
from wavec.verifier.cache import Shelf
from wavec.verifier.cases import Buffers
from wavec.verifier.studies import Source, study
from wavec.verifier.trials import Study

MODULE_BUDGET = 240_000_000
_CLOSER_EFFORT = 30


@dataclass(frozen=True, kw_only=True)
class Conditions:
    constants: dict[int, int] = field(default_factory=dict)
    """The bits of specialization constants by id, which stand in for their defaults."""
    buffers: Buffers = field(default_factory=dict)
    """Real contents for some bindings."""
    cache: Sequence[Path] = ()
    effort: int = 1
    """How many times as long to search."""


class Original:
    """Call `close` when done with it."""

    def __init__(self, spirv: bytes, entry_count: int, conditions: Conditions) -> None:
        self.source = Source(spirv)
        self.conditions = conditions
        self._entry_count = entry_count
        self._shelf = Shelf(spirv, conditions.constants, conditions.buffers, conditions.effort, conditions.cache)
        self._studies: dict[int, list[Study | str]] = {}

    def close(self) -> None:
        self.source.close()

    def studies(self, wave_size: int) -> list[Study | str]:
        """For each entry point, its study or why it can have none."""
        if wave_size not in self._studies:
            budget, found = MODULE_BUDGET * self.conditions.effort, list[Study | str]()
            for entry in range(self._entry_count):
                found.append(studied := self._study(entry, wave_size, budget // (self._entry_count - entry)))
                budget -= 0 if isinstance(studied, str) else studied.work
            self._studies[wave_size] = found
        return self._studies[wave_size]

    def closer_study(self, entry: int, wave_size: int) -> Study | str:
        """A longer one, for runs that are free of doubt. Few outputs need it, so it is not kept."""
        conditions, budget = self.conditions, MODULE_BUDGET // 2 // self._entry_count
        try:
            return study(
                self.source, entry, wave_size, conditions.constants, conditions.buffers, budget, _CLOSER_EFFORT
            )
        except Exception as error:
            return repr(error)

    def _study(self, entry: int, wave_size: int, budget: int) -> Study | str:
        conditions = self.conditions
        try:
            studied = self._shelf.get(entry, wave_size)
            if studied is None:
                studied = study(
                    self.source, entry, wave_size, conditions.constants, conditions.buffers, budget, conditions.effort
                )
                self._shelf.put(entry, studied)
        except CannotRunError as reason:
            return str(reason)
        except Exception as error:  # Our failure to check a shader must not cost the user its compile.
            return f"internal error in verification: {error!r}"
        return studied
