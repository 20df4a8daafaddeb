"""Gives any function the built-in SubgroupLocalInvocationId.

Stages cannot always share a variable: it must be Flat in a fragment shader and must not be in a vertex shader, and it
is volatile in ray tracing. A function that is called from entry points with different variables reads a private copy,
which its callers fill.
"""

from typing import Final, final

from wavec.analysis.calls import functions_named_by, references
from wavec.ir.core import Function, Inst
from wavec.ir.operands import execution_model, function_named
from wavec.ir.types import bit_width, is_op, pointee
from wavec.passes.context import PassContext
from wavec.passes.subgroups.features import built_in_of
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Capability, Decoration, ExecutionModel, MemoryAccess, StorageClass

_PLAIN: Final = -1
_DECORATION_BY_STAGE: Final = {
    ExecutionModel.Fragment: Decoration.Flat,
    ExecutionModel.RayGenerationKHR: Decoration.Volatile,
    ExecutionModel.ClosestHitKHR: Decoration.Volatile,
    ExecutionModel.MissKHR: Decoration.Volatile,
    ExecutionModel.IntersectionKHR: Decoration.Volatile,
    ExecutionModel.CallableKHR: Decoration.Volatile,
}


@final
class _Source:
    """A built-in variable, which is declared when first needed, and the decoration that its stages ask of it."""

    def __init__(self, decoration: int, variable: Inst | None) -> None:
        self.decoration = decoration
        self.variable = variable


@final
class LaneIds:
    def __init__(self, context: PassContext) -> None:
        self._context = context
        self._module = module = context.module
        self._shared: dict[int, _Source] = {}
        self._source_of: dict[Inst, _Source] = {}
        self._entry_points_of: dict[Function, list[Inst]] = {}
        self._calls: dict[Function, list[Inst]] = {}
        self._direct: dict[Function, _Source | None] = {}
        self._listed: set[tuple[Inst, Function]] = set()
        self._copy: Inst | None = None
        self._survey_variables()
        self.is_readable = True
        """False if one function is the entry point of stages that cannot share a variable."""
        first: dict[Inst, _Source] = {}
        for entry_point in module.entry_points:
            source = self._source_of[entry_point]
            if first.setdefault(function_named(entry_point), source) is not source:
                self.is_readable = False

    def load(self, position: Inst) -> Inst:
        """A new load, ahead of `position`, of a signed or unsigned word."""
        module, function = self._module, position.parent().function
        if not self._calls:
            self._survey_calls()
        source = self._sole_source(function)
        literals: list[int] = []
        if source is None:
            variable = self._private_copy()
        else:
            variable = self._declared(source)
            if source.decoration == Decoration.Volatile and Capability.VulkanMemoryModel in module.capabilities:
                literals = [MemoryAccess.Volatile]
        if source is not None or module.version >= 0x10400:
            self._list_in_interfaces(variable, function)
        return module.new_before(position, op.Load, pointee(variable.type), [variable], literals)

    def _survey_variables(self) -> None:
        known: dict[tuple[Inst, int], _Source] = {}
        for entry_point in self._module.entry_points:
            decoration = _DECORATION_BY_STAGE.get(execution_model(entry_point), _PLAIN)
            for variable in entry_point.args[1:]:
                if built_in_of(variable) == BuiltIn.SubgroupLocalInvocationId and is_word(pointee(variable.type)):
                    kind = Decoration.Flat if variable.has_decoration(Decoration.Flat) else decoration
                    source = known.setdefault((variable, kind), _Source(decoration, variable))
                    self._source_of[entry_point] = source
                    if kind == decoration:
                        self._shared.setdefault(decoration, source)
        for entry_point in self._module.entry_points:
            if entry_point not in self._source_of:
                self._source_of[entry_point] = self._for(_DECORATION_BY_STAGE.get(execution_model(entry_point), _PLAIN))

    def _for(self, decoration: int) -> _Source:
        return self._shared.setdefault(decoration, _Source(decoration, None))

    def _survey_calls(self) -> None:
        module = self._module
        self._calls = references(module)[1]
        self._entry_points_of = {function: [] for function in module.functions}
        for entry_point in module.entry_points:
            pending = [module.function_of[function_named(entry_point)]]
            while pending:
                function = pending.pop()
                entry_points = self._entry_points_of[function]
                if not entry_points or entry_points[-1] is not entry_point:
                    entry_points.append(entry_point)
                    for call in self._calls[function]:
                        pending += functions_named_by(module, call)

    def _sole_source(self, function: Function) -> _Source | None:
        if function not in self._direct:
            sources = [self._source_of[entry_point] for entry_point in self._entry_points_of[function]]
            first = sources[0] if sources else self._for(_PLAIN)
            self._direct[function] = first if sources.count(first) == len(sources) else None
        return self._direct[function]

    def _declared(self, source: _Source) -> Inst:
        module, variable = self._module, source.variable
        if variable is None:
            variable = source.variable = self._new_variable(StorageClass.Input)
            module.annotate(op.Decorate, [variable], [Decoration.BuiltIn, BuiltIn.SubgroupLocalInvocationId])
        decoration = source.decoration
        is_per_load = decoration == Decoration.Volatile and Capability.VulkanMemoryModel in module.capabilities
        if decoration != _PLAIN and not is_per_load and not variable.has_decoration(decoration):
            module.annotate(op.Decorate, [variable], [decoration])
        return variable

    def _private_copy(self) -> Inst:
        module, copy = self._module, self._copy
        if copy is None:
            copy = self._copy = self._new_variable(StorageClass.Private)
            for function, calls in self._calls.items():
                if self._entry_points_of[function] and self._sole_source(function) is not None:
                    for call in calls:
                        if any(self._sole_source(callee) is None for callee in functions_named_by(module, call)):
                            self._fill(copy, call)
        return copy

    def _fill(self, copy: Inst, call: Inst) -> None:
        module, lane = self._module, self.load(call)
        if lane.type is not pointee(copy.type):
            lane = module.new_before(call, op.Bitcast, pointee(copy.type), [lane])
        module.new_before(call, op.Store, None, [copy, lane])
        if module.version >= 0x10400:
            self._list_in_interfaces(copy, call.parent().function)

    def _new_variable(self, storage: int) -> Inst:
        pool = self._context.pool()
        variable = self._module.new(op.Variable, pool.pointer_type(storage, pool.uint(0).result_type()), [], [storage])
        self._module.globals.append(variable)
        return variable

    def _list_in_interfaces(self, variable: Inst, function: Function) -> None:
        if (variable, function) not in self._listed:
            self._listed.add((variable, function))
            for entry_point in self._entry_points_of[function]:
                if variable not in entry_point.args:
                    entry_point.append_arg(variable)


def is_word(value_type: Inst | None) -> bool:
    return is_op(value_type, op.TypeInt) and bit_width(value_type) == 32
