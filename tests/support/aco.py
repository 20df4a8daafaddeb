"""Figures from Mesa's ACO compiler, which lie in reference/aco.csv beside the corpus."""

import csv
from unittest import SkipTest

from support import corpus


def rows() -> list[dict[str, str]]:
    path = corpus.root().resolve().parent / "reference" / "aco.csv"
    if not path.is_file():
        raise SkipTest(f"{path} is missing")
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
