"""Seeded random compute shaders whose lanes disagree on trip counts and branches, for tests/shaders/common.glsl.

Each has a loop around a loop that lanes leave in different trips, and a divergent `if` in a loop. Every statement goes
into a hash that depends on order, so one that a lane skips or repeats shows.
"""

import random

_PRELUDE = """#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
uint calls = 0u;
"""
_LOCALS = (
    "uint x = seed, y = seed >> 7, z = 3u, a[4] = {1u, 2u, seed, 4u}; uvec2 v = uvec2(seed, 9u); bool b = x < y;\n"
)
_LOOPS = (
    *["for (uint I = 0u; I < L; I++) {B}"] * 3,
    "for (uint I = L, Ip = 1u, Iq = 2u; I > 0u; I--, z = Ip, Ip = Iq, Iq = z) {NOTE(x, Ip); B}",
    "for (uint I = 0u; I < L && IN(I) % 9u != 0u; I += b ? 1u : IN(x) % 2u + 1u) {B}",
    "{ uint I = 0u; while (true) { if (++I > L) break; B } NOTE(y, I); }",
    "{ uint I = 0u, Iold; do { Iold = I; B } while (++I < L); NOTE(y, Iold); }",
)
_UNEVEN = ("(IN(N) & 3u)", "(IN(x) % 5u)")
_PLACES = ("x", "y", "z", "x", "v.x", "v[y & 1u]", "a[z & 3u]", "a[1]", "SCRATCH(x)", "calls")


def generate(seed: int) -> str:
    return _Generator(seed).program()


class _Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.names = 0
        self.functions = 0
        self.jumpiness = self.rng.choice((0, 0.15, 0.3))

    def program(self) -> str:
        text = _PRELUDE
        for number in range(self.rng.randint(0, 2)):
            text += self.function(f"f{number}", self.loop([], _UNEVEN, lambda counters: self.block(counters, 2)))
            self.functions += 1
        text += self.function(
            "nest", self.loop([], (*_UNEVEN, "rounds", "3u"), self.around_inner_loop) + self.block([], 1)
        )
        return text + "void main() { OUT(0) = nest(IN(0)); OUT(1) = calls; }\n"

    def function(self, name: str, body: str) -> str:
        return f"uint {name}(uint seed) {{\n{_LOCALS}{body}\nreturn x + 3u * y + 5u * z + v.x + v.y + a[x & 3u]; }}\n"

    def loop(self, counters, limits, body) -> str:
        self.names += 1
        counter, limit = f"i{self.names}", self.rng.choice(limits).replace("(N)", f"({self.names})")
        head, tail = self.rng.choice(_LOOPS).replace("I", "@").replace("@N(", "IN(").replace("L", "#").split("B")
        head, tail = (part.replace("@", counter).replace("#", f"{counter}n") for part in (head, tail))
        return f"uint {counter}n = {limit};\n{head}\n{body([*counters, counter])}{tail}\n"

    def around_inner_loop(self, counters: list[str]) -> str:
        text = self.loop(counters, _UNEVEN, lambda inner: self.two_sides(inner) + self.block(inner, 1))
        for _ in range(self.rng.choice((0, 0, 1, 2))):
            text, other = self.block(counters, 2) + text + self.block(counters, 2), self.block(counters, 2)
            text = self.rng.choice(
                (
                    f"if ({self.condition(counters)}) {{\n{text}}}\n",
                    f"if ({self.condition(counters)}) {{\n{other}}} else {{\n{text}}}\n",
                    f"switch (x % 3u) {{ case 0u: {{\n{other}}} break; default: {{\n{text}}} case 2u: z++; }}\n",
                )
            )
        return self.block(counters, 1) + text + self.block(counters, 1)

    def two_sides(self, counters: list[str]) -> str:
        first, second = self.assignment(counters), self.assignment(counters)
        return f"if (IN(x + {counters[-1]}) % 3u == 0u) {{\n{first}}} else {{\n{second}}}\n"

    def block(self, counters: list[str], depth: int) -> str:
        return "".join(self.statement(counters, depth) for _ in range(self.rng.randint(0, 2)))

    def statement(self, counters: list[str], depth: int) -> str:
        roll = self.rng.random()
        if roll < self.jumpiness and counters:
            jump = self.rng.choice(("break;", "continue;", "continue;", "return x ^ y;"))
            return f"if ({self.condition(counters)}) {{\n{self.assignment(counters)}{jump} }}\n"
        if roll < 0.65 or depth > 2:
            return self.assignment(counters)
        first, second = self.block(counters, depth + 1), self.block(counters, depth + 1)
        if roll < 0.8:
            return f"if ({self.condition(counters)}) {{\n{first}}} else {{\n{second}}}\n"
        if roll < 0.9:
            cases = f"case 0u: case 3u: {{\n{first}}} case 1u: z++; break; default: {{\n{second}}} break;"
            return f"switch (y & 3u) {{ {cases} }}\n"
        return self.loop(counters, (*_UNEVEN, "2u"), lambda inner: self.block(inner, depth + 1))

    def condition(self, counters: list[str]) -> str:
        return self.rng.choice(
            (f"{self.operand(counters)} % 3u == 1u", "b", "x > y && IN(z) % 2u == 0u", "rounds > 2u")
        )

    def assignment(self, counters: list[str]) -> str:
        if self.rng.random() < 0.1:
            return f"b = {self.condition(counters)};\n"
        return f"{{\nuint t = {self.operand(counters)};\nNOTE({self.rng.choice(_PLACES)}, t); }}\n"

    def operand(self, counters: list[str]) -> str:
        if self.functions and self.rng.random() < 0.1:
            return f"f{self.rng.randrange(self.functions)}(x)"
        return self.rng.choice((*_PLACES, *counters * 2, "IN(y)", "table[x & 7u].y", "salt"))
