"""Large compute shaders, each made of one kind of construct that optimisers tend to handle in quadratic time."""

import functools
from collections.abc import Callable

from benchmarks.one_module import ENV
from support import tools
from support.counting import count_instructions

USUAL_SIZE = 40_000  # The instructions at which speed and memory have their targets.

_LIVE = 32
_DEEPEST = 800  # SPIR-V allows 1,023 levels.
_MOST_CASES = 16_000  # SPIR-V allows 16,383.


def _program(body: list[str], functions: str = "") -> str:
    lines = [
        "#version 460",
        "layout(binding = 0) buffer Data { uint data[]; };",
        functions,
        "void main() {",
        *(f"uint v{i} = data[{i}];" for i in range(_LIVE)),
        *body,
        *(f"data[{i}] = v{i};" for i in range(_LIVE)),
        "}",
    ]
    return "\n".join(lines)


def _live(unit: int) -> tuple[str, str, str]:
    return f"v{unit % _LIVE}", f"v{(unit * 7 + 1) % _LIVE}", f"v{(unit * 11 + 5) % _LIVE}"


def _chain(units: int) -> str:
    links = [f"uint t{i + 2} = t{i + 1} * {i % 97 + 3}u ^ t{i};" for i in range(units)]
    return _program(["uint t0 = v0, t1 = v1;", *links, f"v0 = t{units + 1};"])


def _branches(units: int) -> str:
    return _program([f"if ({a} < {b}) {c} += {a}; else {b} ^= {c} + 1u;" for a, b, c in map(_live, range(units))])


def _loops(units: int) -> str:
    return _program(
        [
            f"for (uint i = 0u; i < {a}; i++) {{ {b} += data[i]; if ({b} > {c}) break; {c} ^= i; }}"
            for a, b, c in map(_live, range(units))
        ]
    )


def _calls(units: int) -> str:
    functions = "\n".join(
        f"uint f{i}(uint x, uint y) {{ if (x < y) return x + {i}u; if (data[y] == x) return y; return x * y; }}"
        for i in range(16)
    )
    return _program([f"{a} = f{i % 16}({b}, {c});" for i, (a, b, c) in enumerate(map(_live, range(units)))], functions)


def _nesting(units: int) -> str:
    body = []
    for start in range(0, units, _DEEPEST):
        levels = range(start, min(start + _DEEPEST, units))
        for level in levels:
            a, b, c = _live(level)
            body.append(f"{'if' if level % 8 else 'while'} ({a} < {b}) {{ {a} += {c} | 1u;")
        body += ["{} ^= {}; }}".format(*_live(level)[1:]) for level in reversed(levels)]
    return _program(body)


def _switch(units: int) -> str:
    body = []
    for start in range(0, units, _MOST_CASES):
        body.append(f"switch (data[{_LIVE}] + v0) {{")
        for case in range(start, min(start + _MOST_CASES, units)):
            a, b, c = _live(case)
            body.append(f"case {case}u: {a} += {b} * {c}; {b} ^= data[{a}] - {c}; {c} = min({a}, {b}) + data[{c}];")
            body.append("break;")
        body.append("}")
    return _program(body)


SHAPES: dict[str, Callable[[int], str]] = {
    "chain": _chain,
    "branches": _branches,
    "loops": _loops,
    "calls": _calls,
    "nesting": _nesting,
    "switch": _switch,
}


@functools.cache
def _size(shape: str, units: int) -> int:
    return count_instructions(tools.glslang(SHAPES[shape](units), env=ENV))


def build(shape: str, instructions: int, *, debug: bool) -> bytes:
    """A module of about that many instructions, not counting its debug information."""
    few, many = _size(shape, 32), _size(shape, 96)
    units = max(1, 32 + round((instructions - few) * 64 / (many - few)))
    return tools.glslang(SHAPES[shape](units), *(["-gV"] if debug else []), env=ENV)
