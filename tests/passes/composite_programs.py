"""Seeded random programs about vectors, aggregates and copies of them. All are well defined."""

import random
from collections import defaultdict

from passes import case_files

_MEMBERS = {
    "v2uint": ["uint"] * 2,
    "v3uint": ["uint"] * 3,
    "v4uint": ["uint"] * 4,
    "_arr_v2uint_uint_2": ["v2uint"] * 2,
    "Box": ["v3uint"],
    "Item": ["uint", "Box", "_arr_v2uint_uint_2"],
}
_VECTORS = ["v2uint", "v3uint", "v4uint"]
_TYPES = ["uint", *_MEMBERS]


def assembled_values(seed):
    """A module for the compute prelude that builds and picks at many values, through phis, and stores two scalars."""
    return case_files.build(_Values(seed).program())


class _Values:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.code = ["%entry = OpLabel"]
        self.block = "%entry"
        self.values = defaultdict(list, uint=["%x", "%uint_3"])
        self.count = 0

    def program(self):
        for value_type in _MEMBERS:
            self.construct(value_type)
        for _ in range(3):
            self.steps()
            self.rng.choice([self.loop, self.selection])()
        self.steps()
        first, second = (self.scalar_of(self.rng.choice(_TYPES[1:])) for _ in range(2))
        result = self.emit("uint", f"OpBitwiseXor %uint {first} {second}")
        types = [f"%{name} = OpTypeStruct %{' %'.join(_MEMBERS[name])}" for name in ("Box", "Item")]
        return [*types, *self.code, f"OpStore %out {result}", "OpReturn"]

    def name(self):
        self.count += 1
        return f"%t{self.count}"

    def emit(self, value_type, text):
        name = self.name()
        self.code.append(f"{name} = {text}")
        self.values[value_type].append(name)
        return name

    def pick(self, value_type):
        return self.rng.choice(self.values[value_type][-2:])

    def path(self, value_type, to_scalar=False):
        indexes = []
        while value_type in _MEMBERS and (to_scalar or not indexes or self.rng.random() < 0.6):
            indexes.append(self.rng.randrange(len(_MEMBERS[value_type])))
            value_type = _MEMBERS[value_type][indexes[-1]]
        return value_type, " ".join(map(str, indexes))

    def scalar_of(self, value_type):
        return self.emit("uint", f"OpCompositeExtract %uint {self.pick(value_type)} {self.path(value_type, True)[1]}")

    def construct(self, value_type):
        parts = _MEMBERS[value_type]
        if value_type in ("v3uint", "v4uint") and self.values["v2uint"] and self.rng.random() < 0.5:
            parts = ["v2uint", *parts[2:]]
            self.rng.shuffle(parts)
        self.emit(value_type, f"OpCompositeConstruct %{value_type} {' '.join(map(self.pick, parts))}")

    def steps(self):
        for _ in range(self.rng.randint(4, 14)):
            self.step()

    def step(self):
        rng, pick = self.rng, self.pick
        whole, vector, number = rng.choice(_TYPES[1:]), rng.choice(_VECTORS), rng.choice(_TYPES[:4])
        member, path = self.path(whole)
        match rng.randrange(12):
            case 0:
                self.construct(whole)
            case 1 | 2 | 3:
                self.emit(whole, f"OpCompositeInsert %{whole} {pick(member)} {pick(whole)} {path}")
            case 4 | 5:
                self.emit(member, f"OpCompositeExtract %{member} {pick(whole)} {path}")
            case 6:
                left, right = rng.choices(_VECTORS, k=2)
                lanes = [str(rng.randrange(int(left[1]) + int(right[1]))) for _ in _MEMBERS[vector]]
                self.emit(vector, f"OpVectorShuffle %{vector} {pick(left)} {pick(right)} {' '.join(lanes)}")
            case 7:
                test = self.emit("test", f"OpULessThan %{vector[:2]}bool {pick(vector)} {pick(vector)}")
                self.emit(vector, f"OpSelect %{vector} {test} {pick(vector)} {pick(vector)}")
            case 8:
                lane = self.emit("lane", f"OpBitwiseAnd %uint {pick('uint')} %uint_1")
                self.emit(vector, f"OpVectorInsertDynamic %{vector} {pick(vector)} {pick('uint')} {lane}")
                self.emit("uint", f"OpVectorExtractDynamic %uint {pick(vector)} {lane}")
            case 9:
                self.emit("uint", f"OpIAdd %uint {pick('uint')} %uint_{rng.randrange(1, 1000)}")
            case _:
                operation = rng.choice(["OpIAdd %{}", "OpIAdd %{}", "OpIMul %{}", "OpExtInst %{} %glsl UMax"])
                self.emit(number, f"{operation.format(number)} {pick(number)} {pick(number)}")

    def start(self, label):
        self.code.append(f"{label} = OpLabel")
        self.block = label

    def selection(self):
        before, then, join = self.block, self.name(), self.name()
        outer = {name: list(self.values[name]) for name in _TYPES}
        self.code += [f"OpSelectionMerge {join} None", f"OpBranchConditional %low {then} {join}"]
        self.start(then)
        self.steps()
        self.code.append(f"OpBranch {join}")
        self.start(join)
        for name in _TYPES:
            inner, self.values[name] = self.values[name][-1], outer[name]
            self.emit(name, f"OpPhi %{name} {inner} {then} {outer[name][-1]} {before}")

    def loop(self):
        before, head, done, trip, following, more = self.block, *(self.name() for _ in range(5))
        self.code.append(f"OpBranch {head}")
        self.start(head)
        phis = {}
        for name in _TYPES:
            self.emit(name, f"OpPhi %{name} {self.pick(name)} {before}")
            phis[name] = len(self.code) - 1
        self.code.append(f"{trip} = OpPhi %uint %uint_0 {before} {following} {head}")
        self.steps()
        for name, at in phis.items():
            self.code[at] += f" {self.values[name][-1]} {head}"
        self.code += [
            f"{following} = OpIAdd %uint {trip} %uint_1",
            f"{more} = OpULessThanEqual %bool {following} %x",
            f"OpLoopMerge {done} {head} None",
            f"OpBranchConditional {more} {head} {done}",
        ]
        self.start(done)


