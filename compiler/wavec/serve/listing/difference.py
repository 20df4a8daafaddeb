"""The difference of two modules, apart from the numbers of their ids.

One new instruction renumbers all later ids. So the old module's ids take the names of their counterparts, and then
whole lines are compared. No two ids get one name, so lines that read the same use the same values.
"""

from collections.abc import Iterable
from difflib import SequenceMatcher

from wavec.serve.listing.id_pairing import pair_ids
from wavec.serve.listing.instructions import disassembly, parse
from wavec.serve.messages import Row

_CONTEXT_LINES = 3
_ONLY_IN_BASE = ".base"  # No name in a disassembly has a dot.


def difference(old_spirv: bytes, new_spirv: bytes) -> list[Row]:
    (old_version, old_texts), (new_version, new_texts) = disassembly(old_spirv), disassembly(new_spirv)
    before, after = [*map(parse, old_texts)], [*map(parse, new_texts)]
    in_use = {name for inst in after for name in (inst.result, *inst.operands) if name}
    names = {name: name + _ONLY_IN_BASE for name in in_use} | pair_ids(before, after)
    old_numbers, old = _lines(old_version, (inst.renamed(names) for inst in before))
    new_numbers, new = _lines(new_version, new_texts)
    rows: list[Row] = []
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT_LINES):
        if rows:
            rows.append(Row("", "gap"))
        for tag, old_start, old_end, start, end in hunk:
            if tag == "equal":
                shift = old_start - start
                rows += [Row(new[at], "same", old_numbers[at + shift], new_numbers[at]) for at in range(start, end)]
            else:
                rows += [Row(old[at], "removed", old=old_numbers[at]) for at in range(old_start, old_end)]
                rows += [Row(new[at], "added", new=new_numbers[at]) for at in range(start, end)]
    return rows


def _lines(version: str, instructions: Iterable[str]) -> tuple[list[int | None], list[str]]:
    """An instruction that holds source text has several lines, all with its number."""
    lines = [(number, line) for number, text in enumerate(instructions, 1) for line in text.split("\n")]
    return [None, *(number for number, _ in lines)], [version, *(line for _, line in lines)]
