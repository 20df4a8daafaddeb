"""Targets, and the tables that show results."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Column, Table


@dataclass(frozen=True)
class Check:
    """A target, which fails the run when it is missed."""

    claim: str
    measured: str
    met: bool


def show_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    figures = (Column(heading, justify="right") for heading in headings[1:])
    table = Table(headings[0], *figures, title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    Console(width=120, markup=False).print(table)


def show_checks(checks: Sequence[Check]) -> None:
    for check in checks:
        print(f"target {'met' if check.met else 'MISSED':6} {check.claim}: {check.measured}")
