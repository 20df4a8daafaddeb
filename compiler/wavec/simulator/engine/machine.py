"""All the state of a run. `entry` sets it up."""

from typing import Final

from wavec.simulator.engine.native import F64s, I64s, U8s, U16s, U32s, U64s, i64, u64

MAX_LANES: Final = 128
MAX_DEPTH: Final = 256
MAX_PARAMETERS: Final = 192


class Machine:
    # The code.
    code: I64s
    lists: I64s
    constants: U64s  # For each, its row, its head and its value.
    constant_count: i64
    row_count: i64
    shared_bytes: i64
    shared_is_zeroed: bool
    scratch_bytes: i64
    granule_shift: i64  # Races are tracked in pieces of 2 ** this many bytes.

    # The dispatch or draw. A group is a workgroup, a patch, or as many other invocations as fill waves and quads.
    placement: i64
    wave_size: i64
    width: i64  # The lanes of a wave that can hold an invocation.
    wave_count: i64
    group_size: i64
    sizes: I64s  # Of a workgroup and of the dispatch, by axis.
    invocations: i64
    covered: U8s
    has_fates: bool  # Whether `covered` and `fates` have an entry for each invocation.
    quads_per_row: i64
    pixel_x: i64
    pixel_y: i64
    has_integer_pixels: bool
    instances: i64
    size_taint: u64
    backwards: bool

    # The options.
    step_limit: i64
    work_limit: i64
    finds_races: bool
    is_strict: bool
    stops_at_harm: bool
    poisons_nans: bool
    counts_lines: bool
    noise: i64
    suspect: u64
    suspect_time: i64

    # The group that is running.
    group: i64
    group_start: i64  # Lanes are numbered over the whole run, from 1.
    clock: i64  # Counts barriers.
    group_barrier: i64
    settled: i64  # Any write to shared memory before this time is ordered before all that follows, and visible.
    slots_used: i64
    shared_taint: u64
    waves: I64s
    lane_table: I64s
    all_heads: U64s
    all_cells: U64s
    all_poison: U32s

    # The wave that is running.
    wave: i64
    state: I64s
    at: i64
    heads: U64s
    cells: U64s
    poison: U32s
    active: I64s  # The active lanes, in order.
    count: i64
    alive_count: i64
    is_whole: bool  # Whether no lane that is still alive is inactive.
    is_active: I64s
    is_alive: I64s
    is_live: I64s  # Neither a helper nor discarded.
    waits_at: I64s
    position: I64s  # In the group.
    faults: I64s
    emitted: I64s
    every_lane: I64s
    result: U64s
    spoil: U32s
    indexes: I64s

    # Memory. Shared and scratch memory come first in the pool, and then the pages.
    regions: I64s
    region_count: i64
    entries: I64s
    given: U8s
    address_map: U64s  # For each buffer that has a device address: that, and its own.
    mapped_count: i64
    data: U8s
    data16: U16s
    data32: U32s
    status: U8s
    status16: U16s
    status32: U32s
    supplied: U8s
    writes: U64s
    reads: U64s
    scratch_start: i64
    pages_start: i64
    page_keys: U64s
    page_count: i64
    page_limit: i64
    page_table: U32s
    table_mask: u64
    last_key: u64
    last_page: i64

    # What a step leaves for its caller.
    region: i64
    address: u64
    spoiled: i64
    is_undefined: bool
    numbers: F64s
    integers: I64s
    gathered: U64s

    # Made-up inputs.
    invents: bool
    seed: u64
    draws: F64s
    hints: U64s
    guesses_addresses: bool
    parameters: U64s  # For each, its address, type and value.
    parameter_count: i64
    noted_counts: I64s  # By source, the parameters that were not at a fixed place.

    # What the run has shown.
    ending: i64
    steps: i64
    work: i64
    cycles: i64
    lines: i64
    polls: i64
    visits: I64s  # For each block, its waves and its lanes.
    watches: U64s
    failed_claims: U8s
    records: I64s
    fates: I64s
    late_address: u64
    late_time: i64

    # A comparison of the memory above with what another run left.
    expected_data: U8s
    expected_status: U8s
    ulps: i64
    found: U64s
    found_count: i64
    found_limit: i64
