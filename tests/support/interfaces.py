"""What an application must agree on with each entry point of a module, read without help from wavec."""

from collections import defaultdict

from support.counting import instructions
from wavec.serve.vocabulary import BuiltIn, Decoration, Dim, StorageClass, op, stage_name

_BUILT_INS = {number: name for name, number in vars(BuiltIn).items() if isinstance(number, int)}
_STAGE_IO = {StorageClass.Input: "in", StorageClass.Output: "out"}
_BLOCKS = {StorageClass.PushConstant: "push constants", StorageClass.ShaderRecordBufferKHR: "shader record"}
_POINTER_OPERANDS = {
    **dict.fromkeys((op.Load, op.AccessChain, op.InBoundsAccessChain, op.CopyObject, op.ArrayLength), slice(2, 3)),
    **dict.fromkeys((op.ImageTexelPointer, *range(op.AtomicExchange, op.AtomicXor + 1), op.AtomicLoad), slice(2, 3)),
    **dict.fromkeys((op.Store, op.AtomicStore), slice(0, 1)),
    op.CopyMemory: slice(0, 2),
    op.FunctionCall: slice(2, None),
    op.ExtInst: slice(4, 5),
}


def interfaces(spirv: bytes) -> dict[tuple[str, str], set[str]]:
    """By stage and name, a line for each input, output and resource that it uses."""
    return _Module(spirv).interfaces()


class _Module:
    def __init__(self, spirv):
        self._entry_points, self._types, self._constants, self._variables = [], {}, {}, {}
        self._marks, self._uses = defaultdict(dict), defaultdict(set)
        function = None
        for opcode, operands in instructions(spirv):
            if opcode == op.Function:
                function = operands[1]
            elif function:
                self._uses[function].update(operands[_POINTER_OPERANDS.get(opcode, slice(0))])
            elif opcode == op.EntryPoint:
                name = operands[2:].tobytes().partition(b"\0")[0].decode()
                self._entry_points.append((stage_name(operands[0]), name, operands[1]))
            elif opcode == op.Decorate:
                self._marks[operands[0]][operands[1]] = operands[-1]
            elif opcode == op.MemberDecorate:
                self._marks[operands[0], operands[1]][operands[2]] = operands[-1]
            elif op.TypeVoid <= opcode <= op.TypePointer or opcode == op.TypeAccelerationStructureKHR:
                self._types[operands[0]] = opcode, operands[1:]
            elif opcode in (op.Constant, op.SpecConstant):
                self._constants[operands[1]] = operands[2]
            elif opcode == op.Variable:
                self._variables[operands[1]] = operands[2], self._types[operands[0]][1][1]

    def interfaces(self):
        found = {}
        for stage, name, function in self._entry_points:
            reached = [function]
            for caller in reached:
                reached += self._uses[caller] - set(reached)
            lines = (line for each in reached if each in self._variables for line in self._describe(each))
            found[stage, name] = set(lines)
        return found

    def _describe(self, variable):
        (storage, content), marks = self._variables[variable], self._marks[variable]
        if storage in _STAGE_IO:
            while self._types[content][0] == op.TypeArray and self._holds_struct(content):
                content = self._types[content][1][0]
            if Decoration.BuiltIn in marks:
                yield f"{_STAGE_IO[storage]} {_BUILT_INS.get(marks[Decoration.BuiltIn], marks[Decoration.BuiltIn])}"
            elif Decoration.Location in marks:
                yield f"{_STAGE_IO[storage]} {marks[Decoration.Location]}: {self._type(content)}"
            else:
                members = (self._marks[content, index] for index in range(len(self._types[content][1])))
                yield from (f"{_STAGE_IO[storage]} {_BUILT_INS.get(each.get(Decoration.BuiltIn))}" for each in members)
        elif storage in _BLOCKS:
            yield f"{_BLOCKS[storage]}: {self._type(content)}"
        elif Decoration.Binding in marks:
            place = f"set {marks[Decoration.DescriptorSet]} binding {marks[Decoration.Binding]}"
            yield f"{place}: {self._resource(variable)}"

    def _holds_struct(self, array):
        return self._types[self._types[array][1][0]][0] == op.TypeStruct

    def _resource(self, variable):
        (storage, content), count = self._variables[variable], ""
        while (opcode := self._types[content][0]) in (op.TypeArray, op.TypeRuntimeArray):
            content, *length = self._types[content][1]
            count += f"{self._constants.get(length[0]) if length else 'any'} x "
        if opcode == op.TypeStruct:
            is_uniform = storage == StorageClass.Uniform and Decoration.Block in self._marks[content]
            return f"{count}{'uniform' if is_uniform else 'storage'} buffer {self._type(content)}"
        if opcode == op.TypeImage:
            _, dimension, _, is_arrayed, is_multisampled, usage, *_ = self._types[content][1]
            kind = "input attachment" if dimension == Dim.SubpassData else "storage image" if usage == 2 else "image"
            return f"{count}{kind} ({dimension}, {is_arrayed}, {is_multisampled})"
        return count + {op.TypeSampler: "sampler", op.TypeSampledImage: "combined"}.get(
            opcode, "acceleration structure"
        )

    def _type(self, result, member=None):
        """In a buffer, `member` has the marks of what holds it.

        What changes no byte is left out: signs, structs that only wrap a member, and whether rows are called a matrix.
        """
        opcode, operands = self._types[result]
        if opcode == op.TypeStruct:
            members = [(self._marks[result, index], each) for index, each in enumerate(operands)]
            placed = [f"{marks.get(Decoration.Offset, '')} {self._type(each, marks)}" for marks, each in members]
            return placed[0][2:] if len(placed) == 1 and placed[0][:2] == "0 " else f"{{{', '.join(placed)}}}"
        if opcode in (op.TypeArray, op.TypeRuntimeArray):
            length = self._constants.get(operands[1], "?") if opcode == op.TypeArray else ""
            stride = member and Decoration.Offset in member and self._marks[result].get(Decoration.ArrayStride)
            return f"{self._type(operands[0], member)}[{length}{f' by {stride}' if stride else ''}]"
        if opcode == op.TypeMatrix and member and (stride := member.get(Decoration.MatrixStride)):
            component, rows = self._types[operands[0]][1]
            if Decoration.RowMajor in member:
                return f"{self._type(component)}x{operands[1]}[{rows} by {stride}]"
            return f"{self._type(operands[0])}[{operands[1]} columns by {stride}]"
        if opcode in (op.TypeVector, op.TypeMatrix):
            return f"{self._type(operands[0])}x{operands[1]}"
        if opcode in (op.TypeInt, op.TypeFloat):
            return f"{'i' if opcode == op.TypeInt else 'f'}{operands[0]}"
        return "pointer" if opcode == op.TypePointer else "bool"
