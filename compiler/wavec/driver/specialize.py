"""Values for specialization constants: fixed in a module so that the optimiser can use them, or given to a run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain

from wavec.errors import UsageError
from wavec.ir.arithmetic import from_float
from wavec.ir.constants import arithmetic_width
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.ir.spec_constants import AT_DEFAULT, become_constant, fold_derived, spec_ids
from wavec.ir.writer import write
from wavec.records.suggestions import did_you_mean
from wavec.spirv import op
from wavec.spirv.enums import Decoration
from wavec.spirv.newer import instructions
from wavec.spirv.words import HEADER_WORDS, decode_string, module_words, to_bytes

Value = bool | int | float | str

_SCALARS = (op.TypeBool, op.TypeInt, op.TypeFloat)


def specialize(spirv: bytes, values: Mapping[str, Value], optional: Sequence[str]) -> bytes:
    """`values` go by name or id, and the valid module `spirv` may lack those that are `optional`."""
    module = Module()
    try:
        read_into(module, spirv)
        _freeze(module, values, optional)
        for inst in module.globals:
            fold_derived(inst)
        return write(module)
    finally:
        module.release()


def specialize_newer(spirv: bytes, values: Mapping[str, Value], optional: Sequence[str]) -> bytes:
    """Likewise for a module that is newer than the grammar: only those constants and their `SpecId`s change."""
    words = module_words(spirv)
    listed = instructions(words)
    module = Module()
    try:
        read_into(module, to_bytes([*words[:HEADER_WORDS], *chain.from_iterable(_about_constants(listed))]))
        frozen = {inst.id: inst for inst in _freeze(module, values, optional)}
        out = words[:HEADER_WORDS]
        for inst in listed:
            if inst[0] & 0xFFFF in AT_DEFAULT and inst[2:] and (fixed := frozen.get(inst[2])):
                out += [3 + len(fixed.literals) << 16 | fixed.op, *inst[1:3], *fixed.literals]
            elif not (_is_spec_id(inst) and inst[1] in frozen):
                out += inst
        return to_bytes(out) if frozen else spirv
    finally:
        module.release()


def _about_constants(listed: list[list[int]]) -> Iterator[list[int]]:
    """The specialization constants, with their types, names and ids."""
    constants = [inst for inst in listed if inst[0] & 0xFFFF in AT_DEFAULT and inst[2:]]
    types, ids = ({inst[place] for inst in constants} for place in (1, 2))
    for inst in listed:
        opcode, first = inst[0] & 0xFFFF, inst[1] if inst[1:] else 0
        if first in types if opcode in _SCALARS else first in ids and (opcode == op.Name or _is_spec_id(inst)):
            yield inst
    yield from constants


def _is_spec_id(inst: list[int]) -> bool:
    return inst[0] == 4 << 16 | op.Decorate and inst[2] == Decoration.SpecId


def bits_by_id(spirv: bytes, values: Mapping[str, Value] | Mapping[int, Value]) -> dict[int, int]:
    """`values` go by name or id. As in Vulkan, one that the module lacks has no effect."""
    by_text = {str(key): value for key, value in values.items()}
    module = Module()
    try:
        read_into(module, spirv)
        numbers = spec_ids(module)
        keys = _keys_of(module, by_text, list(by_text))
        return {numbers[inst]: _bits(key, by_text[key], inst.result_type()) for inst, key in keys.items()}
    finally:
        module.release()


def _keys_of(module: Module, values: Mapping[str, Value], optional: Sequence[str]) -> dict[Inst, str]:
    """The constants that have a value, each with its key."""
    numbers = spec_ids(module)
    known = {str(number): number for number in numbers.values()}
    for name in module.names:
        if name.op == op.Name and name.args[0] in numbers:
            known[decode_string(name.literals)] = numbers[name.args[0]]
    chosen: dict[int, str] = {}
    for key in values:
        if key not in known and key not in optional:
            raise UsageError(f"there is no specialization constant {key}{did_you_mean(key, known)}")
        if key in known and chosen.setdefault(known[key], key) != key:
            raise UsageError(f"{chosen[known[key]]} and {key} are the same specialization constant")
    return {inst: chosen[number] for inst, number in numbers.items() if number in chosen}


def _freeze(module: Module, values: Mapping[str, Value], optional: Sequence[str]) -> list[Inst]:
    frozen = _keys_of(module, values, optional)
    marks = {inst.decoration(Decoration.SpecId) for inst in frozen}
    module.annotations = [annotation for annotation in module.annotations if annotation not in marks]
    for inst, key in frozen.items():
        become_constant(inst, _bits(key, values[key], inst.result_type()))
    return list(frozen)


def _bits(key: str, value: Value, scalar_type: Inst) -> int:
    width = arithmetic_width(scalar_type)
    if scalar_type.op == op.TypeFloat:
        wanted = f"a {scalar_type.literals[0]}-bit float"
        if width and not isinstance(value, bool | str):
            with suppress(OverflowError, TypeError):
                return from_float(float(value), width)
    else:
        lowest = -(1 << width - 1) if width > 1 and scalar_type.literals[1] else 0
        wanted = f"an integer from {lowest} to {lowest + (1 << width) - 1}" if width > 1 else "true or false"
        with suppress(OverflowError, TypeError, ValueError):
            if value == int(value) and lowest <= int(value) < lowest + (1 << width):
                return int(value) & (1 << width) - 1
    spelling = str(value).lower() if isinstance(value, bool) else str(value)
    raise UsageError(f"the specialization constant {key} is {wanted}, and cannot be {spelling[:80]}")
