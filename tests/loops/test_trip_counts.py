"""Trip counts against running the loop."""

import operator
import random

import numpy as np
import pytest

import wavec
from loops.reports import loops_of
from support import simulation

RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
TYPES = {"int8_t": (8, True), "uint8_t": (8, False), "int16_t": (16, True), "int": (32, True), "uint": (32, False)}
PATIENCE = 600  # More trips than an 8-bit counter has values.


def random_loop(rng):
    """Its text, and its trips if they are few enough to run. The counter often starts near where it wraps."""
    name = rng.choice([*TYPES, "uint64_t"])
    width, is_signed = TYPES.get(name, (64, False))

    def wrap(value):
        value %= 1 << width
        return value - (1 << width) if is_signed and value >> width - 1 else value

    def literal(value):
        return f"{name}({value % (1 << width)}ul)"

    start = wrap(rng.choice((0, 1 << width - 1)) + rng.randint(-20, 20))
    step = wrap(rng.choice((1, 1, -1, 2, -3, 7, 0, 3 << width - 3, rng.getrandbits(width))))
    limit = wrap(start + step * rng.randint(-2, 40) + rng.choice((0, 0, 1, -1)))
    relation, at_bottom = rng.choice(list(RELATIONS)), rng.random() < 0.3
    test = rng.choice(
        (
            f"i {relation} {literal(limit)}",
            f"{literal(limit)} {MIRRORED[relation]} i",
            f"!(i {OPPOSITE[relation]} {literal(limit)})",
        )
    )
    advance = f"i += {literal(step)}"
    loop = f"do {{ data[0]++; {advance}; }} while ({test});" if at_bottom else f"for (; {test}; {advance}) data[0]++;"
    trips = int(at_bottom)
    while trips < PATIENCE and RELATIONS[relation](wrap(start + step * trips), limit):
        trips += 1
    return f"{{ {name} i = {literal(start)}; {loop} }}", trips, width


@pytest.mark.parametrize("seed", range(4))
def test_integer_counters_of_every_width(seed):
    rng = random.Random(seed)
    cases = [random_loop(rng) for _ in range(250)]
    loops = loops_of("\n".join(text for text, _, _ in cases))
    assert {0, 1, PATIENCE} < {trips for _, trips, _ in cases}
    for (text, trips, width), loop in zip(cases, loops, strict=True):
        if trips < PATIENCE:
            assert (loop.trips.kind, loop.trips.count) == ("exact", trips), text
        else:
            assert loop.trips.count is None or (loop.trips.count >= PATIENCE and width > 8), text


