"""Which invocation each lane holds, and the built-in inputs that follow from that."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from wavec.backend.program import Program
from wavec.simulator.state import Array, Inputs
from wavec.spirv.enums import BuiltIn, ExecutionMode, ExecutionModel


class Grid:
    """A group is a workgroup, or in a draw as many invocations as fill whole waves and whole quads."""

    def __init__(self, program: Program, inputs: Inputs) -> None:
        self.program = program
        self.inputs = inputs
        self.is_compute = program.model == ExecutionModel.GLCompute
        self.is_fragment = program.model == ExecutionModel.Fragment
        used = program.target.wave_size
        if self.is_compute:
            self.group_size = math.prod(program.workgroup_size)
            self.group_count = math.prod(inputs.groups)
            self.invocation_count = self.group_size * self.group_count
        else:
            if self.is_fragment:
                used = used // 4 * 4 or min(used, 2)
            self.group_size = max(used, 4)
            self.invocation_count = inputs.invocations
            self.group_count = -(-inputs.invocations // self.group_size)
        # Lanes that no invocation can reach get no column, and the rest are padded to whole clusters and quads.
        self.columns = 1 << (min(used, max(4, self.group_size)) - 1).bit_length()
        self.waves_per_group = -(-self.group_size // used)
        self.group_lanes = -(-self.waves_per_group * self.columns // 4) * 4
        wave, lane = np.divmod(np.arange(self.group_lanes), self.columns)
        position = wave * used + lane
        self.filled = (lane < used) & (position < self.group_size)
        self.local_index = (
            self._in_quads(position) if ExecutionMode.DerivativeGroupQuadsKHR in program.modes else position
        )

    def _in_quads(self, position: Array) -> Any:
        width = self.program.workgroup_size[0]
        x, y = _quad_position(position, max(width // 2, 1))
        return y * width + x


def _quad_position(index: Array, quads_per_row: int) -> tuple[Array, Array]:
    row, column = np.divmod(index >> 2, quads_per_row)
    return 2 * column + (index & 1), 2 * row + (index >> 1 & 1)


def _coordinates(index: Array, size: tuple[int, int, int]) -> list[Array]:
    return [index % size[0], index // size[0] % size[1], index // (size[0] * size[1])]


class Lanes:
    """The lanes of some consecutive groups, as arrays of waves by lanes."""

    def __init__(self, grid: Grid, first_group: int, group_count: int) -> None:
        self.grid = grid
        self.first_group = first_group
        self.group_count = group_count
        self.index = np.arange(group_count * grid.group_lanes).reshape(-1, grid.columns)
        self.group, self._place = np.divmod(self.index, grid.group_lanes)
        invocation = (first_group + self.group) * grid.group_size + grid.local_index[self._place]
        self.covered: Array = grid.filled[self._place] & (invocation < grid.invocation_count)
        self.screen_index = invocation
        self.invocation = np.minimum(invocation, grid.invocation_count - 1)
        if grid.inputs.covered is not None:
            self.covered &= grid.inputs.covered[self.invocation]
        self.present = self.covered
        if grid.is_fragment:
            self.present = self.covered.reshape(-1, 4).any(axis=1).repeat(4).reshape(self.index.shape)

    @cached_property
    def pixel(self) -> tuple[Array, Array]:
        return _quad_position(self.screen_index, self.grid.inputs.quads_per_row)

    def built_in(self, built_in: int) -> list[Any]:
        """Its components, as numbers or arrays. The list is empty for one that has no value here."""
        grid = self.grid
        size = grid.program.workgroup_size
        lane = self.index[:1]
        match built_in:
            case BuiltIn.LocalInvocationIndex:
                return [grid.local_index[self._place]]
            case BuiltIn.LocalInvocationId:
                return _coordinates(grid.local_index[self._place], size)
            case BuiltIn.WorkgroupId:
                return _coordinates(self.first_group + self.group[:, :1], grid.inputs.groups)
            case BuiltIn.GlobalInvocationId:
                groups, locals_ = self.built_in(BuiltIn.WorkgroupId), self.built_in(BuiltIn.LocalInvocationId)
                return [group * extent + local for group, extent, local in zip(groups, size, locals_, strict=True)]
            case BuiltIn.NumWorkgroups:
                return list(grid.inputs.groups)
            case BuiltIn.WorkgroupSize:
                return list(size)
            case BuiltIn.SubgroupSize:
                return [grid.program.target.wave_size]
            case BuiltIn.NumSubgroups:
                return [grid.waves_per_group]
            case BuiltIn.SubgroupId:
                return [self._place // grid.columns]
            case BuiltIn.SubgroupLocalInvocationId:
                return [lane]
            case _ if built_in in _MASK_TESTS:
                others = np.arange(128)
                bits = _MASK_TESTS[built_in](others, lane[..., None]) & (others < grid.program.target.wave_size)
                return list(np.moveaxis(np.packbits(bits, axis=-1, bitorder="little").view("<u4"), -1, 0))
            case BuiltIn.VertexIndex | BuiltIn.VertexId:
                return [self.invocation]
            case BuiltIn.FragCoord:
                centre = 0.0 if ExecutionMode.PixelCenterInteger in grid.program.modes else 0.5
                return [self.pixel[0] + centre, self.pixel[1] + centre, 0.5, 1.0]
            case BuiltIn.PointCoord:
                return [(axis + 0.5) / (2 * grid.inputs.quads_per_row) % 1 for axis in self.pixel]
            case BuiltIn.SamplePosition:
                return [0.5, 0.5]
            case BuiltIn.HelperInvocation:
                return [~self.covered]
            case BuiltIn.SampleMask | BuiltIn.FullyCoveredEXT:
                return [self.covered]
            case BuiltIn.FrontFacing | BuiltIn.FragInvocationCountEXT:
                return [1]
            case BuiltIn.FragSizeEXT:
                return [1, 1]
        return [0] if built_in in _ZERO_IN_A_FIRST_DRAW else []


_MASK_TESTS: dict[int, np.ufunc] = {
    BuiltIn.SubgroupEqMask: np.equal,
    BuiltIn.SubgroupGeMask: np.greater_equal,
    BuiltIn.SubgroupGtMask: np.greater,
    BuiltIn.SubgroupLeMask: np.less_equal,
    BuiltIn.SubgroupLtMask: np.less,
}
_ZERO_IN_A_FIRST_DRAW = frozenset(
    {
        BuiltIn.InstanceIndex,
        BuiltIn.InstanceId,
        BuiltIn.BaseVertex,
        BuiltIn.BaseInstance,
        BuiltIn.DrawIndex,
        BuiltIn.DeviceIndex,
        BuiltIn.ViewIndex,
        BuiltIn.PrimitiveId,
        BuiltIn.Layer,
        BuiltIn.ViewportIndex,
        BuiltIn.SampleId,
        BuiltIn.ShadingRateKHR,
    }
)
