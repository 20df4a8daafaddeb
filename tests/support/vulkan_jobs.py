"""What `support.lavapipe` asks of its child process. Vulkan's enumerants are given by the ends of their names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

Binding = tuple[int, int]

UNTOUCHED = b"\x5a\xa5\xc3\x3c"
"""Each word of an attachment, or of the buffer for transform feedback, before a draw."""


@dataclass(frozen=True)
class Stage:
    name: str
    spirv: bytes
    entry_point: str = "main"


@dataclass(frozen=True, kw_only=True)
class Sampling:
    filter: str
    address_mode: str
    compare_op: str | None


@dataclass(frozen=True, kw_only=True)
class Element:
    """A buffer has only `data`, a texel buffer a `format` too, and a sampler only `sampling`."""

    data: bytes = b""
    format: str = ""
    view: str = ""
    extent: tuple[int, int, int, int] = (1, 1, 1, 1)
    """Width, height, depth and layers."""
    levels: int = 1
    sampling: Sampling | None = None


@dataclass(frozen=True)
class Descriptor:
    type: str
    elements: Sequence[Element]


@dataclass(frozen=True, kw_only=True)
class Draw:
    topology: str
    attributes: Mapping[int, tuple[str, bytes]]
    """By location, a format of 16 bytes and the values."""
    batch_size: int
    """The vertices of each draw call."""
    batch_count: int
    captured_bytes: int = 0
    """The room for transform feedback. Without any, batch `n` is rasterised on the two by two pixels at `quads[n]`."""
    quads: Sequence[tuple[int, int]] = ()
    attachments: Mapping[int, str] = field(default_factory=dict)
    """Formats of 16 bytes by location. There is always a depth attachment too."""


@dataclass(frozen=True, kw_only=True)
class Job:
    stages: Sequence[Stage]
    descriptors: Mapping[Binding, Descriptor]
    push_constants: bytes = b""
    addresses: Sequence[Binding] = ()
    """The device addresses of these buffers are appended to the push constants."""
    spec_constants: Mapping[int, bytes] = field(default_factory=dict)
    groups: tuple[int, int, int] = (1, 1, 1)
    draw: Draw | None = None


@dataclass(kw_only=True)
class Results:
    stored: dict[Binding, list[bytes]] = field(default_factory=dict)
    """Every buffer and storage image."""
    captured: bytes = b""
    screen: tuple[int, int] = (0, 0)
    attachments: dict[int, bytes] = field(default_factory=dict)
    depth: bytes = b""
