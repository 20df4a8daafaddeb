"""The record of the subgroup size that an entry point's code depends on, which its pipeline must then ask for.

    OpSourceExtension "wavec requiredSubgroupSize=32 for compute main"

That instruction is in every version of SPIR-V, needs no capability or extension, and means nothing to a driver. A
record that names no entry point holds for all of them, including those that an exported function is linked into.
"""

from __future__ import annotations

from typing import Final

from wavec.errors import malformed
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.spirv import op
from wavec.spirv.words import decode_string, encode_string
from wavec.targets.target import Target

RECORD_PREFIX: Final = "wavec requiredSubgroupSize="
EVERY_ENTRY_POINT: Final = ""
_CODE: Final = "target.subgroup-size"
_SIZES: Final = {str(1 << power): 1 << power for power in range(8)}


def is_record(inst: Inst) -> bool:
    return inst.op == op.SourceExtension and decode_string(inst.literals).startswith(RECORD_PREFIX)


def required_size(module: Module) -> int | None:
    """The size that any of the module's code requires."""
    found: int | None = None
    for inst in module.sources:
        if is_record(inst):
            size = _SIZES.get(_parts(inst)[0])
            if size is None:
                raise malformed(_CODE, inst.offset, "the recorded requiredSubgroupSize is no power of two up to 128")
            if found is not None and size != found:
                raise malformed(_CODE, inst.offset, f"the recorded requiredSubgroupSize is both {found} and {size}")
            found = size
    return found


def check_target(module: Module, target: Target) -> None:
    size = required_size(module)
    if size is not None and size != target.wave_size:
        message = (
            f"the module was compiled for a subgroup size of {size} (requiredSubgroupSize), and {target.name} has "
            f"{target.wave_size}: start from the original module, or name a target of that size"
        )
        raise malformed(_CODE, next(inst.offset for inst in module.sources if is_record(inst)), message)


def recorded_subjects(module: Module) -> set[str]:
    return {_parts(inst)[1] for inst in module.sources if is_record(inst)}


def _parts(record: Inst) -> tuple[str, str]:
    size, _, subject = decode_string(record.literals)[len(RECORD_PREFIX) :].partition(" for ")
    return size, subject


def record_size(module: Module, subjects: list[str], size: int) -> None:
    known = recorded_subjects(module)
    for subject in subjects:
        if subject not in known:
            known.add(subject)
            text = f"{RECORD_PREFIX}{size} for {subject}" if subject else f"{RECORD_PREFIX}{size}"
            module.sources.append(module.new(op.SourceExtension, None, [], encode_string(text)))
