"""Collects what the passes say."""

from typing import Final, final

from wavec.ir.core import Inst, Location
from wavec.ir.module import Module
from wavec.ir.operands import target_of
from wavec.ir.source import printable, source_of
from wavec.records.remarks import Remark
from wavec.spirv import op

MAX_REMARKS: Final = 1000


@final
class RemarkLog:
    """A pass that runs twice may decline twice for one reason, which is recorded once."""

    def __init__(self, module: Module) -> None:
        self.offered = 0
        self._remarks: dict[Remark, None] = {}
        self._dropped = 0
        self._names = {target_of(inst): inst.literals for inst in module.names if inst.op == op.Name}
        # Passes hand a location on to an instruction's copies, so one that is its own leads back to the input.
        self._offsets: dict[Location, int] = {}
        for function in module.defined_functions():
            for block in function.blocks:
                for inst in block.instructions():
                    if inst.location is None:
                        tag = inst.location = Location(None, None, None)
                        self._offsets[tag] = inst.offset

    def add(self, pass_name: str, subject: Inst | None, applied: bool, message: str) -> None:
        self.offered += 1
        if len(self._remarks) >= MAX_REMARKS:
            self._dropped += 1
            return
        located = None if subject is None else _located(subject)
        file, line = (None, None) if located is None else source_of(located)
        offset = None if located is None or located.location is None else self._offsets.get(located.location)
        name = None if subject is None else self._name(subject)
        remark = Remark(
            pass_name=pass_name,
            applied=applied,
            message=message,
            subject=name,
            source_file=file,
            source_line=line,
            offset=offset,
        )
        self._remarks[remark] = None

    def remarks(self) -> tuple[Remark, ...]:
        remarks = list(self._remarks)
        if self._dropped:
            remarks.append(Remark(pass_name="O", applied=False, message=f"{self._dropped} more remarks are not shown"))
        return tuple(remarks)

    def _name(self, inst: Inst) -> str | None:
        words = self._names.get(inst)
        name = "" if words is None else printable(words)[:100]
        return f"%{name or inst.id}" if name or inst.id else None


def _located(subject: Inst) -> Inst:
    """A block stands where its branch does."""
    block = subject.block
    return block.body_end() if subject.op == op.Label and block is not None and block.last is not None else subject
