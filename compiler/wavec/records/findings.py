"""What the lint reports, and its rules."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["warning", "note"]

DIVERGENT_DERIVATIVE = "divergent-derivative"
DIVERGENT_BARRIER = "divergent-barrier"
DIVERGENT_DESCRIPTOR_INDEX = "divergent-descriptor-index"
BINDING_CLASH = "binding-clash"
UNCOALESCED_ACCESS = "uncoalesced-access"
WAVE_SIZE_DEPENDENCE = "wave-size-dependence"
UNDEFINED_BEHAVIOUR = "undefined-behaviour"


@dataclass(frozen=True, kw_only=True)
class Cause:
    """One link in the chain that leads to a finding."""

    reason: str
    offset: int
    """The word of the input at which the instruction starts."""
    instruction: str
    source_file: str | None = None
    source_line: int | None = None


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something that is valid SPIR-V, but probably wrong or slow."""

    code: str
    """The rule's stable name, such as `divergent-barrier`."""
    level: Level
    """A warning if results may be wrong; a note if it only costs time, or matters on few devices."""
    message: str
    offset: int
    """The word of the input at which the instruction starts."""
    instruction: str
    source_file: str | None = None
    source_line: int | None = None
    causes: tuple[Cause, ...] = ()
    """From the nearest to the root."""

    def __str__(self) -> str:
        lines = [f"{_place(self)}: {self.level}: {self.message} [{self.code}]", f"    {self.instruction}"]
        for cause in self.causes:
            lines += [f"  {_place(cause)}: because {cause.reason}", f"    {cause.instruction}"]
        return "\n".join(lines)


@dataclass(frozen=True, kw_only=True)
class Lint:
    """What the lint made of one module."""

    findings: tuple[Finding, ...] = ()
    unchecked: tuple[str, ...] = ()
    """What a rule could not judge, and why."""
    error: str | None = None
    """A fault in the lint itself. The lack of findings then says nothing."""
    seconds: float = 0.0
    """CPU time."""


def _place(item: Finding | Cause) -> str:
    if item.source_line is None:
        return f"word {item.offset}"
    return f"{item.source_file or '<source>'}:{item.source_line}"


@dataclass(frozen=True)
class RuleDescription:
    level: Level
    summary: str
    advice: str


RULES = {
    DIVERGENT_DERIVATIVE: RuleDescription(
        "warning",
        "A derivative or implicit-LOD sample runs in only some lanes of a quad.",
        "Take the sample or its derivatives before the branch, give an explicit level, or demote in place of a kill.",
    ),
    DIVERGENT_BARRIER: RuleDescription(
        "warning",
        "A barrier is reached by only some invocations of a workgroup.",
        "Move the barrier out of the branch, and let invocations with no work skip the work rather than return.",
    ),
    DIVERGENT_DESCRIPTOR_INDEX: RuleDescription(
        "warning",
        "A descriptor is chosen by an index that may diverge, without NonUniform.",
        "Wrap it in nonuniformEXT (GLSL) or NonUniformResourceIndex (HLSL).",
    ),
    BINDING_CLASH: RuleDescription(
        "warning",
        "An entry point uses two resources of different kinds on one binding.",
        "Give each its own binding. In HLSL use [[vk::binding]], or shift registers as with -fvk-t-shift.",
    ),
    UNCOALESCED_ACCESS: RuleDescription(
        "note",
        "In a loop, each lane walks along a long row of its own in a buffer.",
        "Lay the data out, or split the work, so that neighbouring lanes take neighbouring elements.",
    ),
    WAVE_SIZE_DEPENDENCE: RuleDescription(
        "warning",
        "The same inputs give different results in waves of 32 and of 64 lanes.",
        "Go by the subgroup size and count that the device gives, or require one size in the pipeline.",
    ),
    UNDEFINED_BEHAVIOUR: RuleDescription(
        "warning",
        "A run meets undefined behaviour or a data race in which no input has a part.",
        "Bound the index, give the variable a first value, or put a barrier between the accesses.",
    ),
}