CASES = [
    ("for (uint i = 0xfffffff0u; i >= 16u; i += 6u)", "exact", 3),
    ("for (uint i = 0u; i < 0xd0000000u; i += 0x60000000u)", "exact", 5),
    ("for (int i = 5; i < 5; i++)", "exact", 0),
    ("for (int i = 0; i++ < 4;)", "exact", 4),
    ("for (int i = 0; 2 * i + 1 < 9; i++)", "exact", 4),
    ("for (int i = 0, j = 9; i < j; i++, j -= 2)", "exact", 3),
    ("for (uint i = 64u; i > 0u; i >>= 1)", "exact", 7),
    ("for (float f = 0.0; f < 1.0; f += 0.1)", "exact", 10),
    ("for (float f = 0.0; f <= 1.0; f += 0.1)", "exact", 10),  # The tenth sum is just above 1.
    ("for (double f = 0.0; f <= 1.0; f += 0.1lf)", "exact", 11),
    ("for (float f = 8.0; !(f < 1.0); f *= 0.5)", "exact", 4),
    ("for (int i = n; i != n + 6; i += 2)", "exact", 3),
    ("for (int i = 0; i < 7 && i < 4; i++)", "exact", 4),
    ("for (ivec2 v = ivec2(0, 3); all(lessThan(v, ivec2(9, 5))); v++)", "exact", 2),
    ("for (ivec2 v = ivec2(6, 0); v.y < v.x; v.y++)", "exact", 6),
    ("for (int i = 0; i < ivec3(n, 3, 9).zyx.y; i++)", "exact", 3),
    ("for (int i = 0; i < 6 && n > 2; i++)", "maximum", 6),
    ("for (int i = 0; n > 2 && 6 > i; i++)", "maximum", 6),
    ("for (int i = 0; data[2] == 0u && i < min(n, 6); i++)", "maximum", 6),
    ("for (int i = 0; !(i >= 6 || n == 3); i++)", "maximum", 6),
    ("for (int i = 0; i < min(n, 8); i++)", "maximum", 8),
    ("for (int i = 0; min(min(5, n), 8) >= i; i++)", "maximum", 6),
    ("for (int i = 9; i > max(5 - n, 2); i--)", "maximum", 7),
    ("for (int i = 0; i < clamp(n, 1, 4); i++)", "maximum", 4),
    ("for (int i = 0; i < (n & 7); i++)", "maximum", 7),
    ("for (float f = 0.0; f < min(float(n), 2.0); f += 0.5)", "maximum", 4),
    ("for (int i = 0; i < min(ivec2(n), ivec2(2, 9)).y; i++)", "maximum", 9),
    ("for (int i = 0; i < min(ivec2(n), ivec2(2, 9)).yx.y; i++)", "maximum", 2),
    ("for (int i = n; i < n + 4; i++)", "maximum", 4),
    ("for (uint i = uint(n); i < 10u; i += 2u)", "maximum", 5),
    ("for (int i = 0; i < min(ivec2(n), ivec2(2, n)).y; i++)", "unknown", None),
    ("for (int i = 0; i < max(n, 4); i++)", "unknown", None),
    ("for (uint i = 0u; i < uint(min(n, 4)); i++)", "unknown", None),  # A negative n would be a huge limit.
    ("for (int i = 0; i < 4 || i < n; i++)", "unknown", None),
    ("for (int i = 0; i < SPEC; i++)", "unknown", None),
    ("for (int i = 0; i < n; i++)", "unknown", None),
]


@pytest.mark.parametrize(("head", "kind", "count"), CASES, ids=[case[0] for case in CASES])
def test_against_the_simulator(head, kind, count):
    body, spec = f"int n = int(id); {head} data[8u + id]++;", "layout(constant_id = 0) const int SPEC = 4;"
    for passes in (["ssa"], None):
        if passes or count is None or count > 2:  # -O unrolls the shortest.
            (loop,) = loops_of(body.replace("for", "[[dont_unroll]] for"), spec, passes)
            assert (loop.trips.kind, loop.trips.count) == (kind, count)
    spirv = simulation.shader(body, spec, size=16)
    before, after = (
        wavec.simulate(spirv, target="wave4", groups=1, buffers={(0, 0): bytes(96)}, passes=passes)[0, 0]
        for passes in ([], ["loop-unroll"])
    )
    assert before == after
    runs = set(np.frombuffer(before, "<u4")[8:].tolist())
    assert count is None or (max(runs) == count and (kind == "maximum" or runs == {count}))


@pytest.mark.parametrize(
    ("access", "guess"),
    [("a[i]", 12), ("a[i + 2]", 10), ("a[3 * i]", 4), ("a[5 - i]", 6), ("a[i] + v[i]", 4), ("data[i]", None)],
)
def test_a_guess_from_an_array(access, guess):
    (loop,) = loops_of(f"for (int i = 0; i < data[1]; i++) data[0] += {access};", "shared uint a[12]; shared uvec4 v;")
    assert (loop.trips.kind, loop.trips.count) == ("guess" if guess else "unknown", guess)


def test_all_exits_and_counters_are_listed():
    (loop,) = loops_of(
        """uint n = data[1]; float f = 1.0;
        for (uint i = 3u, k = 0u; i < 20u; i += 2u, k += n, f -= 0.5) {
            if (data[k] == 0u) break;
            if (i == 9u) return;
            data[i] = uint(f);
        }"""
    )
    assert [(each.trip, each.exact) for each in loop.exits] == [(9, True), (None, False), (3, True)]
    assert (loop.trips.kind, loop.trips.count) == ("maximum", 4)
    steps = {counter.start: counter.step for counter in loop.counters}
    assert steps.keys() == {"3", "0", "%float_1"}
    assert (steps["3"], steps["%float_1"], steps["0"][0]) == ("2", "-%float_0_5", "%")
    assert f"5 + 2 * trip({loop.header})" in loop.evolutions.values()
