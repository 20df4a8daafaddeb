"""Turns a loop case of the corpus, which writes only its own variables, into a compute shader that shows them all."""

import re

import wavec

# By the number of dimensions: a length with room for the cases' subscripts, and what is added to keep those positive.
_ROOM = {1: (160, 40), 2: (26, 4)}
_KEPT = re.compile(r"Op(Capability|Extension|MemoryModel)|\S+ = OpExtInstImport")


def observed(spirv: bytes, with_phis: bool) -> bytes:
    """Arrays start with distinct values, inputs are small constants, and each return copies variables to a buffer."""
    return wavec.assemble(_Observer(spirv).text(with_phis), env="spv1.4")


class _Observer:
    def __init__(self, spirv):
        lines = [line.strip() for line in wavec.disassemble(spirv).splitlines() if not line.startswith(";")]
        lines = [re.sub(r"(OpTypePointer|OpVariable \S+) (In|Out)put", r"\1 Private", line) for line in lines]
        self.head = [line for line in lines if _KEPT.match(line)]
        self.strings = [line for line in lines if " = OpString " in line]
        self.main = next(line.split()[2] for line in lines if line.startswith("OpEntryPoint"))
        start = next(at for at, line in enumerate(lines) if " = OpType" in line)
        self.lines = [line.split() for line in lines[start:]]
        self.definitions = {words[0]: words[2:] for words in self.lines if words[1:2] == ["="]}
        self.declarations, self.decorations, self.members = {}, [], []
        self.uint = next((name for name, words in self.definitions.items() if words == ["OpTypeInt", "32", "0"]), None)

    def text(self, with_phis):
        out, globals_, shown = [], [], []
        if self.uint is None:
            self.uint = "%unsigned"
            out.append("%unsigned = OpTypeInt 32 0")
        self.lines.sort(key=lambda words: words[2:3] != ["OpTypeInt"])
        code, phis, after_loop, due = [], [], {}, []
        for words in self.lines:
            lines = code if code or words[2:3] == ["OpFunction"] else out
            while due and words[2:3] != ["OpPhi"]:
                self.members.append(self.definitions[due[-1]][1])
                code += self.show(due.pop(), self.members[-1], len(self.members) - 1, len(code), "OpCopyObject")
            if words[2:3] == ["OpFunction"]:
                shown = []
            elif words[2:3] == ["OpLabel"]:
                phis, due = [], after_loop.get(words[0], [])
            elif words[2:3] == ["OpPhi"] and with_phis:
                phis.append(words[0])
            elif words[0] == "OpLoopMerge":
                after_loop[words[1]] = phis
            elif words[2:] == ["OpUndef", "%bool"] and code:
                words[2:] = ["OpCopyObject", "%bool", self.declare("%yes", "OpConstantTrue %bool")]
            elif words[2:3] == ["OpTypeArray"] and self.dimensions(words[0]) in _ROOM:
                words[4] = self.constant(self.uint, _ROOM[self.dimensions(words[0])][0])
            elif words[2:3] == ["OpVariable"] and self.is_showable(content := self.definitions[words[3]][2]):
                words[5:] = [self.filled(content, len(self.members) + 2)]
                (shown if code else globals_).append((words[0], content, len(self.members)))
                self.members.append(content)
            elif words[2:3] == ["OpAccessChain"]:
                self.shift(words, code)
            elif words[0] in ("OpReturn", "OpReturnValue"):
                for variable in shown + globals_:
                    code += self.show(*variable, len(code))
            if not code:
                out += self.take_declarations()
            lines.append(" ".join(words))
        interface = " ".join(line.split()[0] for line in out if " = OpVariable " in line)
        entry = [
            f'OpEntryPoint GLCompute {self.main} "main" %shown {interface}',
            f"OpExecutionMode {self.main} LocalSize 1 1 1",
        ]
        out += self.buffer()
        return "\n".join([*self.head, *entry, *self.strings, *self.decorations, *out, *code])

    def dimensions(self, type_):
        words = self.definitions[type_]
        return 1 + self.dimensions(words[1]) if words[0] == "OpTypeArray" else 0

    def is_showable(self, type_):
        words = self.definitions[type_]
        if words[0] in ("OpTypeArray", "OpTypeVector"):
            return self.dimensions(type_) <= 2 and self.is_showable(words[1])
        return words[0] in ("OpTypeInt", "OpTypeFloat")

    def length(self, type_):
        return _ROOM[self.dimensions(type_)][0] if self.dimensions(type_) else int(self.definitions[type_][2])

    def declare(self, name, definition):
        self.declarations.setdefault(name, f"{name} = {definition}")
        return name

    def take_declarations(self):
        taken = [line for line in self.declarations.values() if line]
        self.declarations = dict.fromkeys(self.declarations, "")
        return taken

    def constant(self, type_, value):
        return self.declare(f"%c_{type_[1:]}_{value}", f"OpConstant {type_} {value}")

    def filled(self, type_, first):
        words = self.definitions[type_]
        if words[0] not in ("OpTypeArray", "OpTypeVector"):
            return self.constant(type_, first)
        parts = [self.filled(words[1], (first + 3 * k) % 199) for k in range(self.length(type_))]
        return self.declare(f"%c_{type_[1:]}_{first}", f"OpConstantComposite {type_} {' '.join(parts)}")

    def shift(self, chain, code):
        type_ = self.definitions[self.definitions[chain[4]][1]][2]
        for slot in range(5, len(chain)):
            if self.dimensions(type_) in _ROOM and self.is_showable(type_):
                index_type = self.definitions[chain[slot]][1]
                margin = self.constant(index_type, _ROOM[self.dimensions(type_)][1])
                code.append(f"{chain[0]}_{slot} = OpIAdd {index_type} {chain[slot]} {margin}")
                chain[slot], type_ = f"{chain[0]}_{slot}", self.definitions[type_][1]

    def laid_out(self, type_):
        """The type as the buffer has it, and its size."""
        words = self.definitions[type_]
        if words[0] != "OpTypeArray":
            return type_, 16
        element, stride = self.laid_out(words[1])
        name = f"{type_}_shown"
        if name not in self.declarations:
            self.decorations.append(f"OpDecorate {name} ArrayStride {stride}")
        length = self.length(type_)
        return self.declare(name, f"OpTypeArray {element} {self.constant(self.uint, length)}"), stride * length

    def show(self, variable, type_, member, number, read="OpLoad"):
        stored = self.laid_out(type_)[0]
        pointer = self.declare(f"{stored}_pointer", f"OpTypePointer StorageBuffer {stored}")
        return [
            f"%value{number} = {read} {type_} {variable}",
            f"%copy{number} = {'OpCopyObject' if stored == type_ else 'OpCopyLogical'} {stored} %value{number}",
            f"%place{number} = OpAccessChain {pointer} %shown {self.constant(self.uint, member)}",
            f"OpStore %place{number} %copy{number}",
        ]

    def buffer(self):
        members, offset = [self.laid_out(type_) for type_ in self.members], 0
        for number, (_, size) in enumerate(members):
            self.decorations.append(f"OpMemberDecorate %Shown {number} Offset {offset}")
            offset += size
        self.decorations += [
            "OpDecorate %Shown Block",
            "OpDecorate %shown DescriptorSet 0",
            "OpDecorate %shown Binding 0",
        ]
        self.declare("%Shown", f"OpTypeStruct {' '.join(name for name, _ in members)}")
        self.declare("%Shown_pointer", "OpTypePointer StorageBuffer %Shown")
        self.declare("%shown", "OpVariable %Shown_pointer StorageBuffer")
        return self.take_declarations()
