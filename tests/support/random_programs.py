"""Seeded random compute shaders in GLSL, with the interface of tests/shaders/common.glsl.

Every program is well defined: variables start initialised, indices and shifts are masked, divisors are positive,
each loop has a counter that nothing else writes, and an invocation touches only its own words.
"""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_PRELUDE = """#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(constant_id = 0) const uint SPEC = 1u;
struct Item { uint tag; uvec3 vector; uint pair[2]; };
shared uint slots[32];
uint trace = 0u;
"""
_TYPES = ("uint", "uint", "uint", "int", "bool", "uvec3", "uint[4]", "Item", "Item[2]")
_LITERALS = (0, 0, 1, 1, 2, 3, 4, 7, 8, 31, 32, 255, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF)
_MAX_NESTING = 4


@dataclass(frozen=True)
class _Variable:
    name: str
    type: str
    writable: bool = True


@dataclass(frozen=True)
class _Function:
    name: str
    result: str
    parameters: list[tuple[str, str]]
    """The qualifier and type of each."""


def generate(seed: int) -> str:
    return _Generator(seed).program()


class _Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.lines: list[str] = []
        self.variables: list[_Variable] = []
        self.functions: list[_Function] = []
        self.blocks: list[str] = []
        self.names = 0
        self.result = "void"
        self.calls_left = 0
        self.statements_left = 0

    def program(self) -> str:
        # One writable global of each type means that a place of any type can always be found.
        for type_ in dict.fromkeys(_TYPES):
            self.declare(type_, self.literal(type_))
        for _ in range(self.rng.randint(1, 4)):
            self.helper()
        self.result, self.calls_left, self.statements_left = "void", 4, 20
        with self.block("void main()", "main"):
            self.emit("slots[LOCAL] = IN(15);")
            self.emit("trace = IN(14);")
            for type_ in self.rng.sample(_TYPES, 4):
                self.declare(type_, self.expression(type_, 1))
            while self.statements_left > 0:
                self.statement()
            for variable in self.variables:
                if self.chance(0.6):  # The rest may die, which gives dead-code removal its work.
                    self.emit(f"NOTE(trace, {self.part_of(variable, 'uint', 0) or variable.name});")
            self.emit("OUT(0) = trace;")
            self.emit("OUT(1) = slots[LOCAL] + IN(13);")
        return _PRELUDE + "\n".join(self.lines) + "\n"

    def helper(self) -> None:
        name = self.fresh("f")
        self.result, self.calls_left, self.statements_left = self.rng.choice(("void", *_TYPES)), 2, 9
        parameters = [
            (self.rng.choice(("in", "in", "inout", "out")), _Variable(self.fresh("p"), self.rng.choice(_TYPES)))
            for _ in range(self.rng.randint(0, 3))
        ]
        signature = ", ".join(f"{qualifier} {variable.type} {variable.name}" for qualifier, variable in parameters)
        with self.block(f"{self.result} {name}({signature})", "function"):
            for qualifier, variable in parameters:
                if qualifier == "out":
                    self.emit(f"{variable.name} = {self.expression(variable.type, 1)};")
                self.variables.append(variable)
            while self.statements_left > 0:
                self.statement()
            self.emit(self.return_statement())
        self.functions.append(_Function(name, self.result, [(how, variable.type) for how, variable in parameters]))

    # Statements

    def statement(self) -> None:
        self.statements_left -= 1
        kinds = [self.assignment] * 3 + [self.local, self.local, self.note, self.call_statement]
        if self.jumps():
            kinds += [self.guarded_jump] * 2
        if len(self.blocks) <= _MAX_NESTING and self.statements_left > 0:
            kinds += [self.selection, self.selection, self.loop, self.loop, self.switch]
        self.rng.choice(kinds)()

    def body(self) -> None:
        for _ in range(self.rng.randint(1, 3)):
            self.statement()
        if self.jumps() and self.chance(0.15):
            self.emit(self.rng.choice(self.jumps()))

    def local(self) -> None:
        type_ = self.rng.choice(_TYPES)
        # glslang folds literals, so constants reach our folder only through variables.
        self.declare(type_, self.literal(type_) if self.chance(0.4) else self.expression(type_, 2))

    def assignment(self) -> None:
        type_ = self.rng.choice(_TYPES)
        operator = self.rng.choice(("=", "+=", "^=", "-=")) if type_ in ("uint", "int", "uvec3") else "="
        self.emit(f"{self.place(type_, 1, writable=True)} {operator} {self.expression(type_, 2)};")

    def note(self) -> None:
        target = self.rng.choice(("trace", "trace", f"OUT({self.rng.randint(2, 15)})"))
        self.emit(f"NOTE({target}, {self.expression('uint', 2)});")

    def call_statement(self) -> None:
        if self.functions and self.calls_left:
            self.emit(f"{self.call(self.rng.choice(self.functions), 1)};")
        else:
            self.assignment()

    def jumps(self) -> list[str]:
        found = [] if "main" in self.blocks else ["return"]
        if "loop" in self.blocks:
            found += ["break;", "continue;"]
        elif "case" in self.blocks:
            found += ["break;"]
        return [self.return_statement() if jump == "return" else jump for jump in found]

    def guarded_jump(self) -> None:
        self.emit(f"if ({self.expression('bool', 2)}) {self.rng.choice(self.jumps())}")

    def return_statement(self) -> str:
        return "return;" if self.result == "void" else f"return {self.place(self.result, 0)};"

    def selection(self) -> None:
        with self.block(f"if ({self.expression('bool', 2)})"):
            self.body()
        if self.chance(0.5):
            with self.block("else"):
                self.body()

    def loop(self) -> None:
        counter = self.fresh("i")
        self.emit(f"uint {counter} = 0u;")
        self.variables.append(_Variable(counter, "uint", writable=False))
        limit = self.rng.choice(("0u", "1u", "2u", "3u", "SPEC", f"({self.expression('uint', 1)} & 3u)"))
        also = f" && {self.expression('bool', 1)}" if self.chance(0.25) else ""
        step = f", trace += {self.expression('uint', 2)}" if self.chance(0.3) else ""
        opening, closing = self.rng.choice(
            (
                (f"for (; {counter} < {limit}{also}; {counter}++{step})", ""),
                (f"while ({counter}++ < {limit}{also})", ""),
                ("do", f" while (++{counter} < {limit}{also});"),
                ("do", " while (false);"),
                ("while (true)", ""),
            )
        )
        with self.block(opening, "loop", closing):
            if opening == "while (true)":
                self.emit(f"if ({counter}++ >= {limit}) {self.rng.choice(self.jumps()[:-1])}")
            self.body()

    def switch(self) -> None:
        labels = [f"case {value}u:" for value in self.rng.sample(range(4), self.rng.randint(1, 3))]
        if self.chance(0.7):
            labels.insert(self.rng.randint(0, len(labels)), "default:")
        with self.block(f"switch ({self.expression('uint', 1)} & 3u)"):
            for label in labels:
                with self.block(label, "case", " break;" if self.chance(0.6) else ""):
                    self.body()

    # Expressions

    def expression(self, type_: str, depth: int) -> str:
        if depth == 0 or self.chance(0.15):
            return self.leaf(type_, depth)
        callees = [function for function in self.functions if function.result == type_]
        if callees and self.calls_left and self.chance(0.4):
            return self.call(self.rng.choice(callees), depth - 1)
        template = "({bool} ? {same} : {same})" if self.chance(0.12) else self.rng.choice(_FORMS[type_])
        first, *holes = template.split("{")
        for hole in holes:
            kind, text = hole.split("}")
            first += self.expression(type_ if kind == "same" else kind, depth - 1) + text
        return first

    def leaf(self, type_: str, depth: int) -> str:
        if self.chance(0.2):
            return self.literal(type_)
        if type_ in _FROM_INPUT and self.chance(0.3):
            return _FROM_INPUT[type_].format(self.rng.randrange(16))
        return self.place(type_, depth)

    def call(self, function: _Function, depth: int) -> str:
        self.calls_left -= 1
        arguments = [
            self.expression(type_, depth) if qualifier == "in" else self.place(type_, depth, writable=True)
            for qualifier, type_ in function.parameters
        ]
        return f"{function.name}({', '.join(arguments)})"

    def literal(self, type_: str) -> str:
        value = self.rng.choice(_LITERALS)
        if type_ == "bool":
            return self.rng.choice(("true", "false"))
        if type_ in ("uint", "int"):
            return f"{value}u" if type_ == "uint" else f"int({value}u)"
        return f"{type_}({', '.join(map(self.literal, _MEMBERS[type_]))})"

    def place(self, type_: str, depth: int, *, writable: bool = False) -> str:
        """A variable, a part of one or a word of memory. Inner variables are likelier than outer ones."""
        if type_ == "uint" and self.chance(0.12):
            return self.rng.choice(("slots[LOCAL]", f"SCRATCH({self.index(4, depth)})"))
        while True:
            variable = self.variables[max(self.rng.randrange(len(self.variables)) for _ in range(2))]
            if (variable.writable or not writable) and (part := self.part_of(variable, type_, depth)):
                return part

    def part_of(self, variable: _Variable, wanted: str, depth: int) -> str | None:
        text, type_ = variable.name, variable.type
        if wanted != type_ and wanted not in _CONTAINS.get(type_, ()):
            return None
        while type_ != wanted:
            if type_ == "Item":
                member, type_ = self.rng.choice(_ITEM_FIELDS) if wanted == "uint" else _ITEM_FIELDS[1]
                text += f".{member}"
            else:
                text += f"[{self.index(len(_MEMBERS[type_]), depth)}]"
                type_ = _MEMBERS[type_][0]
        if wanted == "uvec3" and self.chance(0.4):
            text += "." + "".join(self.rng.sample("xyz", 3))
        return text

    def index(self, length: int, depth: int) -> str:
        if depth and self.chance(0.3):
            return f"{self.expression('uint', depth - 1)} % {length}u"
        return str(self.rng.randrange(length))

    # Text

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def declare(self, type_: str, value: str) -> None:
        variable = _Variable(self.fresh("v"), type_)
        self.emit(f"{type_} {variable.name} = {value};")
        self.variables.append(variable)

    def emit(self, line: str) -> None:
        self.lines.append("    " * len(self.blocks) + line)

    @contextmanager
    def block(self, opening: str, kind: str = "plain", closing: str = "") -> Iterator[None]:
        self.emit(opening + " {")
        visible = len(self.variables)
        self.blocks.append(kind)
        yield
        self.blocks.pop()
        del self.variables[visible:]
        self.emit("}" + closing)


