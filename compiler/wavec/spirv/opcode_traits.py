"""Quick answers about an opcode, derived from the grammar."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Final

from wavec.spirv import grammar, op
from wavec.spirv.grammar import CORE, OPCODE_LIMIT, Entry


def opcode_set(opcodes: Iterable[int]) -> bytes:
    """A table to index by opcode, which is several times quicker than a `frozenset`."""
    table = bytearray(OPCODE_LIMIT)
    for opcode in opcodes:
        table[opcode] = 1
    return bytes(table)


def opcode_table(default: int, rows: list[tuple[int, list[int]]]) -> bytes:
    """Each row is a value and the opcodes that have it. A later row overrides an earlier one."""
    table = bytearray([default]) * OPCODE_LIMIT
    for value, opcodes in rows:
        for opcode in opcodes:
            table[opcode] = value
    return bytes(table)


def _by_group() -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for entry in CORE.by_value.values():
        groups.setdefault(entry.group, []).append(entry.value)
    return groups


# Dozens of tables are made at import, and a scan of the grammar for each would be a twentieth of a command's start.
_BY_GROUP: Final = _by_group()
_NAMES: Final = sorted([entry.name for entry in CORE.by_value.values()])


def opcodes_in(*groups: str) -> list[int]:
    """The opcodes of the named instruction classes of the grammar."""
    return sorted([opcode for group in groups for opcode in _BY_GROUP[group]])


def opcodes_named(*prefixes: str) -> list[int]:
    runs = [_NAMES[bisect_left(_NAMES, prefix) : bisect_left(_NAMES, prefix + "~")] for prefix in prefixes]
    return sorted({CORE.by_name[name].value for run in runs for name in run})


def opcodes_ending(suffix: str) -> list[int]:
    return [entry.value for entry in CORE.by_value.values() if entry.name.endswith(suffix)]


def opcodes_listed(names: str) -> list[int]:
    """The names lack their `Op`, and have spaces between them."""
    return [CORE.by_name["Op" + name].value for name in names.split()]


IS_TYPE: Final = opcode_set(opcodes_named("OpType"))
IS_SPEC_CONSTANT: Final = opcode_set(opcodes_named("OpSpecConstant"))
IS_CONSTANT: Final = opcode_set(opcodes_named("OpConstant", "OpSpecConstant"))
IS_ANNOTATION: Final = opcode_set(opcodes_in("Annotation"))
IS_IMAGE: Final = opcode_set(opcodes_in("Image"))
IS_BRANCH: Final = opcode_set([op.Branch, op.BranchConditional, op.Switch])
IS_TERMINATOR: Final = opcode_set(
    [
        op.Branch,
        op.BranchConditional,
        op.Switch,
        op.Return,
        op.ReturnValue,
        op.Unreachable,
        op.Kill,
        op.TerminateInvocation,
        op.IgnoreIntersectionKHR,
        op.TerminateRayKHR,
        op.EmitMeshTasksEXT,
        op.AbortKHR,
    ]
)
DESCRIBES_TARGET: Final = opcode_set(
    [op.Name, op.MemberName, *(opcode for opcode in opcodes_in("Annotation") if opcode != op.DecorationGroup)]
)
"""Names and decorations. Their operands do not count as uses."""


def _leading_ids(entry: Entry | None) -> int:
    count = 0
    for operand in [] if entry is None else entry.operands:
        if operand.kind.form != grammar.ID:
            break
        count += 1
    return count


LEADING_IDS: Final = bytes([_leading_ids(CORE.by_value.get(opcode)) for opcode in range(OPCODE_LIMIT)])
"""How many id operands come before the first literal."""
