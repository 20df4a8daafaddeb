"""Seeded random compute shaders with loops over arrays, with the interface of tests/shaders/common.glsl.

Every program is well defined. Counters stay from 0 to 8, so that each subscript is in range without a mask, which
would hide it from the dependence tests. Neighbouring loops often count alike, so that they can be fused.
"""

import random

_ARRAYS = ("a", "b", "c", "mine.words")
_PRELUDE = """#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"
struct Words { uint words[32]; };
void main() {
uint a[32], b[32], c[32], grid[9][9];
Words mine;
[[dont_unroll]] for (int k = 0; k < 32; k++) {
    a[k] = IN(k) + uint(k); b[k] = a[k] * 3u; c[k] = a[k] >> 3; mine.words[k] = ~a[k];
}
[[dont_unroll]] for (int k = 0; k < 81; k++) grid[k / 9][k % 9] = IN(k) * uint(k);
uint x = IN(0), y = IN(1), z = IN(2);
int n = int(IN(3) % 9u), m = int(rounds);
ivec2 size = ivec2(n, 6);
"""
_EPILOGUE = """uint trace = 0u;
[[dont_unroll]] for (int k = 0; k < 32; k++) {
    NOTE(trace, a[k]); NOTE(trace, b[k]); NOTE(trace, c[k]); NOTE(trace, mine.words[k]);
}
[[dont_unroll]] for (int k = 0; k < 81; k++) NOTE(trace, grid[k / 9][k % 9]);
OUT(0) = trace; OUT(1) = x; OUT(2) = y; OUT(3) = z;
}
"""
# Each opens a loop in which `I` is an int from 0 to 8. `L` is a limit from 0 to 8, and `K` a constant from 1 to 8.
_HEADS = (
    *["for (int I = 0; I < L; I++) {"] * 6,
    "for (int I = 1; I <= L; I++) {",
    "for (int I = 0; L > I; I += 2) {",
    "for (int I = L; I > 0; I--) {",
    "for (int I = L; I >= 0; I -= 3) {",
    "for (int I = 0; I != L; I++) {",
    "for (int I = 0; !(I >= L); I++) {",
    "for (int I = 1; I <= L; I *= 2) {",
    "for (int I = n; I < K; I++) {",
    "for (int I = 0; I < K && (x & 7u) != 0u; I++) {",
    "for (int I = 0; I < K && a[I] > 9999u; I++) {",
    "for (int I = 0; ; I++) { if (I >= L) break;",
    "for (uint Iu = 0u; Iu < uint(L); Iu++) { int I = int(Iu);",
    "for (uint Iu = 0xfffffffcu; Iu != 2u; Iu++) { int I = int(Iu + 4u);",
    "for (float If = 0.0; If < float(K); If += 1.25) { int I = int(If);",
    "for (ivec2 Iv = ivec2(K, 0); Iv.y < Iv.x; Iv.y++) { int I = Iv.y;",
    "{ int I = 0; do {",
    "{ int I = 0; do {",
)
_LIMITS = ("K", "K", "K", "8", "0", "n", "n", "m", "min(n, K)", "min(size, ivec2(K, 3)).y", "min(size, ivec2(K, 3)).x")


def generate(seed: int) -> str:
    return _PRELUDE + _Generator(seed).loops(outer=[], count=3) + _EPILOGUE


class _Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.names = 0
        self.is_regular = self.rng.random() < 0.5  # Few dependences, so that fusion and fission are often legal.
        self.jumpiness = self.rng.choice((0, 0, 0.15, 0.3))

    def loops(self, outer: list[str], count: int) -> str:
        text, head = "", ""
        for _ in range(count):
            if not head or self.rng.random() < 0.25:
                limit = self.rng.choice([*_LIMITS, *outer]).replace("K", str(self.rng.randint(1, 8)))
                head = self.rng.choice(_HEADS).replace("K", str(self.rng.randint(1, 8)))
            text += self.loop(head, limit, outer)
            if self.rng.random() < 0.2:
                text += self.assignment(outer)
        return text

    def loop(self, head: str, limit: str, outer: list[str]) -> str:
        self.names += 1
        counter = f"i{self.names}"
        counters = [*outer, counter]
        body = "".join(self.statement(counters, limit, 0) for _ in range(self.rng.randint(1, 4)))
        if not outer and self.rng.random() < 0.3:
            body += self.loops(counters, self.rng.randint(1, 2))
        tail = f"}} while (++{counter} < {limit}); }}" if "do" in head else "}"
        hint = "[[unroll]] " if "do" not in head and self.rng.random() < 0.15 else ""
        return f"{hint}{head.replace('I', counter).replace('L', limit)}\n{body}{tail}\n"

    def statement(self, counters: list[str], limit: str, depth: int) -> str:
        roll = self.rng.random()
        if roll < self.jumpiness:
            jump = self.rng.choice(("break;", "break;", "continue;", "continue;", "{ OUT(4) = x + y; return; }"))
            if self.rng.random() < 0.25:
                return f"switch (y & 3u) {{ case 0u: z++; case 1u: {jump} default: {self.assignment(counters)} }}\n"
            return f"if ({self.condition(counters, limit)}) {jump}\n"
        if roll > 0.75 and depth < 2:
            arms = [self.statement(counters, limit, depth + 1) for _ in range(self.rng.randint(1, 2))]
            return f"if ({self.condition(counters, limit)}) " + " else ".join(f"{{ {arm} }}" for arm in arms) + "\n"
        return self.assignment(counters)

    def condition(self, counters: list[str], limit: str) -> str:
        counter, relation = self.rng.choice(counters), self.rng.choice(("<", "<=", "==", "!=", ">", ">="))
        return self.rng.choice(
            (
                f"{counter} {relation} {self.rng.randint(0, 7)}",
                f"{self.rng.randint(0, 2)} {relation} {counter}",
                f"{counter} {relation} {limit} - 1",
                f"{counter} + 1 {relation} {limit}",
                f"({self.place(counters)} & 3u) == 0u",
            )
        )

    def assignment(self, counters: list[str]) -> str:
        operands = [
            self.place(counters),
            f"table[{self.rng.randint(0, 7)}].y * salt",
            "7u",
            *map("uint({})".format, counters),
        ]
        return f"{self.place(counters)} = {self.place(counters)} * 5u + {self.rng.choice(operands)};\n"

    def place(self, counters: list[str]) -> str:
        roll = self.rng.random()
        if self.is_regular and self.rng.random() < 0.85:
            row = f"grid[{counters[0]}]" if len(counters) > 1 else self.rng.choice(_ARRAYS)
            return f"{row}[{counters[-1] if counters else 5}]"
        if roll < 0.12:
            return self.rng.choice("xyz")
        if roll < 0.17:
            return f"scratch[int(ID) * 16 + {self.rng.choice([*counters, '3'])} + {self.rng.randint(0, 2)}]"
        i, j = (self.rng.choice([*counters * 4, "2"]) for _ in range(2))
        if roll < 0.3:
            return f"grid[{i}][{self.rng.choice((j, f'8 - {j}'))}]"
        k = self.rng.randint(0, 3)
        forms = (
            i,
            i,
            i,
            f"{i} + {k}",
            f"{i} + {k}",
            f"2 * {i} + {k}",
            f"9 - {i}",
            f"{i} + n",
            f"{i} + 2 * {j}",
            str(k),
        )
        return f"{self.rng.choice(_ARRAYS)}[{self.rng.choice(forms)}]"
