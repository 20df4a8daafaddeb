"""What the rules report, and how that is traced back to the input."""

from __future__ import annotations

from typing import Final, final

from wavec.analysis.divergence.analysis import Divergence
from wavec.ir.core import Inst, Location
from wavec.ir.module import Module
from wavec.ir.operands import target_of
from wavec.ir.source import printable, source_of
from wavec.records.findings import Cause, Finding, Level
from wavec.spirv import op
from wavec.text.disassembler import instruction_texts

MAX_FINDINGS_PER_RULE: Final = 100
_MAX_CAUSES: Final = 12
_MAX_NAME: Final = 100
_THROUGH_VARIABLE: Final = "it uses a value that depends on which way a divergent branch went"

Link = tuple[Inst, str]
"""An instruction, and a reason that completes "because"."""


def divergence_chain(divergence: Divergence, start: Inst) -> list[Link]:
    links: list[Link] = []
    inst: Inst | None = start
    while inst is not None and (cause := divergence.cause(inst)) is not None:
        links.append((inst, cause.reason))
        inst = cause.source
    return links


@final
class _Hit:
    def __init__(self, code: str, level: Level, message: str, origin: Inst, links: list[Link]) -> None:
        self.code = code
        self.level: Level = level
        self.message = message
        self.origin = origin
        self.links = links


@final
class Hits:
    """Make it before passes change the module. A function that is inlined twice still gives each finding once."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._names = {target_of(inst): inst.literals for inst in module.names if inst.op == op.Name}
        self._sources: dict[Inst, tuple[str | None, int | None]] = {}
        location: Location | None = None
        source: tuple[str | None, int | None] = (None, None)
        for inst in module.input:
            if inst.block is not None and inst.location is not None:
                if inst.location is not location:
                    location, source = inst.location, source_of(inst)
                self._sources[inst] = source
        self._origins: dict[Location, Inst] = {}
        self._hits: list[_Hit] = []
        self._seen: set[tuple[str, int]] = set()
        self._counts: dict[str, int] = {}
        self._first_with_cause: dict[tuple[str, object], Inst] = {}
        self._repeats: dict[tuple[str, Inst], int] = {}

    def tag_instructions(self) -> None:
        """Passes hand an instruction's location on to its copies, so one that is its own marks them all."""
        for inst in self._module.input:
            if inst.block is not None:
                tag = inst.location = Location(None, None, None)
                self._origins[tag] = inst

    def name_of(self, variable: Inst) -> str:
        """A block without an instance name goes by its type's."""
        name = self._name(variable)
        content = variable.result_type()
        while not name and content.args and content.op != op.TypeStruct:
            content = content.args[0]
            name = self._name(content)
        return name or f"%{variable.id}"

    def _name(self, inst: Inst) -> str:
        words = self._names.get(inst)
        return "" if words is None else "".join([char for char in printable(words)[:_MAX_NAME] if char.isprintable()])

    def wants(self, code: str, inst: Inst, cause: object = None) -> bool:
        """Counts a fault, and says whether to `add` it. Of those with an equal `cause`, only the first is a finding."""
        origin = self._origin(inst)
        if origin is None or (code, origin.index) in self._seen:
            return False
        self._seen.add((code, origin.index))
        if cause is not None:
            first = self._first_with_cause.setdefault((code, cause), origin)
            if first is not origin:
                self._repeats[code, first] = self._repeats.get((code, first), 0) + 1
                return False
        count = self._counts[code] = self._counts.get(code, 0) + 1
        return count <= MAX_FINDINGS_PER_RULE

    def add(self, code: str, level: Level, message: str, inst: Inst, links: list[Link]) -> None:
        origin = self._origin(inst)
        assert origin is not None
        self._hits.append(_Hit(code, level, message, origin, self._in_input(links)))

    def in_input(self, inst: Inst) -> Inst:
        """The instruction of the input that `inst` is a copy of, or else `inst`."""
        return self._origin(inst) or inst

    def place(self, inst: Inst) -> str:
        """The source line, or else the word of the input."""
        origin = self.in_input(inst)
        file, line = self._source(origin)
        return f"word {origin.offset}" if line is None else f"{file or '<source>'}:{line}"

    def has_line(self, inst: Inst) -> bool:
        return self._source(self.in_input(inst))[1] is not None

    def _origin(self, inst: Inst) -> Inst | None:
        location = inst.location
        return None if location is None else self._origins.get(location)

    def _in_input(self, links: list[Link]) -> list[Link]:
        """Steps that merely pass a value on are left out of a long chain, and so are those that passes made up."""
        kept: list[Link] = []
        for inst, reason in links:
            origin = self._origin(inst)
            if origin is not None and (not kept or kept[-1][0] is not origin):
                kept.append((origin, reason))
            elif kept and not _passes_on(reason):
                kept[-1] = (kept[-1][0], reason if inst.op != op.Phi else _THROUGH_VARIABLE)
        if len(kept) > _MAX_CAUSES:
            kept = kept[:2] + [link for link in kept[2:-2] if not _passes_on(link[1])] + kept[-2:]
        return kept if len(kept) <= _MAX_CAUSES else kept[: _MAX_CAUSES // 2] + kept[-_MAX_CAUSES // 2 :]

    def findings(self) -> list[Finding]:
        """In the order of the module."""
        if not self._hits:
            return []
        self._hits.sort(key=lambda hit: hit.origin.offset)
        shown = [hit.origin for hit in self._hits] + [link[0] for hit in self._hits for link in hit.links]
        texts = instruction_texts(self._module.words, [inst.offset for inst in shown])
        last = {hit.code: hit for hit in self._hits}
        found: list[Finding] = []
        for hit in self._hits:
            causes: list[Cause] = []
            for inst, reason in hit.links:
                file, line = self._source(inst)
                text = texts[inst.offset]
                causes.append(
                    Cause(reason=reason, offset=inst.offset, instruction=text, source_file=file, source_line=line)
                )
            unlisted = self._counts[hit.code] - MAX_FINDINGS_PER_RULE if last[hit.code] is hit else 0
            repeats = self._repeats.get((hit.code, hit.origin), 0)
            message = hit.message + (f" (and {repeats} more for the same cause)" if repeats else "")
            file, line = self._source(hit.origin)
            found.append(
                Finding(
                    code=hit.code,
                    level=hit.level,
                    message=message + (f" ({unlisted} more of this rule are not listed)" if unlisted > 0 else ""),
                    offset=hit.origin.offset,
                    instruction=texts[hit.origin.offset],
                    source_file=file,
                    source_line=line,
                    causes=tuple(causes),
                )
            )
        return found

    def _source(self, inst: Inst) -> tuple[str | None, int | None]:
        return self._sources[inst] if inst in self._sources else (None, None)


def _passes_on(reason: str) -> bool:
    return reason.startswith("an operand") and "loop" not in reason
