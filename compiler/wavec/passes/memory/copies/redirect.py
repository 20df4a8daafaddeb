"""Points the reads of a copy at its source."""

from typing import Final, final

from wavec.ir.core import Inst
from wavec.ir.operands import content_type, pointer_of, wrapped_type
from wavec.ir.pointers import DESCRIPTOR_CLASSES
from wavec.ir.types import storage_class
from wavec.passes.context import PassContext
from wavec.passes.memory.copies.accesses import read_slot
from wavec.passes.memory.copies.origins import MAX_DEPTH, Origins
from wavec.passes.memory.copies.places import Assembly, Place, is_wrapper
from wavec.passes.memory.copies.relayout import MAX_CONVERSION, become_converted, conversion_cost
from wavec.spirv import op
from wavec.spirv.enums import Decoration

_NOT_A_COPY: Final = "not every write to it copies the same part of one source"
_TOO_DEEP: Final = "it is nested too deeply for an access chain"


@final
class Move:
    """A read of `part` of the copy, which is to find a value of the type `wanted` at `place` instead."""

    def __init__(self, read: Inst, part: Place, place: Place, wanted: Inst, is_member: bool) -> None:
        self.read = read
        self.part = part
        self.place = place
        self.wanted = wanted
        self.is_member = is_member  # Whether this is one of the members of a struct that `read` loads whole.


@final
class Redirection:
    def __init__(self, context: PassContext, origins: Origins, positions: dict[Inst, int]) -> None:
        self._context = context
        self._module = context.module
        self._origins = origins
        self._positions = positions
        self._cost = 0
        self.moves: list[Move] = []
        self.sources: dict[Assembly, Place] = {}  # Those that the moves rely on.

    def plan(self, reads: list[Inst], whole: Assembly, columns: dict[int, Assembly]) -> str:
        """Changes nothing. Gives the reason if the reads cannot be redirected."""
        if not whole.fits and not columns:
            return _NOT_A_COPY
        for read in sorted(reads, key=lambda read: read.index):  # Use lists differ in order in a debug build.
            pointer = read.args[read_slot(read)]
            part, wanted = self._origins.place_of(pointer), content_type(pointer)
            if part is None:
                return _TOO_DEEP
            reason = ""
            if whole.fits:
                reason = self._plan_move(read, part, wanted, whole, False)
            elif part.level >= 2:
                reason = self._plan_move(read, part, wanted, columns.get(part.path()[2].number), False)
            elif part.level == 1 and wanted is part.content and read.op == op.Load and wanted.args:
                for number in range(len(wanted.args)):
                    member = self._origins.places.member(part, number, None)
                    reason = reason or self._plan_move(read, member, wanted.args[number], columns.get(number), True)
            else:
                reason = "it is read whole, but has several sources"
            if reason:
                return reason
        return ""

    def _plan_move(self, read: Inst, part: Place, wanted: Inst, copy: Assembly | None, is_member: bool) -> str:
        place = None if copy is None else copy.source
        if copy is None or place is None or not copy.fits:
            return _NOT_A_COPY
        if not copy.is_complete:
            return "only a part of it is copied"
        self.sources[copy] = place
        for step in part.path()[1:]:
            if not (copy.is_column and step.level == 2):
                place = self._origins.places.member(place, step.number, step.index)
        if place.depth > MAX_DEPTH:
            return _TOO_DEEP
        self._cost += conversion_cost(self._module, _nearest_type(place, wanted)[0], wanted)
        if self._cost > MAX_CONVERSION:
            return "it is read whole, and its source has another layout that is costly to convert"
        self.moves.append(Move(read, part, place, wanted, is_member))
        return ""

    def apply(self) -> None:
        for move in self.moves:
            read = move.read
            if move.is_member:
                if read.op == op.Load:
                    read.rewrite(op.CompositeConstruct, [])
                read.append_arg(self._new_load(read, move.wanted, move.place.root))
                read = read.args[-1]
            self._redirect(read, move.place, move.wanted)

    def _redirect(self, read: Inst, place: Place, wanted: Inst) -> None:
        found, unwrapped = _nearest_type(place, wanted)
        pointer = self._pointer(read, place, found, unwrapped)
        if found is wanted:
            read.set_arg(read_slot(read), pointer)
            self._mark(read, place)
            return
        value = self._new_load(read, found, pointer)
        self._mark(value, place)
        if read.op == op.CopyMemory:
            converted = self._module.new_before(read, op.Undef, wanted, [])
            become_converted(self._module, converted, value)
            read.rewrite(op.Store, [pointer_of(read), converted])
        else:
            become_converted(self._module, read, value)

    def _new_load(self, position: Inst, content: Inst, pointer: Inst) -> Inst:
        load = self._module.new_before(position, op.Load, content, [pointer])
        if position in self._positions:
            self._positions[load] = self._positions[position]
        return load

    def _pointer(self, read: Inst, place: Place, content: Inst, unwrapped: int) -> Inst:
        pool, args = self._context.pool(), [place.root]
        for step in place.path():
            if step.parent is not None:
                args.append(pool.uint(step.number) if step.index is None else step.index)
            for _ in range(unwrapped if step is place else step.wrappers):
                args.append(pool.uint(0))
        if len(args) == 1:
            return place.root
        pointer_type = pool.pointer_type(storage_class(place.root.type), content)
        chain = self._module.new_before(read, op.AccessChain, pointer_type, args)
        self._mark(chain, place)
        return chain

    def _mark(self, inst: Inst, place: Place) -> None:
        """The pointer or handle that an access consumes must say that its binding differs between lanes."""
        if inst.type is None or inst.has_decoration(Decoration.NonUniform):
            return
        is_binding = storage_class(place.root.type) in DESCRIPTOR_CLASSES
        if is_binding and (
            self._origins.is_non_uniform
            or any(index.has_decoration(Decoration.NonUniform) for index in place.dynamic_indexes())
        ):
            self._module.annotate(op.Decorate, [inst], [Decoration.NonUniform])


def _nearest_type(place: Place, wanted: Inst) -> tuple[Inst, int]:
    """The type at `place` that is wrapped as often as `wanted`, and how many wrappers lie around it."""
    surplus = place.wrappers
    while is_wrapper(wanted):
        wanted, surplus = wrapped_type(wanted), surplus - 1
    found = place.wrapped
    for _ in range(surplus):
        found = wrapped_type(found)
    return found, max(surplus, 0)
