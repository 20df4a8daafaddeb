"""Seeded assembly with control flow that is legal, but that no GLSL front end writes."""

import itertools
import random
from dataclasses import dataclass, replace

_VARIABLES = 3
_HELPERS = 3


@dataclass(frozen=True)
class _Place:
    depth: int = 0
    exits: tuple[str, ...] = ()  # The labels that a break or a continue may name.
    may_return: bool = True


def generate(seed):
    """The lines of a case for the compute prelude."""
    return _Generator(seed).program()


class _Generator:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.names = (f"%n{number}" for number in itertools.count())
        self.lines = ["%trace = OpVariable %_ptr_Private_uint Private %uint_1"]
        self.callees = []

    def program(self):
        for _ in range(_HELPERS):
            function = self.value(f"OpFunction %uint {self.rng.choice(['None'] * 7 + ['DontInline'])} %Unary")
            argument = self.value("OpFunctionParameter %uint")
            self.label(next(self.names))
            self.body(argument)
            self.lines.append("OpFunctionEnd")
            self.callees.append(function)
        self.label("%entry")
        result = self.value(f"OpFunctionCall %uint {self.callees[-1]} %x")
        return [*self.lines, f"OpStore %in {result}", "%t = OpLoad %uint %trace", "OpStore %out %t", "OpReturn"]

    def body(self, argument):
        first_variable = len(self.lines)
        self.variables = [self.variable() for _ in range(_VARIABLES)]
        self.counters = []
        self.known = [argument]  # Values that dominate the current block.
        self.lines.append(f"OpStore {self.variables[0]} {argument}")
        if self.statements(_Place()):
            self.lines.append(f"OpReturnValue {self.operand()}")
        if self.rng.random() < 0.2:
            self.label(next(self.names))
            self.lines += [f"OpStore {self.variables[0]} %uint_9", "OpReturnValue %uint_9"]
        self.lines[first_variable:first_variable] = [
            f"{name} = OpVariable %_ptr_Function_uint Function" for name in self.counters
        ]

    def value(self, definition):
        name = next(self.names)
        self.lines.append(f"{name} = {definition}")
        return name

    def label(self, name):
        self.lines.append(f"{name} = OpLabel")

    def variable(self):
        return self.value(f"OpVariable %_ptr_Function_uint Function %uint_{self.rng.randrange(4)}")

    def operand(self):
        choice = self.rng.random()
        if choice < 0.45:
            return self.rng.choice(self.known)
        if choice < 0.55 and self.callees:
            return self.value(f"OpFunctionCall %uint {self.rng.choice(self.callees)} {self.rng.choice(self.known)}")
        return self.value(f"OpLoad %uint {self.rng.choice(self.variables)}")

    def condition(self):
        if self.rng.random() < 0.3:
            return self.rng.choice(["%true", "%false"])
        bit = self.value(f"OpBitwiseAnd %uint {self.operand()} %uint_{self.rng.choice([1, 2, 3])}")
        return self.value(f"OpIEqual %bool {bit} %uint_0")

    def work(self):
        for _ in range(self.rng.randrange(3)):
            target = self.rng.choice([*self.variables, "%trace"])
            scaled = self.value(f"OpIMul %uint {self.value(f'OpLoad %uint {target}')} %uint_3")
            self.known.append(self.value(f"OpIAdd %uint {scaled} {self.operand()}"))
            self.lines.append(f"OpStore {target} {self.known[-1]}")

    def statements(self, place):
        """Whether the last block is still open."""
        for _ in range(self.rng.randint(place.depth == 0, 2)):
            self.work()
            kinds = [self.selection, self.switch, self.loop, self.loop] if place.depth < 3 else []
            kinds += [self.jump] * 2
            if not self.rng.choice(kinds)(replace(place, depth=place.depth + 1)):
                return False
        self.work()
        return True

    def arm(self, label, place, following):
        outer = list(self.known)
        self.label(label)
        if is_open := self.statements(place):
            self.lines.append(f"OpBranch {following}")
        self.known = outer
        return is_open

    def is_target(self, label):
        return any(line.startswith(("OpBranch", "OpSwitch")) and label in line.split() for line in self.lines)

    def close(self, merge, place):
        self.label(merge)
        if place.may_return and not self.is_target(merge) and self.rng.random() < 0.6:
            self.lines.append("OpUnreachable")
            return False
        return True

    def jump(self, place):
        following, choice = next(self.names), self.rng.random()
        if choice < 0.2 and place.may_return and place.depth > 1:
            self.lines.append(f"OpReturnValue {self.operand()}")
            return False
        if choice < 0.4 and place.exits:
            self.lines.append(f"OpBranch {self.rng.choice(place.exits)}")
            return False
        if choice < 0.8 and place.exits:
            targets = self.rng.sample([self.rng.choice(place.exits), following], 2)
            self.lines.append(f"OpBranchConditional {self.condition()} {' '.join(targets)}")
        else:
            self.lines.append(f"OpBranch {following}")
        self.label(following)
        return True

    def selection(self, place):
        merge, first, second = itertools.islice(self.names, 3)
        targets = self.rng.choice([(first, second), (first, merge), (merge, first), (first, first)])
        if place.exits and self.rng.random() < 0.15:
            targets = (self.rng.choice(place.exits), self.rng.choice([first, merge]))
        condition = self.condition()
        self.lines += [f"OpSelectionMerge {merge} None", f"OpBranchConditional {condition} {' '.join(targets)}"]
        inner = replace(place, exits=(*place.exits, merge)) if self.rng.random() < 0.3 else place
        for label in (first, second):
            if label in targets:
                self.arm(label, replace(inner, depth=3) if inner is not place else place, merge)
        return self.close(merge, place)

    def switch(self, place):
        merge, *cases = itertools.islice(self.names, self.rng.randint(2, 4))
        selector = self.value(f"OpBitwiseAnd %uint {self.rng.choice([self.operand(), '%uint_1'])} %uint_3")
        targets = self.rng.choice([cases, [merge, *cases]])
        pairs = " ".join(f"{number} {label}" for number, label in enumerate(targets[1:]))
        self.lines += [f"OpSelectionMerge {merge} None", f"OpSwitch {selector} {targets[0]} {pairs}"]
        loop_exits = tuple(label for label in place.exits if label.endswith("_loop"))
        for label, following in zip(cases, [*cases[1:], merge], strict=True):
            self.arm(label, replace(place, exits=(*loop_exits, merge)), self.rng.choice([merge, following]))
        return self.close(merge, place)

    def loop(self, place):
        header, body, counter = itertools.islice(self.names, 3)
        merge, latch = f"{next(self.names)}_loop", f"{next(self.names)}_loop"
        shape = self.rng.choice(["single block", "test first", "test last", "test last"])
        self.counters.append(counter)
        self.lines += [f"OpStore {counter} %uint_0", f"OpBranch {header}"]
        self.label(header)
        self.work()
        trips = self.value(f"OpIAdd %uint {self.value(f'OpLoad %uint {counter}')} %uint_1")
        self.lines.append(f"OpStore {counter} {trips}")
        more = self.rng.choice([self.value(f"OpULessThan %bool {trips} %uint_3")] * 4 + ["%false"])
        back_edge = f"OpBranchConditional {more} {header} {merge}"
        continuing = _Place(place.depth + 1, (), may_return=False)
        if shape == "single block":
            self.lines += [f"OpLoopMerge {merge} {header} None", back_edge]
        else:
            entry = f"OpBranchConditional {more} {body} {merge}" if shape == "test first" else f"OpBranch {body}"
            self.lines += [f"OpLoopMerge {merge} {latch} None", entry]
            self.arm(body, replace(place, exits=(merge, latch)), latch)
            outer = list(self.known)
            self.label(latch)
            self.statements(continuing)
            self.lines.append(f"OpBranch {header}" if shape == "test first" else back_edge)
            self.known = outer
        return self.close(merge, place)
