"""The state of the workgroups that run side by side."""

from collections.abc import Callable

import numpy as np

from wavec.backend import layout
from wavec.backend.program import INPUT, OUTPUT, SCRATCH, SHARED, Varying
from wavec.simulator.grid import Lanes
from wavec.simulator.memory import Device, Memory, padded
from wavec.simulator.races import Accessors
from wavec.simulator.registers import Registers
from wavec.simulator.state import DEFINED, Array, Fault, Options, Outcome, varying_key


class Batch:
    def __init__(self, lanes: Lanes, device: Device, options: Options, outcome: Outcome) -> None:
        self.lanes = lanes
        self.program = program = lanes.grid.program
        self.inputs = lanes.grid.inputs
        self.device = device
        self.options = options
        self.poison_nans = options.poison_nans
        self.outcome = outcome
        self.registers = Registers(lanes.present)
        self.live = lanes.covered  # Not helpers, and neither killed nor demoted.
        self.has_helpers = bool(np.count_nonzero(lanes.present > lanes.covered))
        self.has_lost_lanes = False  # To undefined behaviour.
        self.race_place_size = 4
        self._time = 0
        self._barrier_times: dict[int, Array] = {}  # By the number of lanes that a barrier joins.
        self.sizes = {
            SHARED: program.shared_bytes,
            SCRATCH: program.scratch_bytes,
            INPUT: program.input_bytes,
            OUTPUT: program.output_bytes,
        }
        self._spaces: dict[int, tuple[Memory, Array]] = {}

    def space(self, space: int) -> tuple[Memory, Array]:
        """The memory of a space that belongs to the batch, and the byte at which each lane's part starts."""
        if space not in self._spaces:
            stride = padded(self.sizes[space])
            if space == SHARED:
                memory = Memory(stride * self.lanes.group_count, self.program.shared_is_zeroed, "shared memory")
                self._spaces[space] = memory, self.lanes.group[:, :1] * stride
            else:
                self._spaces[space] = Memory(stride * self.lanes.index.size, False), self.lanes.index * stride
            if space == INPUT:
                for varying in self.program.inputs:
                    self._fill_input(varying)
        return self._spaces[space]

    def _bytes_of(self, space: int, varying: Varying) -> tuple[Array, Array]:
        """Views of its data and state, of shape (waves, lanes, size)."""
        memory = self.space(space)[0]
        shape = (*self.registers.shape, padded(self.sizes[space]))
        part = slice(varying.offset, varying.offset + varying.layout.size)
        return memory.data[1].reshape(shape)[..., part], memory.state[1].reshape(shape)[..., part]

    def _fill_input(self, varying: Varying) -> None:
        data, state = self._bytes_of(INPUT, varying)
        given = self.inputs.varyings.get(varying_key(varying))
        if given is not None:
            data[...] = np.ascontiguousarray(given).reshape(len(given), -1).view(np.uint8)[self.lanes.invocation]
            state[...] = DEFINED
            return
        shape = varying.layout
        members = [(built_in, shape.members[i], shape.offsets[i]) for i, built_in in shape.built_ins.items()]
        for built_in, member, start in members or [(varying.built_in, shape, 0)]:
            scalar = member.members[0] if member.kind == layout.ARRAY else member
            components = self.lanes.built_in(built_in)
            if scalar.size == 8 and len(components) == 4:  # A lane mask as one number.
                components = [components[0] | components[1] << 32]
            for index, component in enumerate(components[: max(member.count, 1)]):
                at = start + index * member.stride
                dtype = f"{'f' if scalar.kind == layout.FLOAT else 'u'}{scalar.size}"
                data[..., at : at + scalar.size].view(dtype)[..., 0] = component
                state[..., at : at + scalar.size] = DEFINED

    def export(self) -> None:
        """Hand the outputs of the invocations that are still live to the outcome."""
        invocations = self.lanes.invocation[self.live]
        self.outcome.discarded[invocations] = False
        for varying in self.program.outputs:
            contents = self.outcome.outputs[varying_key(varying)]
            data, state = self._bytes_of(OUTPUT, varying)
            contents.data[invocations] = data[self.live]
            contents.state[invocations] = state[self.live]

    def effective_lanes(self) -> Array:
        """The active lanes that may write to memory which others can see."""
        return self.registers.active & self.live if self.has_helpers else self.registers.active

    def fault(self, cause: str, where: Array, only_poisons: bool = False) -> None:
        """Report undefined behaviour in those of the lanes that are active."""
        self.report(cause, where & self.registers.active, only_poisons)

    def report(self, cause: str, where: Array, only_poisons: bool = False) -> None:
        if self.has_helpers and not only_poisons and np.count_nonzero(where > self.live):
            self.outcome.doubt = f"a helper invocation has undefined behaviour: {cause}"
        invocations = self.lanes.invocation[where & self.live]
        if invocations.size:
            fault = next((fault for fault in self.outcome.faults if fault.cause == cause), None)
            if fault is None:
                fault = Fault(cause, np.zeros_like(self.outcome.discarded), only_poisons)
                self.outcome.faults.append(fault)
            fault.invocations[invocations] = True

    def pass_barrier(self, whole_group: bool) -> None:
        self._time += 1
        size = self.lanes.grid.group_lanes if whole_group else self.lanes.grid.columns
        times = self._barrier_times.setdefault(size, np.zeros(self.lanes.index.size // size, np.int64))
        times[self.lanes.index[self.registers.active] // size] = self._time
        if self.options.detect_races and self.registers.lanes is not None:
            absent = self.lanes.index[self.lanes.present > self.registers.active]
            if np.count_nonzero(times[absent // size] == self._time):
                self.outcome.doubt = "only some of the invocations reach a barrier"

    def accessors(self, where: Array) -> Accessors:
        index = self.lanes.index[where]
        first = self.lanes.first_group * self.lanes.grid.group_lanes + 1
        scopes = [
            (first + index // size * size, size, times[index // size]) for size, times in self._barrier_times.items()
        ]
        return Accessors(first + index, self._time, scopes)


Step = Callable[[Batch], None]
