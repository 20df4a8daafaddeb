"""Target environments, named as spirv-val names them: `vulkan1.2 --scalar-block-layout`."""

from functools import lru_cache
from typing import NamedTuple

from wavec.errors import UsageError

NEWEST = "vulkan1.4"

# The Vulkan version (0 for the universal environments) and the newest SPIR-V that each accepts, as header words.
_VERSIONS = {
    **{f"spv1.{minor}": (0, 0x10000 | minor << 8) for minor in range(7)},
    "vulkan1.0": (0x10000, 0x10000),
    "vulkan1.1": (0x10100, 0x10300),
    "vulkan1.1spv1.4": (0x10100, 0x10400),
    "vulkan1.2": (0x10200, 0x10500),
    "vulkan1.3": (0x10300, 0x10600),
    "vulkan1.4": (0x10400, 0x10600),
}
LAYOUT_FLAGS = (
    "--relax-block-layout",
    "--uniform-buffer-standard-layout",
    "--scalar-block-layout",
    "--workgroup-scalar-block-layout",
    "--skip-block-layout",
    "--allow-localsizeid",
)


class Environment(NamedTuple):
    name: str
    vulkan_version: int
    spirv_version: int
    flags: frozenset[str]

    @property
    def canonical(self) -> str:
        """One spelling for all the ways to write this environment."""
        return " ".join([self.name, *sorted(self.flags)])


@lru_cache(maxsize=64)
def parse_environment(text: str | None) -> Environment:
    words = (text or "").lower().split()
    names = [word for word in words if not word.startswith("-")] or [NEWEST]
    flags = frozenset(word for word in words if word.startswith("-"))
    if len(names) > 1 or names[0] not in _VERSIONS:
        raise UsageError(f"unknown environment {' '.join(names)!r}; choose one of {', '.join(_VERSIONS)}")
    if unknown := sorted(flags.difference(LAYOUT_FLAGS)):
        raise UsageError(f"unknown environment flag {unknown[0]!r}; choose from {', '.join(LAYOUT_FLAGS)}")
    return Environment(names[0], *_VERSIONS[names[0]], flags)
