"""Reports for people: for a terminal, and as Markdown for a pull request."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from wavemill.model.comparisons import Comparison
from wavemill.model.text import printable
from wavemill.reports.sections import Section, facts, sections

_PLAIN_CODE = re.compile(r"[\w:~.{}#() ]+", re.ASCII)
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$!#]")
# Escaped or not, hosts make links, notifications and pictures of these. A space of no width after each breaks that up.
_HOSTS_MARKUP = re.compile(
    r"""
    [@#] | [!~&$^%](?=[\w"])                      # Mentions and references
    | (?<=(?i:gh))-(?=\d) | (?<=[A-Z]{2})-(?=\d)  # Issues, also those of other trackers
    | :(?=//|\d|[\w+-]{1,64}:) | (?<=(?i:www))\.  # Addresses, epic:1, and the emoji in a::x::b
    | [{\[](?=[\[+-])                             # GitLab's inline diffs and wiki links
    | ^(?=[\s/]|[-+=:]+(?:\s|$)|[-+=:]{2}|\d+[.)](?:\s|$))  # What would start a block, or a quick action
    """,
    re.VERBOSE,
)


def as_text(comparison: Comparison) -> Iterator[str]:
    gate = comparison.gate
    lines = [f"{gate.outcome.upper()}: {gate.headline}"]
    if gate.reproduce:
        lines.append(f"To reproduce: {gate.reproduce}")
    if comparison.url:
        lines.append(f"Dashboard: {comparison.url}")
    for section in sections(comparison):
        lines += ["", *text_table(section)]
    lines += ["", f"Comparison {comparison.id} (project {comparison.head.project})", *facts(comparison)]
    return (f"{printable(line)}\n" for line in lines)


def text_table(section: Section) -> Iterator[str]:
    rows = [section.headings, *([printable(cell) for cell in row] for row in section.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield section.title
    for row in rows:
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def as_markdown(comparison: Comparison, *, store_is_kept: bool = True) -> Iterator[str]:
    gate = comparison.gate
    yield f"**{gate.outcome.upper()}:** {escaped(gate.headline)}\n"
    if gate.reproduce:
        yield f"\nTo reproduce:\n\n    {printable(gate.reproduce)}\n"
    if comparison.url:
        yield f"\n[Open it on the dashboard]({quote(comparison.url, safe=':/[]%')})\n"
    for title, headings, rows, starts_with_code in sections(comparison):
        yield f"\n### {escaped(title)}\n\n| {' | '.join(map(escaped, headings))} |\n|{' --- |' * len(headings)}\n"
        for first, *others in rows:
            is_code = starts_with_code and _PLAIN_CODE.fullmatch(first)
            yield f"| {' | '.join([f'`{first}`' if is_code else escaped(first), *map(escaped, others)])} |\n"
    yield f"\n### Comparison {comparison.id}\n\n"
    yield from (f"- {escaped(fact)}\n" for fact in facts(comparison, store_is_kept=store_is_kept))


def escaped(text: str) -> str:
    """As text on one line of Markdown."""
    broken_up = _HOSTS_MARKUP.sub("\\g<0>\u200b", printable(text))
    return _MARKUP.sub(r"\\\g<0>", broken_up).replace("\u200b", "&#8203;")
