"""The first half of reading: words become instructions whose operands point at their definitions."""

from __future__ import annotations

from typing import Final, final

from wavec.errors import InvalidModuleError, diagnostic_at, malformed
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import width_of
from wavec.spirv import grammar, op
from wavec.spirv.grammar import CORE, OPCODE_LIMIT, Entry
from wavec.spirv.opcode_traits import DESCRIBES_TARGET, LEADING_IDS
from wavec.spirv.scanner import Scanner
from wavec.spirv.words import HEADER_WORDS, module_words

_UNDEFINED: Final = -1  # The opcode of an instruction that has been referred to but not yet seen.
_MAX_REPORTED: Final = 100

# Most instructions are a fixed number of ids and then perhaps more ids, or plain words. They skip the scanner.
_EXACTLY: Final = 0
_MORE_IDS: Final = 1
_MORE_WORDS: Final = 2
_SCAN: Final = 3


def _shape(entry: Entry | None) -> int:
    if entry is None:
        return _SCAN
    operands = entry.operands
    required = [operand for operand in operands if operand.quantifier == grammar.ONCE]
    if any(operand.kind.form != grammar.ID for operand in required) or entry.value == op.Switch:
        return _SCAN
    if len(required) == len(operands):
        return _EXACTLY
    rest = operands[len(required)]
    if rest.quantifier == grammar.REPEATED and rest.kind.form == grammar.ID:
        return _MORE_IDS
    if rest.quantifier == grammar.REPEATED and rest.kind.form == grammar.WORD:
        return _MORE_WORDS
    return _EXACTLY


def _required_count(entry: Entry | None) -> int:
    return 0 if entry is None else len([operand for operand in entry.operands if operand.quantifier == grammar.ONCE])


_SHAPES: Final = bytes([_shape(CORE.by_value.get(opcode)) for opcode in range(OPCODE_LIMIT)])
_REQUIRED: Final = bytes([_required_count(CORE.by_value.get(opcode)) for opcode in range(OPCODE_LIMIT)])


def decode(module: Module, data: bytes) -> None:
    """Fill `module.input` from a binary. Raises unless every instruction is well formed and every id defined once."""
    words = module_words(data)
    module.words = words
    module.version = words[1]
    module.generator = words[2]
    module.bound = words[3]
    _Decoder(module).run()


