"""Whether lanes that load from one address get one value. A storage class that is not listed is divergent."""

from typing import Final, final

from wavec.analysis.memory import MemoryFacts, accessed_storage, has_strict_operands
from wavec.ir.core import Inst
from wavec.ir.effects import DESCRIBES, WRITES, effect_of
from wavec.ir.module import Module
from wavec.ir.operands import function_named, pointer_of, stored_value
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import UNKNOWN, decorated_number, storage_class
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass

PER_LANE: Final = 0
CONSTANT: Final = 1
UNWRITTEN: Final = 2  # Uniform, though a write through another binding could change it between two loads.
WRITABLE: Final = 3
INPUT: Final = 4
LOCAL: Final = 5  # Uniform as long as all lanes store the same values in the same places.

_CLASSES: Final = {
    StorageClass.UniformConstant: CONSTANT,
    StorageClass.PushConstant: CONSTANT,
    StorageClass.Uniform: UNWRITTEN,
    StorageClass.StorageBuffer: UNWRITTEN,
    StorageClass.PhysicalStorageBuffer: UNWRITTEN,
    StorageClass.CrossWorkgroup: UNWRITTEN,
    StorageClass.TaskPayloadWorkgroupEXT: UNWRITTEN,
    StorageClass.Workgroup: WRITABLE,
    StorageClass.Input: INPUT,
    StorageClass.Function: LOCAL,
    StorageClass.Private: LOCAL,
}
_ONLY_LOOK: Final = frozenset([op.ArrayLength, op.EntryPoint])


@final
class Variable:
    def __init__(self, inst: Inst) -> None:
        self.inst = inst
        self.loads: list[Inst] = []
        self.is_stored = False
        self.is_followed = True  # Whether it is known which lanes run each of its stores.
        self.escapes = False  # Something other than a load or a store gets a pointer into it.


@final
class Storage:
    def __init__(self, module: Module, follows_globals: bool) -> None:
        """With `follows_globals`, a Private variable that only entry points store to is treated as a local one."""
        self._module = module
        self._entries = {function_named(entry) for entry in module.entry_points} if follows_globals else set()
        self._facts = MemoryFacts(module)
        self.variable_of: dict[Inst, Variable] = {}  # For the loads and stores whose variable is known.
        self._written_classes: set[int] = set()
        self._written_bindings: set[tuple[int, int]] = set()
        for inst in module.globals:
            if inst.op == op.Variable:
                self._follow(inst)
        for function in module.functions:
            for block in function.blocks:
                for inst in block.instructions():
                    self._note(inst)

    def _note(self, inst: Inst) -> None:
        if inst.op == op.Variable:
            self._follow(inst)
        elif inst.op == op.Store or inst.op == op.CopyMemory:
            self._written_classes.add(accessed_storage(inst))
        elif inst.op != op.FunctionCall and effect_of(self._module, inst) == WRITES:
            for arg in inst.args:
                self._written_classes.add(storage_class(arg.type))

    def _follow(self, root: Inst) -> None:
        variable = Variable(root)
        pointers = [root]
        while pointers:
            pointer = pointers.pop()
            for user in pointer.users():
                if is_access_chain(user) or user.op == op.CopyObject:
                    pointers.append(user)
                elif user.op == op.Load:
                    variable.loads.append(user)
                    self.variable_of[user] = variable
                elif user.op == op.Store and stored_value(user) is not pointer:
                    variable.is_stored = True
                    if root.block is None and user.parent().function.definition not in self._entries:
                        variable.is_followed = False
                    self.variable_of[user] = variable
                elif user.op not in _ONLY_LOOK and effect_of(self._module, user) != DESCRIBES:
                    variable.escapes = True
        if variable.is_stored or variable.escapes:
            self._written_bindings.add(_binding(root))

    def kind(self, load: Inst) -> int:
        pointer = pointer_of(load)
        storage = storage_class(pointer.type)
        kind = _CLASSES.get(storage, PER_LANE)
        variable = self.variable_of.get(load)
        if kind == INPUT or kind == LOCAL:
            if variable is None or (kind == LOCAL and variable.escapes):
                return PER_LANE
            return PER_LANE if kind == LOCAL and not variable.is_followed else kind
        if kind != UNWRITTEN:
            return kind
        root = pointer if variable is None else variable.inst
        if has_strict_operands(load) or self._facts.is_volatile(root):
            return WRITABLE
        if self._facts.is_constant(root):
            return CONSTANT
        if variable is None or root.has_decoration(Decoration.Aliased):
            return WRITABLE if storage in self._written_classes else UNWRITTEN
        return WRITABLE if _binding(root) in self._written_bindings else UNWRITTEN


def _binding(variable: Inst) -> tuple[int, int]:
    binding = decorated_number(variable, Decoration.DescriptorSet), decorated_number(variable, Decoration.Binding)
    return (UNKNOWN, variable.index) if binding[0] == UNKNOWN or binding[1] == UNKNOWN else binding
