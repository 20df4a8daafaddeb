"""Read an array, struct, matrix or image from where it lives, and not from a local copy of it.

store %copy (load %source); load (access %copy, %i)    becomes    load (access %source, %i)

Every write to the copy must take the same part of one source, and that source must not change before the last read.
"""

from typing import Final, final

from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.divergence.scopes import WORKGROUP
from wavec.ir.core import Function, Inst
from wavec.ir.handles import IS_HANDLE_TYPE
from wavec.ir.operands import content_type, stored_value
from wavec.ir.pointers import without_arrays
from wavec.ir.types import storage_class
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import forget, remove_unused
from wavec.passes.memory.copies.accesses import Accesses
from wavec.passes.memory.copies.interference import Interference
from wavec.passes.memory.copies.origins import IS_TRACEABLE, Origins
from wavec.passes.memory.copies.places import Assembly, Place
from wavec.passes.memory.copies.redirect import Redirection
from wavec.passes.memory.copies.tables import copies_a_constant, initialise_tables
from wavec.passes.options import Options
from wavec.spirv import op
from wavec.spirv.enums import StorageClass

_WORK_PER_INSTRUCTION: Final = 32
_WIDEST_SUBGROUP: Final = 128


def propagate_array_copies(context: PassContext, options: Options) -> bool:
    takes_all = options.copies == "all"
    propagator = _Propagator(context, takes_all)
    changed = False
    for function in context.module.defined_functions():
        copies: list[Accesses] = []
        constant_stores: list[Inst] = []
        for variable in function.variables():
            accesses = _candidate(context, variable, takes_all)
            if accesses is not None and copies_a_constant(accesses):
                constant_stores += accesses.writes
            elif accesses is not None:
                copies.append(accesses)
        if constant_stores:
            changed |= initialise_tables(context, function, constant_stores)
        if copies:
            propagator.run(function, copies)
    return changed or propagator.changed


def _candidate(context: PassContext, variable: Inst, takes_all: bool) -> Accesses | None:
    """The accesses of a variable that may be a copy."""
    if variable.op != op.Variable or variable.result_type().op != op.TypePointer:
        return None
    content = content_type(variable)
    is_handle = IS_HANDLE_TYPE[without_arrays(content).op] != 0
    if not (is_handle or content.op == op.TypeArray or content.op == op.TypeStruct or content.op == op.TypeMatrix):
        return None
    accesses = Accesses(context.module, variable)
    # `sroa` and `ssa` can keep a copy with constant indexes in registers, which is cheaper still.
    if not (takes_all or is_handle or accesses.is_indexed_dynamically):
        return None
    for write in accesses.writes:
        if write.op == op.CopyMemory or IS_TRACEABLE[stored_value(write).op]:
            return accesses
    return accesses if accesses.is_indexed_dynamically and copies_a_constant(accesses) else None


