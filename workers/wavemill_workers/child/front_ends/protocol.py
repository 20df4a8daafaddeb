"""What every front end takes and gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from wavec import Diagnostic
from wavec.serve.interface import parse_environment
from wavemill.inputs.sources.includes import Unresolved, resolve_include
from wavemill.inputs.sources.kinds import stage_in_pragma
from wavemill.inputs.sources.text import clean


@dataclass(frozen=True, kw_only=True)
class Source:
    """Paths are names within the submission, and nothing may be opened by them."""

    path: str
    files: Mapping[str, bytes]
    """By path, with the source itself. They have no byte order mark, are no UTF-16, and end their lines with LF."""
    include_folders: Sequence[str]
    defines: Mapping[str, str]
    language: str
    stage: str | None
    """It comes before all that the source says."""
    default_stage: str | None
    """From the name or the command line, for a source that says nothing."""
    entry_point: str | None
    env: str = "vulkan1.0"
    flags: Sequence[str]
    debug_info: bool
    """Without it, `OpLine` is still wanted. It is taken out of the module afterwards, with any source text."""

    def resolve(self, spelling: str, includer: str) -> str | Unresolved:
        """The path of the file that `includer` names so, with the quotes or brackets."""
        return resolve_include(
            spelling, includer, self.include_folders, lambda paths: next(filter(self.files.__contains__, paths), None)
        )

    @cached_property
    def likely_stage(self) -> str | None:
        """For a front end that cannot preprocess first, so that a `#pragma shader_stage` counts wherever it stands."""
        return self.stage or stage_in_pragma(clean(self.files[self.path])) or self.default_stage

    @property
    def versions(self) -> tuple[int, int]:
        """The minor versions of Vulkan and of SPIR-V. Vulkan 1.4 compiles as 1.3, which older front ends know too."""
        environment = parse_environment(self.env)
        spirv = environment.spirv_version >> 8 & 0xFF
        vulkan = environment.vulkan_version >> 8 & 0xFF if environment.vulkan_version else (0, 0, 0, 1, 1, 2, 3)[spirv]
        return min(vulkan, 3), spirv


class Module(NamedTuple):
    spirv: bytes
    warnings: list[Diagnostic]


class SourceError(Exception):
    """The source does not compile in this environment. The diagnostics have the code `PHASE`."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        self.diagnostics = diagnostics


class FrontEnd(Protocol):
    """It is made once in a child, from the path of its library or program. `OSError` is the machine's fault."""

    def compile(self, source: Source) -> Module:
        """Raises `SourceError`, or `RequestError` for what no other environment can mend, such as a bad flag."""
