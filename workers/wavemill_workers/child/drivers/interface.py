"""An entry point's inputs or outputs, as a flat list that another stage can be made to match."""

from typing import NamedTuple

from wavec.serve.vocabulary import BuiltIn, Capability, Decoration, StorageClass, op
from wavemill_workers.child.drivers.errors import DriverError
from wavemill_workers.child.drivers.reflection import Declarations, EntryPoint, Marks

_MAX_LOCATIONS = 128
"""More than any device has."""
# The built-ins that one stage hands to the next, and the capability that shows that a module uses each.
_HANDED_ON = {
    BuiltIn.PointSize: Capability.Shader,
    BuiltIn.ClipDistance: Capability.ClipDistance,
    BuiltIn.CullDistance: Capability.CullDistance,
    BuiltIn.Layer: Capability.Shader,
    BuiltIn.ViewportIndex: Capability.Shader,
}
_ARRAYED = {
    ("tessellation-control", StorageClass.Input),
    ("tessellation-control", StorageClass.Output),
    ("tessellation-evaluation", StorageClass.Input),
    ("geometry", StorageClass.Input),
    ("mesh", StorageClass.Output),
}


class Slot(NamedTuple):
    """A scalar or a vector at a location, or else a built-in."""

    location: int
    component: int = 0
    kind: str = "SFLOAT"
    """As the names of formats end."""
    width: int = 32
    size: int = 4
    rate: int | None = None
    """The decoration of one that is for a whole patch or primitive."""
    built_in: int | None = None
    is_second_source: bool = False


class Interface:
    def __init__(self, module: Declarations, entry: EntryPoint, storage: int) -> None:
        self.slots: list[Slot] = []
        self._module = module
        self._members: dict[tuple[int, int], dict[int, int]] | None = None
        is_arrayed = (entry.stage, storage) in _ARRAYED
        for variable in module.variables(entry):
            if variable.storage == storage:
                kind, marks = variable.type, variable.marks
                opcode, operands = module.types[kind]
                has_vertices = is_arrayed or Decoration.PerVertexKHR in marks
                if opcode == op.TypeArray and has_vertices and Decoration.Patch not in marks:
                    kind = operands[1]
                self._add(kind, marks, marks.get(Decoration.Location, 0))

    def _add(self, kind: int, marks: Marks, location: int) -> int:
        """Returns the next free location."""
        module = self._module
        opcode, operands = module.types[kind]
        built_in = marks.get(Decoration.BuiltIn)
        if built_in is not None and _HANDED_ON.get(built_in) not in module.capabilities:
            return location
        if location >= _MAX_LOCATIONS:
            raise DriverError(f"its inputs or outputs take more than {_MAX_LOCATIONS} locations")
        if opcode == op.TypeStruct:
            if self._members is None:
                self._members = module.member_marks()
            for index, member in enumerate(operands[1:]):
                own = self._members.get((kind, index), {})
                location = self._add(member, {**marks, **own}, own.get(Decoration.Location, location))
            return location
        size = 1
        if opcode in (op.TypeArray, op.TypeMatrix, op.TypeVector):
            size = (module.number(operands[2]) or 1) if opcode == op.TypeArray else operands[2]
            if opcode != op.TypeVector and built_in is None:
                for _ in range(min(size, _MAX_LOCATIONS + 1)):
                    location = self._add(operands[1], marks, location)
                return location
            opcode, operands = module.types[operands[1]]
        scalar = "SFLOAT" if opcode == op.TypeFloat else "SINT" if opcode == op.TypeInt and operands[2] else "UINT"
        width = operands[1] if opcode in (op.TypeFloat, op.TypeInt) else 64
        rate = next((mark for mark in (Decoration.Patch, Decoration.PerPrimitiveEXT) if mark in marks), None)
        component, is_second = marks.get(Decoration.Component, 0), bool(marks.get(Decoration.Index))
        self.slots.append(Slot(location, component, scalar, width, size, rate, built_in, is_second))
        return location + (2 if width * size > 128 else 1)
