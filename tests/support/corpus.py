"""The third-party corpus that WAVEMILL_CORPUS points at. Its README describes the fields.

Without it these functions raise `SkipTest`. Called at import, that skips the whole test file.
"""

import csv
import functools
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import SkipTest

from support import tools

VERDICTS_VERSION = (2026, 2)
"""The SPIRV-Tools that judged the corpus. An older one refuses modules that use later extensions."""
_REFUSED_SINCE = {
    "asm/spirv-cross/shaders-hlsl-no-opt/asm/packing/cbuffer-hard-packing.asm.frag.spvasm",
    "aggressive_dead_code_elim_test.PartiallyDeadGroupMemberDecorate",
    "aggressive_dead_code_elim_test.PartiallyDeadGroupMemberDecorateDifferentGroupDecorate",
}
"""Recorded as valid, and refused by the present reference. They are left out."""


@dataclass(frozen=True)
class Module:
    """A row of the manifest."""

    path: str
    source: str
    stages: tuple[str, ...]
    spirv_version: str
    instructions: int
    loops: int
    env: str
    message: str
    opt_instructions: int | None

    @property
    def valid(self) -> bool:
        return self.env != "invalid"

    @property
    def file(self) -> Path:
        return root() / self.path

    def spirv(self) -> bytes:
        """The binary, which spirv-as makes for a file of asm/."""
        if self.path.startswith("real/"):
            return self.file.read_bytes()
        return tools.assemble(self.file.read_text(encoding="utf-8"), f"spv{self.spirv_version}")


@dataclass(frozen=True)
class Case:
    """A line of a file in suite/."""

    name: str
    text: str
    env: str
    valid: bool
    message: str
    peer: dict[str, Any] | None

    def spirv(self) -> bytes:
        return tools.assemble(self.text, self.env)


def root() -> Path:
    if not (setting := os.environ.get("WAVEMILL_CORPUS")):
        raise SkipTest("WAVEMILL_CORPUS is not set")
    if not Path(setting, "manifest.csv").is_file():
        raise SkipTest(f"WAVEMILL_CORPUS is {setting}, which has no manifest.csv")
    tools.require("spirv-val", VERDICTS_VERSION)
    return Path(setting)


def modules(prefix: str = "", *, valid: bool | None = None) -> list[Module]:
    """The rows whose path starts with `prefix`, such as `real/` or `asm/naga`."""
    return [row for row in _manifest() if row.path.startswith(prefix) and valid in (None, row.valid)]


def suite(name: str, *, valid: bool | None = None) -> list[Case]:
    """The cases of `opt`, `val` or `mutants`."""
    return [case for case in _suite(name) if valid in (None, case.valid)]


@functools.cache
def _manifest() -> list[Module]:
    with (root() / "manifest.csv").open(newline="", encoding="utf-8") as file:
        return [
            Module(
                path=row["path"],
                source=row["source"],
                stages=tuple(row["stages"].split("+")),
                spirv_version=row["spirv_version"],
                instructions=int(row["instructions"]),
                loops=int(row["loops"]),
                env=row["env"],
                message=row["message"],
                opt_instructions=int(row["opt_instructions"]) if row["opt_instructions"] else None,
            )
            for row in csv.DictReader(file)
            if row["path"] not in _REFUSED_SINCE
        ]


@functools.cache
def _suite(name: str) -> list[Case]:
    with (root() / "suite" / f"{name}.jsonl").open(encoding="utf-8") as file:
        return [
            Case(row["name"], row["text"], row["env"], row["valid"], row["message"], row.get("peer"))
            for row in map(json.loads, file)
            if row["name"] not in _REFUSED_SINCE
        ]
