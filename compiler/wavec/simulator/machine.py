"""Runs code on the engine."""

import math
import threading
from array import array
from typing import Final

from wavec.simulator.bindings import Tables
from wavec.simulator.code import Code
from wavec.simulator.engine import isa
from wavec.simulator.engine.entry import Engine
from wavec.simulator.engine.records import Grid, Launch, Options, Readings
from wavec.simulator.inputs import Inputs
from wavec.simulator.interface import SPEC_BYTES, WORKGROUP_STAGES
from wavec.simulator.number_types import CannotRunError
from wavec.simulator.outcome import Outcome
from wavec.spirv.enums import ExecutionMode, ExecutionModel

MAX_GROUP_BYTES: Final = 1 << 30
_MADE_UP_PAGES: Final = 1 << 15
_PAGES_PER_INVOCATION: Final = 4
_MOST_PAGES: Final = 1 << 22
_KEPT_BYTES: Final = 1 << 27  # Of address space. A small run touches little of it.
_DEFAULT_OPTIONS: Final = Options()
_engines = threading.local()


def engine() -> Engine:
    """This thread's."""
    found: Engine | None = getattr(_engines, "engine", None)
    if found is None or found.size() > _KEPT_BYTES:
        found = _engines.engine = Engine()
    return found


class Executable:
    def __init__(self, code: Code, max_bytes: int = MAX_GROUP_BYTES) -> None:
        self.code = code
        self.grid = _grid(code)
        if code.state_bytes(self.grid.width * self.grid.wave_count) > max_bytes:
            raise CannotRunError(f"simulating one workgroup would take over {max_bytes >> 20} MiB")
        self._binary = code.binary()

    @property
    def has_groups(self) -> bool:
        return self.code.model in WORKGROUP_STAGES

    def spec_address(self, spec_id: int) -> int:
        return self.code.interface.specialization().address + spec_id * SPEC_BYTES

    def run(self, inputs: Inputs, options: Options = _DEFAULT_OPTIONS) -> Outcome:
        code, grid, invention = self.code, self.grid, inputs.invention
        for binding in inputs.buffers:
            code.interface.buffer(binding, 1, True)
        groups = math.prod(inputs.groups) if self.has_groups else -(-inputs.invocations // grid.group_size)
        invocations = groups * grid.group_size if grid.placement >= isa.IN_GROUPS else inputs.invocations
        covered = b"" if grid.placement >= isa.IN_GROUPS else inputs.covered.ljust(invocations, b"\1")
        settings = {self.spec_address(spec_id): (SPEC_BYTES, bits) for spec_id, bits in code.spec_values.items()}
        settings.update(inputs.settings)
        tables = Tables(code.interface, inputs, invocations)
        running = invocations if inputs.chosen_groups is None else 0
        launch = Launch(
            code=self._binary,
            grid=grid,
            options=options,
            groups=range(groups) if inputs.chosen_groups is None else inputs.chosen_groups,
            sizes=array("q", [*code.workgroup_size, *(max(count, 1) for count in inputs.groups)]).tobytes(),
            invocations=invocations,
            covered=covered,
            backwards=inputs.backwards,
            screen=inputs.screen,
            regions=tables.regions,
            entries=tables.entries,
            given=tables.given,
            address_map=tables.address_map,
            page_limit=_MADE_UP_PAGES
            + min(_PAGES_PER_INVOCATION * running, _MOST_PAGES) * (invention is not None)
            + tables.given_pages
            + len(inputs.recorded.keys) // 8,
            seed=0 if invention is None else invention.seed,
            draws=b"" if invention is None else invention.draws,
            hints=b"" if invention is None else invention.hints,
            settings=array("Q", [word for address, value in settings.items() for word in (address, *value)]).tobytes(),
            recorded=inputs.recorded,
        )
        readings = Readings()
        engine().run(launch, readings)
        return Outcome(code, inputs, tables.regions, invocations, readings)


def _grid(code: Code) -> Grid:
    size, placement = max(code.wave_size, 4), isa.IN_QUADS if code.model == ExecutionModel.Fragment else isa.IN_DRAW
    if code.model in WORKGROUP_STAGES:
        size = math.prod(code.workgroup_size)
        placement = isa.IN_SQUARES if ExecutionMode.DerivativeGroupQuadsKHR in code.modes else isa.IN_GROUPS
    elif code.model == ExecutionModel.TessellationControl:
        size, placement = max(code.modes.get(ExecutionMode.OutputVertices, [3])[0], 1), isa.IN_GROUPS
    return Grid(
        placement=placement,
        wave_size=code.wave_size,
        width=min(code.wave_size, size),
        wave_count=-(-size // code.wave_size),
        group_size=size,
        instances=max(code.modes.get(ExecutionMode.Invocations, [1])[0], 1),
        size_taint=isa.SITUATION if code.size_is_specialized else 0,
        has_integer_pixels=ExecutionMode.PixelCenterInteger in code.modes,
    )
