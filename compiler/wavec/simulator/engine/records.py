"""What `entry` takes and gives. Tables are bytes, in the forms that `isa` describes."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True, slots=True)
class Binary:
    words: bytes
    lists: bytes
    constants: bytes
    row_count: int
    block_count: int
    watch_count: int
    claim_count: int
    shared_bytes: int
    shared_is_zeroed: bool
    scratch_bytes: int
    smallest_write: int
    """1, 2 or 4 bytes, among the writes that can race."""
    makes_addresses: bool
    """Whether it turns integers into pointers."""
    counts_lines: bool


@dataclass(frozen=True, kw_only=True, slots=True)
class Grid:
    placement: int
    wave_size: int
    width: int
    wave_count: int
    group_size: int
    instances: int
    size_taint: int
    has_integer_pixels: bool


@dataclass(frozen=True, kw_only=True, slots=True)
class Options:
    step_budget: int = 2_000_000
    """The instructions that any one wave may run."""
    work_budget: int = 1 << 62
    """For the whole run. A unit is about a nanosecond, but it is counted, so it is the same on every machine."""
    detect_races: bool = False
    is_strict: bool = False
    """Whether coherent accesses must be ordered too, and a barrier must make the writes before it visible."""
    stops_at_harm: bool = False
    """Whether a harmful fault ends the run, if it is of workgroups."""
    suspect: tuple[int, int] = (0, 0)
    """The `late_write` of an earlier run. The reads that it raced with give undefined values."""
    poison_nans: bool = False
    """Whether a NaN that a float operation gives is undefined."""
    noise: int = 0
    """Any other number rounds the float operations that are not precise in another way."""


@dataclass(slots=True)
class Pages:
    """The memory that a run touched."""

    keys: bytes = b""
    data: bytes = b""
    status: bytes = b""
    supplied: bytes = b""
    """What the bytes that were inputs held at first."""


@dataclass(kw_only=True, slots=True)
class Launch:
    code: Binary
    grid: Grid
    options: Options
    groups: Iterable[int]
    sizes: bytes
    invocations: int
    covered: bytes
    backwards: bool
    screen: tuple[int, int, int]
    regions: bytes
    entries: bytes
    given: bytes
    address_map: bytes
    page_limit: int
    seed: int
    draws: bytes
    hints: bytes
    settings: bytes
    """For each, an address, a size and the bits."""
    recorded: Pages


@dataclass(slots=True)
class Readings:
    pages: Pages = field(default_factory=Pages)
    defined_bytes: int = 0
    """Of the results that it wrote."""
    undefined_bytes: int = 0
    ending: int = 0
    steps: int = 0
    work: int = 0
    cycles: int = 0
    lines: int = 0
    polls: int = 0
    """The reads of coherent memory in the last wave's last turn."""
    late_write: tuple[int, int] = (0, 0)
    visits: "array[int]" = field(init=False)
    watches: bytes = b""
    failed_claims: bytes = b""
    records: "array[int]" = field(init=False)
    fates: bytes = b""
    parameters: "array[int]" = field(init=False)
