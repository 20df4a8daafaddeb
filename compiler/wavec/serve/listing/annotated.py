"""A module's instructions, each with its divergence and the pressure of its block."""

from wavec.driver.analyze import Report
from wavec.serve.listing.instructions import disassembly
from wavec.serve.messages import Listing, Row
from wavec.targets.target import Target


def annotated(spirv: bytes, target: Target | None) -> list[Row]:
    """With no `target` it gives only the text, for which the module need not be valid."""
    rows = [Row(text) for text in disassembly(spirv)[1]]  # The report cuts long instructions short.
    if target is None:
        return rows
    report = Report(spirv, target, "subgroup")
    numbers = {offset: number for number, offset in enumerate(report.lines, 1)}
    pressures = {block.label: block.pressure for block in report.blocks}
    pressure = None
    for row, line in zip(rows, report.lines.values(), strict=True):
        row.starts_block = line.text.endswith(" = OpLabel")
        if row.starts_block or line.text == "OpFunctionEnd":
            pressure = pressures.get(line.name or "")
        row.kind, row.reason, row.source, row.pressure = line.kind, line.reason, numbers.get(line.source or 0), pressure
    return rows


def page_of(rows: list[Row], start: int, limit: int) -> Listing:
    first_code = 0
    if any(row.starts_block for row in rows):
        first_code = next(place for place, row in enumerate(rows) if row.text.split()[1:3] == ["=", "OpFunction"])
    return Listing(
        rows=rows[start : start + limit],
        count=len(rows),
        added=sum(row.kind == "added" for row in rows),
        removed=sum(row.kind == "removed" for row in rows),
        highest=max((row.pressure["vector"] for row in rows if row.pressure), default=0),
        first_code=first_code,
    )