@final
class _Decoder:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.words = module.words
        self.scanner = Scanner(module.words)
        # The table follows the size of the file, so that a huge bound costs nothing.
        self.by_id: list[Inst | None] = [None] * min(module.bound, len(module.words))
        self.by_large_id: dict[int, Inst] = {}
        self.undefined = 0
        self.is_past_globals = False

    def run(self) -> None:
        words, scanner, instructions = self.words, self.scanner, self.module.input
        offset = HEADER_WORDS
        while offset < len(words):
            entry = scanner.begin(offset)
            opcode = entry.value
            position = offset + 1
            if not entry.has_result:
                inst = self.module.allocate(opcode)
            elif entry.has_type:
                result_type = self._lookup(words[position])
                inst = self._define(words[position + 1], opcode)
                inst.type = result_type
                position += 2
            else:
                inst = self._define(words[position], opcode)
                position += 1
            inst.offset = offset
            offset = scanner.end
            self._read_operands(inst, position, offset)
            instructions.append(inst)
            if opcode == op.ExtInstImport:
                inst.is_debug_global = scanner.imports[inst.id].is_debug_info
            elif opcode == op.Function:
                self.is_past_globals = True
        self.module.input_size = len(instructions)
        if self.undefined:
            raise self._undefined_ids()
        self.module.first_use = scanner.first_use
        self.module.imports = {self._lookup(number): imported for number, imported in scanner.imports.items()}

    def _read_operands(self, inst: Inst, position: int, end: int) -> None:
        opcode = inst.op
        shape = _SHAPES[opcode]
        ids_end = position + _REQUIRED[opcode]
        if opcode == op.ExtInst and end >= position + 2 and self._is_non_semantic_set(self.words[position]):
            inst.literals = [self.words[position + 1]]
            inst.args = self._lookup_all(position + 1, end, self._lookup(self.words[position]))
        elif shape == _SCAN or end < ids_end or (shape == _EXACTLY and end != ids_end):
            self._scan_operands(inst, position)
        else:
            words = self.words
            if shape == _MORE_IDS:
                ids_end = end
            elif ids_end < end:
                inst.literals = words[ids_end:end]
            if position < ids_end:
                inst.args = self._lookup_all(position, ids_end, self._lookup(words[position]))
        args = inst.args
        if opcode == op.ExtInst and args[0].is_debug_global:
            self._add_debug_uses(inst)
        elif not DESCRIBES_TARGET[opcode]:
            for slot in range(len(args)):
                args[slot].add_use(inst, slot)

    def _add_debug_uses(self, inst: Inst) -> None:
        """A constant is not told of these users: at worst they keep a duplicate of it alive."""
        inst.is_debug_global = not self.is_past_globals
        args = inst.args
        for slot in range(len(args)):
            if args[slot].op == op.Constant:
                args[slot].use_count += 1
            else:
                args[slot].add_use(inst, slot)

    def _lookup_all(self, start: int, end: int, first: Inst) -> list[Inst]:
        """The ids from `start` to `end`, with `first` in place of the one at `start`."""
        words, args = self.words, [first] * (end - start)
        for slot in range(1, end - start):
            args[slot] = self._lookup(words[start + slot])
        return args

    def _is_non_semantic_set(self, number: int) -> bool:
        """Its instructions take nothing but ids."""
        imported = self.scanner.imports.get(number)
        return imported is not None and imported.non_semantic

    def _scan_operands(self, inst: Inst, position: int) -> None:
        words, scanner = self.words, self.scanner
        if inst.op == op.Switch and position < scanner.end:
            scanner.literal_words = _literal_words(self._lookup(words[position]).type)
        scanner.scan_operands(position)
        kinds, starts, count = scanner.kinds, scanner.starts, scanner.count
        leading = min(LEADING_IDS[inst.op], count)
        trailing = count  # The first of the ids that follow the last literal.
        while trailing > leading and kinds[trailing - 1].form == grammar.ID:
            trailing -= 1
        for i in range(leading, trailing):
            if kinds[i].form == grammar.ID:
                self._take_interleaved(inst)
                return
        if leading < trailing:
            inst.literals = words[starts[leading] : starts[trailing]]
        if leading or trailing < count:
            args = [inst] * (leading + count - trailing)
            for slot in range(len(args)):
                args[slot] = self._lookup(words[starts[slot if slot < leading else slot - leading + trailing]])
            inst.args = args

    def _take_interleaved(self, inst: Inst) -> None:
        kinds, starts, count = self.scanner.kinds, self.scanner.starts, self.scanner.count
        layout = [kinds[i].form == grammar.ID for i in range(count) for _ in range(starts[i], starts[i + 1])]
        words = self.words[starts[0] : starts[count]]
        inst.args = [self._lookup(words[i]) for i in range(len(words)) if layout[i]]
        inst.literals = [words[i] for i in range(len(words)) if not layout[i]]
        if inst.op != op.Switch:  # Its layout follows from its cases, which passes change.
            inst.layout = layout

    def _find(self, number: int) -> Inst | None:
        return self.by_id[number] if number < len(self.by_id) else self.by_large_id.get(number)

    def _lookup(self, number: int) -> Inst:
        inst = self._find(number)
        if inst is None:
            self.undefined += 1
            inst = self._create(number, _UNDEFINED)
            inst.offset = self.scanner.offset
        return inst

    def _define(self, number: int, opcode: int) -> Inst:
        inst = self._find(number)
        if inst is None:
            return self._create(number, opcode)
        if inst.op != _UNDEFINED:
            message = f"%{number} is already defined at word {inst.offset}"
            raise malformed("id.redefined", self.scanner.offset, message)
        self.undefined -= 1
        inst.op = opcode
        return inst

    def _create(self, number: int, opcode: int) -> Inst:
        if not 0 < number < self.module.bound:
            message = f"id {number} is not above 0 and below the header's bound of {self.module.bound}"
            raise malformed("id.out-of-bounds", self.scanner.offset, message)
        inst = self.module.allocate(opcode)
        inst.id = number
        if number < len(self.by_id):
            self.by_id[number] = inst
        else:
            self.by_large_id[number] = inst
        return inst

    def _undefined_ids(self) -> InvalidModuleError:
        missing = [inst for inst in self.module.arena if inst.op == _UNDEFINED][:_MAX_REPORTED]
        return InvalidModuleError(
            [diagnostic_at("id.undefined", inst.offset, f"%{inst.id} is used but never defined") for inst in missing]
        )


def _literal_words(number_type: Inst | None) -> int:
    wide = number_type is not None and number_type.op == op.TypeInt and width_of(number_type) > 32
    return 2 if wide else 1
