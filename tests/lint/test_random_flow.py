"""Random control flow, run in lockstep by a small model: a warning is true, and no fault goes without one."""

import os
import random

import wavec
from tests.lint.shaders import build
from wavec.linter.hits import MAX_FINDINGS_PER_RULE

PROGRAMS = int(os.environ.get("WAVEMILL_SEEDS", 8))
LANES = frozenset(range(8))
TRIPS = 3


def statements(draw, depth, in_loop, diverges):
    kinds = ["barrier"] * 2 + ["if", "if", "loop"] * (depth < 3)
    body = []
    for kind in draw.choices(kinds, k=draw.randint(1, 3)):
        if kind == "if":
            arms = [statements(draw, depth + 1, in_loop, diverges) for _ in range(2)]
            if draw.random() < 0.4:
                arms[draw.randrange(2)].append([draw.choice(["return", *["break", "continue"] * 2 * in_loop])])
            body.append([kind, diverges and draw.random() < 0.3, draw.randrange(3), *arms])
        else:
            body.append([kind, statements(draw, depth + 1, True, diverges)] if kind == "loop" else [kind])
    return body


def write(body, lines, line_of, trip="0"):
    for statement in body:
        kind = statement[0]
        if kind == "if":
            _, by_lane, bit, then, otherwise = statement
            lines.append(f"if (((({'LOCAL' if by_lane else 'count'} + {trip}) >> {bit}) & 1) != 0) {{")
            write(then, lines, line_of, trip)
            lines.append("} else {")
            write(otherwise, lines, line_of, trip)
            lines.append("}")
        elif kind == "loop":
            name = f"i{len(lines)}"
            lines.append(f"for (uint {name} = 0; {name} < {TRIPS}; {name}++) {{")
            write(statement[1], lines, line_of, name)
            lines.append("}")
        else:
            lines.append("barrier();" if kind == "barrier" else f"{kind};")
            line_of[id(statement)] = len(lines)


def run(body, active, count, trip, left, partial):
    """Gives the lanes that reach the end. `left` collects those that break or continue."""
    for statement in body:
        kind = statement[0]
        if not active:
            break
        if kind == "barrier":
            partial |= {id(statement)} if active != LANES else set()
        elif kind == "if":
            _, by_lane, bit, then, otherwise = statement
            taken = {lane for lane in active if ((lane if by_lane else count) + trip) >> bit & 1}
            arms = (then, taken), (otherwise, active - taken)
            active = set().union(*(run(arm, lanes, count, trip, left, partial) for arm, lanes in arms))
        elif kind == "loop":
            exits = {"break": set(), "continue": set()}
            for number in range(TRIPS):
                active = run(statement[1], active, count, number, exits, partial) | exits["continue"]
                exits["continue"] = set()
            active |= exits["break"]
        else:
            left.get(kind, set()).update(active)
            active = set()
    return active


def test_partial_barriers_are_found_and_uniform_programs_are_silent():
    partial_barriers = 0
    for seed in range(PROGRAMS):
        diverges = seed % 4 > 0
        body, lines, line_of, partial = statements(random.Random(seed), 0, False, diverges), [], {}, set()
        write(body, lines, line_of)
        if lines.count("barrier();") > MAX_FINDINGS_PER_RULE:
            continue
        for count in range(8):
            run(body, set(LANES), count, 0, {}, partial)
        spirv = build("comp", "#line 1\n" + "\n".join(lines), size=(len(LANES), 1))
        found = {finding.source_line for finding in wavec.lint(spirv)}
        assert found <= {line_of[barrier] for barrier in partial}, seed
        assert bool(found) == bool(partial), seed
        assert diverges or not found, seed
        partial_barriers += len(partial)
    assert partial_barriers