@final
class _Propagator:
    def __init__(self, context: PassContext, takes_all: bool) -> None:
        self.context = context
        self.takes_all = takes_all
        self.module = context.module
        self.budget = _WORK_PER_INSTRUCTION * len(self.module.arena)
        self.written: dict[Inst, bool] = {}
        self.divergence: Divergence | None = None
        self.changed = False

    def run(self, function: Function, copies: list[Accesses]) -> None:
        interference = Interference(self.context, function, self.written)
        positions = interference.positions
        # In the order of the copies, so that the reads in a chain of them move only once.
        ranked = [
            (min([positions.get(write, 0) for write in copies[number].writes]), number) for number in range(len(copies))
        ]
        variables = [copies[number].pointers[0] for _, number in sorted(ranked)]
        while variables:
            sources: dict[Inst, None] = {}  # A read that stood in the way of one of these may have gone.
            for variable in variables:
                accesses = _candidate(self.context, variable, self.takes_all)
                if accesses is None:
                    continue
                if self.budget < interference.work:
                    self.context.declined(variable, "the pass has reached its limit of work")
                    return
                origins = Origins(self.module, self.context.memory())
                for root in self._propagate(variable, accesses, origins, interference):
                    if root.block is not None:
                        sources[root] = None
                self.budget -= origins.work + len(accesses.reads) + len(accesses.writes)
            variables = list(sources)
        self.budget -= interference.work

    def _propagate(self, variable: Inst, accesses: Accesses, origins: Origins, order: Interference) -> list[Inst]:
        """Gives the roots of the sources if the variable is gone."""
        context = self.context
        whole = origins.of_variable(accesses.writes)
        columns = {} if whole.fits else origins.of_columns(accesses.writes)
        if whole.source is None and not any(column.source is not None for column in columns.values()):
            return []  # Nothing here looks like a copy.
        redirection = Redirection(context, origins, order.positions)
        reason = self._misuse(accesses) or redirection.plan(accesses.reads, whole, columns)
        roots: list[Inst] = []
        for copy, source in redirection.sources.items():
            roots.append(source.root)
            reason = reason or self._staleness(variable, accesses, copy, source, origins, order)
        reason = reason or self._bad_index(redirection)
        if reason:
            context.declined(variable, reason)
            return []
        context.did(variable, "removed this copy: its reads now go to the source")
        redirection.apply()
        self._remove(accesses)
        self.changed = True
        return roots

    def _misuse(self, accesses: Accesses) -> str:
        if accesses.calls:
            return "the copy is passed to a function; run inline first"
        if accesses.escapes:
            return "the copy has a use that is neither a load nor a store"
        memory = self.context.memory()
        for access in accesses.reads + accesses.writes:
            if access.op == op.ImageTexelPointer:
                continue
            if not memory.is_plain(access):
                return "an access to the copy is volatile, or has memory operands"
        return ""

    def _staleness(
        self, variable: Inst, accesses: Accesses, copy: Assembly, source: Place, origins: Origins, order: Interference
    ) -> str:
        """Why a read of the copy may not find what the source holds."""
        if source.root is variable:
            return "it is copied from itself"
        if copy.is_indexed_dynamically:  # An element that the loop has not reached is undefined, so any value will do.
            if variable.args or source.dynamic_indexes() or not order.is_constant(source.root):
                return "it is filled element by element, and may hold other values than its source"
            return ""
        last = accesses.writes[0]
        for write in accesses.writes:
            if order.precedes(last, write):
                last = write
        if not all(order.precedes(write, last) for write in accesses.writes) or not all(
            order.precedes(last, read) for read in accesses.reads
        ):
            return "it can be read before the copy is made"
        if order.is_constant(source.root):
            return ""
        first = last
        for load, root in origins.loads:
            if root is source.root and order.precedes(load, first):
                first = load
        return "its source may change before it is read" if order.may_change(source.root, first, accesses.reads) else ""

    def _bad_index(self, redirection: Redirection) -> str:
        """A local array may take an index that its source may not."""
        for source in redirection.sources.values():
            storage = storage_class(source.root.type)
            is_buffer = storage == StorageClass.Uniform or storage == StorageClass.StorageBuffer
            if is_buffer and source.parent is None and source.wrapped.op != op.TypeStruct:
                return "its source is an array of bindings"
        for move in redirection.moves:
            if storage_class(move.place.root.type) == StorageClass.PushConstant:
                for index in move.part.dynamic_indexes():
                    if not self._divergence().is_uniform_at(index, move.read.parent()):
                        return "its source is a push constant, which takes only dynamically uniform indexes"
        return ""

    def _divergence(self) -> Divergence:
        """Made once: the values that are indexes keep their identity and their meaning throughout the pass."""
        if self.divergence is None:
            self.divergence = Divergence(self.module, _WIDEST_SUBGROUP, WORKGROUP)
        return self.divergence

    def _remove(self, accesses: Accesses) -> None:
        operands: list[Inst] = []
        for inst in accesses.writes + accesses.pointers:
            operands += inst.args
            forget(self.context, inst)
            inst.remove()
        remove_unused(self.context, operands)