_MEMBERS = {
    "uvec3": ("uint",) * 3,
    "uint[2]": ("uint",) * 2,
    "uint[4]": ("uint",) * 4,
    "Item": ("uint", "uvec3", "uint[2]"),
    "Item[2]": ("Item",) * 2,
}
_ITEM_FIELDS = (("tag", "uint"), ("vector", "uvec3"), ("pair", "uint[2]"))
_CONTAINS = {"uvec3": ("uint",), "uint[4]": ("uint",), "Item": ("uint", "uvec3"), "Item[2]": ("uint", "uvec3", "Item")}
_FROM_INPUT = {"uint": "IN({})", "int": "int(IN({}))", "bool": "((IN({}) & 8u) != 0u)"}
_ARITHMETIC = (
    *(f"({{same}} {operator} {{same}})" for operator in "++--*&|^"),
    *(f"({{same}} {operator} ({{uint}} & 31u))" for operator in ("<<", ">>")),
    "(-{same})",
    "(~{same})",
    "min({same}, {same})",
    "max({same}, {same})",
)
_FORMS = {
    "uint": (
        *_ARITHMETIC,
        "({uint} / ({uint} | 1u))",
        "({uint} % ({uint} | 4u))",
        "({uint} / 8u)",
        "uint({int})",
        "uint({bool})",
        "{uvec3}.y",
        "{Item}.tag",
        "atomicAdd(SCRATCH(1), {uint})",
        "(trace++)",
        "(SPEC + {uint})",
    ),
    "int": (*_ARITHMETIC, "({int} / (({int} & 15) + 1))", "int({uint})", "bitCount({uint})", "findMSB({int})"),
    "bool": (
        *(f"({{{kind}}} {operator} {{{kind}}})" for kind in ("uint", "int") for operator in ("<", ">=", ">", "!=")),
        *(f"({{bool}} {operator} {{bool}})" for operator in ("&&", "||", "==", "^^")),
        "(!{bool})",
        "(({uint} & 1u) == 0u)",
        "(({uint} % 3u) == 0u)",
        "any(lessThan({uvec3}, {uvec3}))",
        "({Item} == {Item})",
    ),
    "uvec3": (
        *_ARITHMETIC,
        "uvec3({uint})",
        "uvec3({uint}, {uint}, {uint})",
        "uvec3({uvec3}.zx, {uint})",
        "{uvec3}.yyx",
        "mix({uvec3}, {uvec3}, bvec3({bool}, true, {bool}))",
    ),
    "uint[4]": ("uint[4]({uint}, {uint}, {uint}, {uint})",),
    "Item": ("Item({uint}, {uvec3}, uint[2]({uint}, {uint}))",),
    "Item[2]": ("Item[2]({Item}, {Item})",),
}
