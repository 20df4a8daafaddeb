"""The SPIR-V grammar as objects: what each instruction and enumerant takes, and what it needs."""

from __future__ import annotations

from typing import Final, final

from wavec.spirv import tables

# What an operand is made of.
RESULT_TYPE: Final = 0
RESULT: Final = 1
ID: Final = 2
WORD: Final = 3
STRING: Final = 4
NUMBER: Final = 5  # As wide as the type it belongs to.
VALUE_ENUM: Final = 6
BIT_ENUM: Final = 7
PAIR: Final = 8
EXTENDED_OPCODE: Final = 9
SPEC_OPCODE: Final = 10

# How often an operand appears.
ONCE: Final = 0
OPTIONAL: Final = 1
REPEATED: Final = 2

_FORM_BY_NAME: Final = {
    "IdResultType": RESULT_TYPE,
    "IdResult": RESULT,
    "LiteralString": STRING,
    "LiteralContextDependentNumber": NUMBER,
    "LiteralExtInstInteger": EXTENDED_OPCODE,
    "LiteralSpecConstantOpInteger": SPEC_OPCODE,
}
_FORM_BY_CATEGORY: Final = {"Id": ID, "Literal": WORD, "ValueEnum": VALUE_ENUM, "BitEnum": BIT_ENUM, "Composite": PAIR}


@final
class Kind:
    """A kind of operand, such as `IdRef` or `StorageClass`."""

    def __init__(self, name: str, form: int) -> None:
        self.name = name
        self.form = form
        self.parts: list[Operand] = []
        self.by_value: dict[int, Entry] = {}
        self.by_name: dict[str, Entry] = {}


@final
class Operand:
    def __init__(self, kind: Kind, quantifier: int) -> None:
        self.kind = kind
        self.quantifier = quantifier


@final
class Entry:
    """An instruction, an extended instruction or an enumerant. Versions are header words."""

    def __init__(self, row: tables.Row, group: str, operands: list[Operand]) -> None:
        self.names = row[0].split()
        self.name = self.names[0]
        self.value = row[1]
        self.group = group  # An enumerant's kind, an instruction's class, or the extended set.
        self.capabilities = row[3].split()  # Any one of them will do.
        self.extensions = row[4].split()
        self.version = row[5]  # 0 when no core version has it.
        self.last_version = row[6]  # 0 when it is still current.
        self.has_type = len(operands) > 0 and operands[0].kind.form == RESULT_TYPE
        skip = 1 if self.has_type else 0
        self.has_result = len(operands) > skip and operands[skip].kind.form == RESULT
        self.operands = operands[skip + 1 if self.has_result else skip :]  # After the type and the result.


@final
class InstructionSet:
    """The core instructions, or an extended set."""

    def __init__(self, name: str, grammar: tables.Grammar, inherited: dict[str, Kind]) -> None:
        self.name = name
        self.non_semantic = name.startswith("NonSemantic.")
        self.is_debug_info = "DebugInfo" in name and ".Graph." not in name  # A graph has no source lines or scopes.
        self.kinds = dict(inherited)
        self.by_value: dict[int, Entry] = {}
        self.by_name: dict[str, Entry] = {}
        self._parsed: dict[str, list[Operand]] = {}
        for kind_name, category, _, _ in grammar[0]:
            self.kinds[kind_name] = Kind(kind_name, _FORM_BY_NAME.get(kind_name, _FORM_BY_CATEGORY[category]))
        for kind_name, _, parts, rows in grammar[0]:
            kind = self.kinds[kind_name]
            kind.parts = self._operands(parts)
            for row in rows:
                _register(Entry(row, kind_name, self._operands(row[2])), kind.by_value, kind.by_name)
        for row in grammar[1]:
            _register(Entry(row, row[7] or name, self._operands(row[2])), self.by_value, self.by_name)

    def _operands(self, text: str) -> list[Operand]:
        operands = self._parsed.get(text)
        if operands is None:
            operands = self._parsed[text] = []
            for word in text.split():
                quantifier = OPTIONAL if word.endswith("?") else REPEATED if word.endswith("*") else ONCE
                operands.append(Operand(self.kinds[word.rstrip("?*")], quantifier))
        return operands


def _register(entry: Entry, by_value: dict[int, Entry], by_name: dict[str, Entry]) -> None:
    by_value.setdefault(entry.value, entry)
    for name in entry.names:
        by_name[name] = entry


CORE: Final = InstructionSet("", tables.CORE, {})
KINDS: Final = CORE.kinds
OPCODE_LIMIT: Final[int] = max(CORE.by_value) + 1
"""The length of any table that is indexed by opcode."""

_UNKNOWN_NON_SEMANTIC: Final = InstructionSet("NonSemantic.", ((), ()), {})
_extended_sets: Final[dict[str, InstructionSet]] = {}


def extended_set(name: str) -> InstructionSet | None:
    """The set that `OpExtInstImport name` imports. An unknown non-semantic set is an empty one."""
    # A table name that ends in a dot is followed by a revision number.
    key = name if name in tables.EXTENDED else name.rstrip("0123456789")
    if key not in tables.EXTENDED:
        return _UNKNOWN_NON_SEMANTIC if name.startswith("NonSemantic.") else None
    if key not in _extended_sets:
        _extended_sets[key] = InstructionSet(key, tables.EXTENDED[key], KINDS)
    return _extended_sets[key]


def opcode_name(opcode: int) -> str:
    return CORE.by_value[opcode].name


def enumerant_name(kind: str, value: int) -> str:
    entry = KINDS[kind].by_value.get(value)
    return str(value) if entry is None else entry.name


def enumerants(kind: str, names: str) -> list[int]:
    """The values of names that have spaces between them."""
    return [KINDS[kind].by_name[name].value for name in names.split()]


def implied_capabilities(capability: int) -> set[int]:
    kind = KINDS["Capability"]
    found: set[int] = set()
    pending = [capability] if capability in kind.by_value else []
    while pending:
        for name in kind.by_value[pending.pop()].capabilities:
            implied = kind.by_name[name].value
            if implied not in found:
                found.add(implied)
                pending.append(implied)
    return found
