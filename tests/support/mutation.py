"""Makes valid modules that differ from a given one in a single instruction, as a faulty pass might leave it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from support import tools
from support.listing import Listing

KINDS = ("operands", "branches", "constant", "boundary", "store", "barrier")

_ORDERED = re.compile(r"Op([IF]Sub|[USF](Div|Mod|Rem)|Shift\w+|\w+Than(Equal)?|MatrixTimesMatrix|VectorShuffle)")
_ORDERED_CALLS = {"Pow", "Atan2", "Step", "SmoothStep", "Cross", "Reflect", "Refract", "FMix", "FaceForward"}
_STORES = {"OpStore", "OpCopyMemory", "OpImageWrite", "OpAtomicStore"}
_STORES |= {"OpCooperativeMatrixStoreKHR", "OpCooperativeMatrixStoreNV"}
_BARRIERS = {"OpControlBarrier", "OpMemoryBarrier"}
# Their constants are scopes, memory semantics and debug information.
_WITHOUT_VALUES = re.compile(r"Op(\w+Barrier|Atomic\w+|Group\w+|Line)")
_NEW_ID = "%changed"


@dataclass(frozen=True)
class Mutant:
    kind: str
    spirv: bytes
    change: str
    """In the ids of `spirv-dis --raw-id`."""


@dataclass(frozen=True)
class _Edit:
    line: int
    replacement: list[str]
    declarations: tuple[str, ...] = ()


def mutants(spirv: bytes, env: str, random: Random, each_kind: int) -> Iterator[Mutant]:
    """Up to `each_kind` of every kind, each at another instruction."""
    mutator = _Mutator(spirv)
    body = [line for line in range(mutator.first_function, len(mutator.words)) if mutator.words[line]]
    for kind in KINDS:
        places, found = random.sample(body, len(body)), 0
        for line in places:
            if found == each_kind:
                break
            if (edit := mutator.edit(kind, line, random)) is None:
                continue
            mutated = mutator.applied(edit)
            if tools.validate(mutated, env) is None:
                found += 1
                yield Mutant(kind, mutated, mutator.described(edit))


class _Mutator(Listing):
    def applied(self, edit: _Edit) -> bytes:
        replaced = {edit.line: " ".join(edit.replacement)}
        return self.assembled(replaced, {self.first_function: edit.declarations})

    def described(self, edit: _Edit) -> str:
        words = self.words[edit.line]
        if not edit.replacement:
            last = next(each for each in self.words[edit.line :: -1] if each[1:2] == ["="])
            return f"`{' '.join(words)}` after {last[0]} is dropped"
        return f"`{' '.join(words)}` becomes `{'; '.join([*edit.declarations, ' '.join(edit.replacement)])}`"

    def edit(self, kind: str, line: int, random: Random) -> _Edit | None:
        words = self.words[line]
        name = words[2] if words[1:2] == ["="] else words[0]
        if name in {"store": _STORES, "barrier": _BARRIERS}.get(kind, ()):
            return _Edit(line, [])
        if kind == "operands" and _ORDERED.fullmatch(name):
            return _swapped(line, words, 4, 5)
        if kind == "operands" and name == "OpExtInst" and words[5] in _ORDERED_CALLS:
            return _swapped(line, words, 6, 7)
        if kind == "branches" and name in ("OpBranchConditional", "OpSelect"):
            return _swapped(line, words, len(words) - 2, len(words) - 1)
        if kind == "branches" and name == "OpSwitch" and len(words) > 4:
            return _swapped(line, words, *random.sample(range(2, len(words), 2), 2))
        if kind == "boundary" and "Than" in name:
            moved = name.removesuffix("Equal") if name.endswith("Equal") else f"{name}Equal"
            return _Edit(line, [*words[:2], moved, *words[3:]])
        is_debug = name == "OpExtInst" and "GLSL" not in self.definitions[words[4]][1]
        if kind == "constant" and not _WITHOUT_VALUES.fullmatch(name) and not is_debug:
            return self._with_other_constant(line, random)
        return None

    def _with_other_constant(self, line: int, random: Random) -> _Edit | None:
        words = self.words[line]
        for place in random.sample(range(len(words)), len(words)):
            if declarations := self._other_constant(words[place], _NEW_ID, random):
                return _Edit(line, [*words[:place], _NEW_ID, *words[place + 1 :]], declarations)
        return None

    def _other_constant(self, old_id: str, new_id: str, random: Random) -> tuple[str, ...]:
        match self.definitions.get(old_id):
            case ["OpConstantTrue" | "OpConstantFalse" as name, type_id]:
                return (f"{new_id} = OpConstant{name != 'OpConstantTrue'} {type_id}",)
            case ["OpConstant", type_id, text] if "x" not in text:
                if self.definitions[type_id][0] == "OpTypeFloat":
                    value = float(text) * 0.75 or 0.25
                else:  # Towards zero is always in range.
                    value = int(text) + (random.choice((-1, 1)) if 0 < int(text) < 127 else -1 if int(text) > 0 else 1)
                return (f"{new_id} = OpConstant {type_id} {value}",)
            case ["OpConstantComposite", type_id, *parts] if parts:
                place, part_id = random.randrange(len(parts)), f"{new_id}_part"
                if declarations := self._other_constant(parts[place], part_id, random):
                    parts[place] = part_id
                    return (*declarations, f"{new_id} = OpConstantComposite {type_id} {' '.join(parts)}")
        return ()


def _swapped(line: int, words: list[str], first: int, second: int) -> _Edit | None:
    swapped = [*words]
    swapped[first], swapped[second] = words[second], words[first]
    return None if swapped == words else _Edit(line, swapped)