COPY_DECLARATIONS = """#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
struct Item { uint tag; uint row[3]; };
struct Cell { Item items[2]; uint rest[8]; };
layout(set = 1, binding = 0) uniform Fixed { Item fixedItems[2]; };
layout(binding = 0) readonly buffer Given { Cell given[]; };
layout(binding = 2) buffer Mine { Cell mine[]; };
"""
_COPY_PRELUDE = """Item kept[2];
const uint PRIMES[3] = uint[](2u, 3u, 5u);
uint hash = 0u;
uint third(uint row[3], uint i) { return row[i % 3u]; }
uint later(Item item, uint i) { kept[i & 1u].row[i % 3u] += 7u; return item.row[i % 3u]; }
void bump(inout uint row[3]) { row[hash % 3u] += 11u; }
void main() {
hash = IN(9);
kept = given[ID].items;
mine[ID].items = kept;
"""
_READ_ONLY = ("fixedItems", "given[ID].items", "PRIMES")


def copying_source(seed):
    """GLSL, for tests/shaders/common.glsl, that copies arrays and structs, changes some, and indexes them."""
    return _Copies(seed).program()


class _Copies:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.lines = []
        self.variables = [(name, "Item[2]") for name in ("fixedItems", "given[ID].items", "mine[ID].items", "kept")]
        self.variables.append(("PRIMES", "uint[3]"))

    def program(self):
        self.statements(14, 0)
        return COPY_DECLARATIONS + _COPY_PRELUDE + "\n".join([*self.lines, "OUT(0) = hash;", "}"])

    def index(self, length):
        return self.rng.choice([f"hash % {length}u", f"ID % {length}u", str(self.rng.randrange(length))])

    def place(self, wanted, writable=False):
        """A variable, or a part of one, of the wanted type. Recent variables are likelier."""
        order = ["Item[2]", "Item", "uint[3]", "uint"]
        fitting = [
            (name, kind)
            for name, kind in self.variables
            if order.index(kind) <= order.index(wanted) and not (writable and name in _READ_ONLY)
        ]
        text, kind = self.rng.choice(fitting[-2:] if self.rng.random() < 0.55 else fitting)
        for step in order[order.index(kind) : order.index(wanted)]:
            text += ".row" if step == "Item" else f"[{self.index(2 if step == 'Item[2]' else 3)}]"
        return text

    def declare(self):
        kind, name = self.rng.choice(["Item[2]", "Item", "uint[3]", "uint[3]"]), f"v{len(self.lines)}"
        source, length = self.place(kind), 2 if kind == "Item[2]" else 3
        parts = [".tag", ".row"] if kind == "Item" else [f"[{index}]" for index in range(length)]
        origins = [source + part for part in parts]
        if kind != "Item" and self.rng.random() < 0.2:
            self.rng.shuffle(origins)
        match self.rng.randrange(7):
            case 0:
                text = f" = {kind}({', '.join(origins)});"
            case 1:
                text = "; " + " ".join(f"{name}{part} = {origin};" for part, origin in zip(parts, origins, strict=True))
            case 2 if kind != "Item":
                text = f"; for (int k = 0; k < {length}; k++) {name}[k] = {source}[k];"
            case 3 if kind == "Item[2]":
                tags = self.rng.choice([f"{source}[{{}}].tag", "hash + {}u"])
                text = f" = {kind}({', '.join(f'Item({tags.format(k)}, {source}[{k}].row)' for k in range(2))});"
            case _:
                text = f" = {source};"
        self.lines.append(f"{kind} {name}{text}")
        self.variables.append((name, kind))

    def statements(self, count, depth):
        known = len(self.variables)
        for _ in range(count):
            match self.rng.randrange(13 if depth < 2 else 11):
                case 0 | 1 | 2:
                    self.declare()
                case 3 | 4:
                    self.lines.append(f"{self.place('uint', writable=True)} ^= hash | 1u;")
                case 5:
                    kind = self.rng.choice(["Item[2]", "Item", "uint[3]"])
                    copy = f"{self.place(kind, writable=True)} = {self.place(kind)};"
                    self.lines.append(self.rng.choice([copy, f"bump({self.place('uint[3]', writable=True)});"]))
                case 6:
                    call = self.rng.choice([f"third({self.place('uint[3]')}", f"later({self.place('Item')}"])
                    self.lines.append(f"NOTE(hash, {call}, hash));")
                case 11 | 12:
                    counter = f"i{depth}"
                    loop = f"for (uint {counter} = 0u; {counter} <= ID % 3u; {counter}++) {{"
                    self.lines.append(self.rng.choice([loop, "if ((hash & 4u) != 0u) {"]))
                    self.statements(4, depth + 1)
                    self.lines.append("}")
                case _:
                    self.lines.append(f"NOTE(hash, {self.place('uint')});")
        self.lines.append(f"NOTE(hash, {self.place('uint')});")
        del self.variables[known:]
