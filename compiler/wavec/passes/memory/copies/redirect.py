"""Points the reads of a copy at its source."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.core import Inst
from wavec.ir.types import storage_class
from wavec.passes.context import PassContext
from wavec.passes.memory.copies.accesses import read_slot
from wavec.passes.memory.copies.origins import MAX_DEPTH, Origins
from wavec.passes.memory.copies.places import Place, is_wrapper
from wavec.passes.memory.copies.relayout import MAX_CONVERSION, become_converted, conversion_cost
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass

_BINDINGS: Final = (StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer)


@final
class Redirection:
    def __init__(self, context: PassContext, origins: Origins, source: Place, positions: dict[Inst, int]) -> None:
        self._context = context
        self._module = context.module
        self._origins = origins
        self._source = source
        self._positions = positions
        self.parts: list[tuple[Inst, Place]] = []  # Each read, with the part of the copy that it reads.

    def plan(self, reads: list[Inst]) -> str:
        """Changes nothing. Gives the reason if the reads cannot be redirected."""
        cost = 0
        for read in sorted(reads, key=lambda read: read.index):  # Use lists differ in order in a debug build.
            part = self._origins.place_of(read.args[read_slot(read)])
            if part is None or self._in_source(part).depth > MAX_DEPTH:
                return "its source lies too deep for an access chain"
            wanted = _type_read(read)
            cost += conversion_cost(self._module, _nearest_type(self._in_source(part), wanted)[0], wanted)
            if cost > MAX_CONVERSION:
                return "it is read whole, and its source has another layout that is costly to convert"
            self.parts.append((read, part))
        return ""

    def apply(self) -> None:
        module = self._module
        for read, part in self.parts:
            wanted, place = _type_read(read), self._in_source(part)
            found, unwrapped = _nearest_type(place, wanted)
            pointer = self._pointer(read, place, found, unwrapped)
            if found is wanted:
                read.set_arg(read_slot(read), pointer)
                self._mark(read, place)
                continue
            value = module.new_before(read, op.Load, found, [pointer])
            self._mark(value, place)
            if read in self._positions:
                self._positions[value] = self._positions[read]
            if read.op == op.CopyMemory:
                converted = module.new_before(read, op.Undef, wanted, [])
                become_converted(module, converted, value)
                read.rewrite(op.Store, [read.args[0], converted])
            else:
                become_converted(module, read, value)

    def _in_source(self, part: Place) -> Place:
        place = self._source
        for step in part.path()[1:]:
            place = self._origins.places.member(place, step.number, step.index)
        return place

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
        is_binding = storage_class(place.root.type) in _BINDINGS
        if is_binding and (
            self._origins.is_non_uniform
            or any(index.has_decoration(Decoration.NonUniform) for index in place.dynamic_indexes())
        ):
            self._module.annotate(op.Decorate, [inst], [Decoration.NonUniform])


def _type_read(read: Inst) -> Inst:
    return read.args[read_slot(read)].result_type().args[0]


def _nearest_type(place: Place, wanted: Inst) -> tuple[Inst, int]:
    """The type at `place` that is wrapped as often as `wanted`, and how many wrappers lie around it."""
    surplus = place.wrappers
    while is_wrapper(wanted):
        wanted, surplus = wanted.args[0], surplus - 1
    found = place.wrapped
    for _ in range(surplus):
        found = found.args[0]
    return found, max(surplus, 0)
