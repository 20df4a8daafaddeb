"""The rule for loops in which each lane walks along a long row of its own, so that a wave touches a line for each lane.

Swapping the roles of the lanes and the loop always mends that. A wide stride alone is no finding: it may be 1 at run
time, or be the layout that the data comes in. Nor is a gather, or a few words a lane, which drivers load at once.
"""

from __future__ import annotations

from typing import Final, final

from wavec.analysis.cfg import cfg_of
from wavec.analysis.constructs import Construct, constructs_of
from wavec.ir.core import Function, Inst
from wavec.ir.module import Module
from wavec.ir.operands import element_type, pointer_of, stored_value
from wavec.ir.pointers import root_of
from wavec.ir.types import bit_width, is_pointer, lane_count, member_count, storage_class
from wavec.linter.hits import Hits
from wavec.linter.lane_steps import BUFFERS, SCALED, LaneSteps
from wavec.linter.outline import Outline
from wavec.linter.rows import Walk, identity
from wavec.linter.subject import Subject
from wavec.records.findings import UNCOALESCED_ACCESS
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn

_CACHE_LINE: Final = 64
_LONG_ROW: Final = 16  # Trips.
_LANE_IDS: Final = frozenset(
    [
        BuiltIn.LocalInvocationId,
        BuiltIn.GlobalInvocationId,
        BuiltIn.LocalInvocationIndex,
        BuiltIn.SubgroupLocalInvocationId,
        BuiltIn.VertexIndex,
        BuiltIn.LaunchIdKHR,
    ]
)


@final
class _Group:
    """The loads, or the stores, of one loop that walk one buffer with one step. Together they may leave no gaps."""

    def __init__(self, first: Inst, walk: Walk, step: int) -> None:
        self.first = first
        self.walk = walk
        self.step = step
        self.used_bytes = 0
        self.pointers: set[Inst] = set()


def has_loop_and_lane_id(outline: Outline) -> bool:
    return outline.has_buffer_array and op.LoopMerge in outline.opcodes and not outline.built_ins.isdisjoint(_LANE_IDS)


def check_accesses(subject: Subject) -> None:
    if subject.wave_size == 1:
        return
    module, hits = subject.module, subject.hits
    steps: LaneSteps | None = None
    sizes: dict[Inst, int] = {}
    for function in module.defined_functions():
        accesses = _walking_accesses(function)
        if not accesses:
            continue
        steps = steps or LaneSteps(module)
        sizes = sizes or _sizes(module)
        steps.analyse(function, [pointer_of(access) for access in accesses])
        for group in _groups(accesses, steps, sizes):
            cause = _long_row(group, steps)
            if cause is not None and hits.wants(UNCOALESCED_ACCESS, group.first, (function, cause)):
                message = _message(group, hits)
                hits.add(UNCOALESCED_ACCESS, "note", message, group.first, steps.chain(pointer_of(group.first)))


def _walking_accesses(function: Function) -> dict[Inst, Walk]:
    """The loads and stores of buffers that move on by less than a cache line in each trip of their loop."""
    constructs = constructs_of(function)
    order = {block: position for position, block in enumerate(constructs.order)}
    walks: dict[Construct, Walk] = {}
    found: dict[Inst, Walk] = {}
    for block in cfg_of(function).order:
        loop = constructs.loop_of(block)
        if loop is None:
            continue
        for inst in block.instructions():
            if (inst.op == op.Load or inst.op == op.Store) and storage_class(pointer_of(inst).type) in BUFFERS:
                if loop not in walks:
                    walks[loop] = Walk(loop, order)
                if 0 < walks[loop].bytes_per_trip(pointer_of(inst)) < _CACHE_LINE:
                    found[inst] = walks[loop]
    return found


def _long_row(group: _Group, steps: LaneSteps) -> object:
    """What stands for the length of the row, if it is long. Rows of one length have one cause."""
    pointer, walk = pointer_of(group.first), group.walk
    if group.used_bytes >= _CACHE_LINE:
        return None
    if group.step != SCALED:
        trips = abs(group.step) // walk.bytes_per_trip(pointer)
        return trips if trips >= _LONG_ROW and 2 * group.used_bytes <= abs(group.step) else None
    length = steps.scale(pointer)
    if length is None or length.block is None:  # A specialization constant is how a shader tunes its own blocks.
        return None
    # The rows that lanes store to cannot overlap, so they are as long as the loop. Those that they read may.
    return identity(length) if group.first.op == op.Store or walk.counts_to(length) else None


def _groups(accesses: dict[Inst, Walk], steps: LaneSteps, sizes: dict[Inst, int]) -> list[_Group]:
    groups: dict[tuple[Walk, int, int, int], _Group] = {}
    for inst, walk in accesses.items():
        pointer = pointer_of(inst)
        step, root = steps.step(pointer), root_of(pointer)
        if step == SCALED or _CACHE_LINE <= abs(step) < SCALED:
            key = (walk, root.index if root.op == op.Variable else -1, inst.op, step)
            group = groups.setdefault(key, _Group(inst, walk, step))
            if pointer not in group.pointers:
                group.pointers.add(pointer)
                value = inst if inst.op == op.Load else stored_value(inst)
                group.used_bytes += sizes.get(value.result_type(), _CACHE_LINE)
    return list(groups.values())


def _sizes(module: Module) -> dict[Inst, int]:
    """The bytes of each type without padding, up to a cache line."""
    sizes: dict[Inst, int] = {}
    for inst in module.globals:
        if inst.op == op.TypeStruct:
            sizes[inst] = min(sum([sizes.get(member, _CACHE_LINE) for member in inst.args]), _CACHE_LINE)
        elif (inst.op == op.TypeArray or inst.op == op.TypeMatrix) and member_count(inst) > 0:
            sizes[inst] = min(member_count(inst) * sizes.get(element_type(inst), _CACHE_LINE), _CACHE_LINE)
        elif is_pointer(inst):
            sizes[inst] = 8
        elif bit_width(inst):
            sizes[inst] = bit_width(inst) // 8 * lane_count(inst)
    return sizes


def _message(group: _Group, hits: Hits) -> str:
    root = root_of(pointer_of(group.first))
    name = hits.name_of(root) if root.op == op.Variable else "a buffer"
    access = f"load from {name}" if group.first.op == op.Load else f"store to {name}"
    if group.step == SCALED:
        return f"strided {access} in a loop: each lane walks its own row, of a length known only at run time"
    return f"strided {access} in a loop: lanes are {abs(group.step)} bytes apart, and each uses {group.used_bytes}"
