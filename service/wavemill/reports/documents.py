"""Reports for people: for a terminal, and as Markdown for a pull request."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from wavemill.model.comparisons import Comparison
from wavemill.model.text import printable
from wavemill.reports.sections import Section, facts, sections

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$!#]")
# Hosts make links and notifications of addresses, mentions and references, escaped or not.
_LINK_STARTS = re.compile(r"(@|#|:(?=//)|(?<=www)\.)", re.IGNORECASE)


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


def as_markdown(comparison: Comparison) -> Iterator[str]:
    gate = comparison.gate
    yield f"**{gate.outcome.upper()}:** {_escaped(gate.headline)}\n"
    if gate.reproduce:
        yield f"\nTo reproduce:\n\n    {printable(gate.reproduce)}\n"
    if comparison.url:
        yield f"\n[Open it on the dashboard]({quote(comparison.url, safe=':/[]%')})\n"
    for title, headings, rows in sections(comparison):
        yield f"\n### {title}\n\n| {' | '.join(headings)} |\n|{' --- |' * len(headings)}\n"
        yield from (f"| {' | '.join(map(_escaped, row))} |\n" for row in rows)
    yield f"\n### Comparison {comparison.id}\n\n"
    yield from (f"- {_escaped(fact)}\n" for fact in facts(comparison))


def _escaped(text: str) -> str:
    return _LINK_STARTS.sub(r"\1&#8203;", _MARKUP.sub(r"\\\g<0>", printable(text)))
