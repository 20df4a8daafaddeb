"""The engine as Python sees it. Its arguments must agree with one another, since compiled code checks no index."""

from array import array
from mmap import mmap
from typing import TYPE_CHECKING

from wavec.simulator.engine import isa
from wavec.simulator.engine.comparing import compare_page, count_written, holds_results
from wavec.simulator.engine.groups import run_group
from wavec.simulator.engine.machine import MAX_LANES, MAX_PARAMETERS, Machine
from wavec.simulator.engine.native import (
    copy_u8s,
    f64s,
    fill_u8s,
    i64,
    i64s,
    u8s,
    u16s,
    u32s,
    u64,
    u64s,
)
from wavec.simulator.engine.pages import find_page, page_for, supply
from wavec.simulator.engine.texels import NUMBER_COUNT
from wavec.simulator.engine.waves import LANE_COLUMNS, WAVE_WORDS

if TYPE_CHECKING:
    from wavec.simulator.engine.records import Launch, Pages, Readings


class Engine:
    """It keeps its memory from run to run, since fresh pages would cost more than a small run does."""

    machine: Machine
    storage: dict[str, mmap]

    def __init__(self) -> None:
        self.machine = m = Machine()
        self.storage = {}
        m.every_lane = i64s(self._room("every lane", 8 * MAX_LANES))
        for lane in range(MAX_LANES):
            m.every_lane[lane] = lane
        m.indexes = i64s(self._room("indexes", 8 * MAX_LANES))
        m.numbers = f64s(self._room("numbers", 8 * NUMBER_COUNT))
        m.integers = i64s(self._room("integers", 8 * NUMBER_COUNT))
        m.gathered = u64s(self._room("gathered", 32 * isa.MAX_MATRIX))
        m.parameters = u64s(self._room("parameters", 24 * MAX_PARAMETERS))

    def size(self) -> int:
        return sum([len(storage) for storage in self.storage.values()])

    def _room(self, name: str, size: int) -> mmap:
        if name not in self.storage or len(self.storage[name]) < size:
            self.storage[name] = mmap(-1, (size >> 12) + 1 << 12)
        return self.storage[name]

    def _cleared(self, name: str, size: i64) -> mmap:
        storage = self._room(name, size)
        fill_u8s(u8s(storage), 0, size, 0)
        return storage

    def run(self, launch: "Launch", readings: "Readings") -> None:
        m = self.machine
        self._load_code(launch)
        self._load_grid(launch)
        self._load_options(launch)
        self._load_memory(launch)
        self._preload(launch)
        for group in launch.groups:
            number: i64 = group
            run_group(m, number)
            if m.ending != isa.RAN:
                break
        self._read_out(launch, readings)

    def _load_code(self, launch: "Launch") -> None:
        m, code = self.machine, launch.code
        m.code, m.lists, m.constants = i64s(code.words), i64s(code.lists), u64s(code.constants)
        m.constant_count, m.row_count = len(code.constants) // 24, code.row_count
        m.shared_bytes, m.shared_is_zeroed, m.scratch_bytes = (
            code.shared_bytes,
            code.shared_is_zeroed,
            code.scratch_bytes,
        )
        m.granule_shift = code.smallest_write >> 1
        m.guesses_addresses = code.makes_addresses
        m.visits = i64s(self._cleared("visits", 16 * code.block_count))
        m.watches = u64s(self._cleared("watches", 8 * isa.WATCH_WORDS * code.watch_count))
        m.failed_claims = u8s(self._cleared("claims", code.claim_count))
        m.records = i64s(self._cleared("records", 16 * isa.CAUSES * isa.FAULT_WORDS))

    def _load_grid(self, launch: "Launch") -> None:
        m, grid = self.machine, launch.grid
        m.placement, m.wave_size, m.width, m.wave_count = grid.placement, grid.wave_size, grid.width, grid.wave_count
        m.group_size, m.instances, m.size_taint = grid.group_size, grid.instances, grid.size_taint
        m.has_integer_pixels = grid.has_integer_pixels
        m.sizes, m.invocations, m.backwards = i64s(launch.sizes), launch.invocations, launch.backwards
        m.quads_per_row, m.pixel_x, m.pixel_y = launch.screen
        m.covered, m.has_fates = u8s(launch.covered), len(launch.covered) > 0
        m.fates = i64s(self._cleared("fates", 8 * len(launch.covered)))
        m.waves = i64s(self._room("waves", 8 * WAVE_WORDS * m.wave_count))
        m.lane_table = i64s(self._room("lanes", 8 * LANE_COLUMNS * m.wave_count * m.width))
        rows = m.row_count * m.wave_count
        m.all_heads = u64s(self._room("heads", 8 * rows))
        m.all_cells = u64s(self._room("cells", 8 * rows * m.width))
        m.all_poison = u32s(self._room("poison", 4 * rows * m.width))
        # Inactive lanes get what lies here. Nothing of an earlier run may show, or it would change the work counted.
        m.result = u64s(self._cleared("result", 8 * MAX_LANES))
        m.spoil = u32s(self._cleared("spoil", 4 * MAX_LANES))
        m.group_start, m.slots_used = 1, 0

    def _load_options(self, launch: "Launch") -> None:
        m, options = self.machine, launch.options
        m.step_limit, m.work_limit = options.step_budget, options.work_budget
        m.finds_races, m.is_strict, m.poisons_nans = options.detect_races, options.is_strict, options.poison_nans
        m.counts_lines, m.noise = launch.code.counts_lines, options.noise
        m.stops_at_harm = options.stops_at_harm and m.placement >= isa.IN_GROUPS
        m.noted_counts = i64s(self._cleared("noted", 8 * isa.SOURCES))
        m.suspect, m.suspect_time = options.suspect
        m.invents, m.seed, m.draws, m.hints = len(launch.draws) > 0, launch.seed, f64s(launch.draws), u64s(launch.hints)
        m.ending = m.steps = m.work = m.cycles = m.lines = m.polls = m.parameter_count = m.late_time = m.region = 0
        m.late_address = m.address = 0

    def _load_regions(self, regions: bytes) -> None:
        m = self.machine
        m.regions, m.region_count = i64s(regions), len(regions) // (8 * isa.REGION_WORDS)

    def _make_table(self, pages: i64) -> None:
        m = self.machine
        slots: i64 = 64
        while slots < 2 * pages:
            slots *= 2
        m.page_table, m.table_mask = u32s(self._cleared("table", 4 * slots)), u64(slots - 1)

    def _load_memory(self, launch: "Launch") -> None:
        m = self.machine
        self._load_regions(launch.regions)
        m.entries, m.given = i64s(launch.entries), u8s(launch.given)
        m.address_map, m.mapped_count = u64s(launch.address_map), len(launch.address_map) // 16
        m.scratch_start = m.shared_bytes + isa.PAGE - 1 & -isa.PAGE
        scratch = m.wave_count * m.width * (m.scratch_bytes + 7 & ~7)
        m.pages_start = m.scratch_start + scratch + isa.PAGE - 1 & -isa.PAGE
        m.page_count, m.page_limit, m.last_key = 0, launch.page_limit, 0xFFFFFFFFFFFFFFFF
        m.page_keys = u64s(self._room("keys", 8 * m.page_limit))
        self._make_table(m.page_limit)
        size = m.pages_start + (m.page_limit + 1) * isa.PAGE
        data, status = self._room("data", size), self._room("status", size)
        m.data, m.data16, m.data32 = u8s(data), u16s(data), u32s(data)
        m.status, m.status16, m.status32 = u8s(status), u16s(status), u32s(status)
        m.supplied = u8s(self._room("supplied", size))
        records = 8 * (size >> m.granule_shift) if m.finds_races else 0
        m.writes, m.reads = u64s(self._room("writes", records)), u64s(self._room("reads", records))

    def _preload(self, launch: "Launch") -> None:
        """Settings come before what an earlier run was supplied with."""
        m, pages = self.machine, launch.recorded
        settings, keys, status, supplied = (
            u64s(launch.settings),
            u64s(pages.keys),
            u8s(pages.status),
            u8s(pages.supplied),
        )
        setting_count: i64 = len(launch.settings) // 24
        for setting in range(setting_count):
            address = settings[3 * setting]
            for step in range(i64(settings[3 * setting + 1] & 15)):
                place = address + u64(step) & 0xFFFFFFFFFFFFFFFF
                supply(m, page_for(m, place) + i64(place & isa.PAGE - 1), 1, settings[3 * setting + 2] >> 8 * step)
        page_count: i64 = len(pages.supplied) // isa.PAGE
        for page in range(page_count):
            start: i64 = -1
            for byte in range(isa.PAGE):
                if status[page * isa.PAGE + byte] & isa.SUPPLIED:
                    if start < 0:
                        start = page_for(m, keys[page] << isa.PAGE_SHIFT & 0xFFFFFFFFFFFFFFFF)
                    supply(m, start + byte, 1, u64(supplied[page * isa.PAGE + byte]))

    def _read_out(self, launch: "Launch", readings: "Readings") -> None:
        m, code, storage = self.machine, launch.code, self.storage
        for page in range(m.page_count):
            if holds_results(m, m.page_keys[page] << isa.PAGE_SHIFT):
                start = m.pages_start + page * isa.PAGE
                readings.defined_bytes += count_written(m, start, isa.WRITTEN | isa.DEFINED)
                readings.undefined_bytes += count_written(m, start, isa.WRITTEN)
        readings.ending, readings.steps, readings.work, readings.cycles = m.ending, m.steps, m.work, m.cycles
        readings.lines, readings.polls, readings.late_write = m.lines, m.polls, (m.late_address, m.late_time)
        readings.visits = array("q", storage["visits"][: 16 * code.block_count])
        readings.watches = storage["watches"][: 8 * isa.WATCH_WORDS * code.watch_count]
        readings.failed_claims = storage["claims"][: code.claim_count]
        readings.records = array("q", storage["records"][: 16 * isa.CAUSES * isa.FAULT_WORDS])
        readings.fates = storage["fates"][: 8 * len(launch.covered)]
        readings.parameters = array("Q", storage["parameters"][: 24 * m.parameter_count])
        pages, first, end = readings.pages, m.pages_start, m.pages_start + m.page_count * isa.PAGE
        pages.keys = storage["keys"][: 8 * m.page_count]
        pages.data, pages.status = storage["data"][first:end], storage["status"][first:end]
        pages.supplied = storage["supplied"][first:end] if m.invents or m.finds_races else b""

    def differences(
        self, regions: bytes, fates: bytes, expected: "Pages", actual: "Pages", ulps: int, limit: int
    ) -> bytes:
        """`regions` must cover both runs, and `fates` are those of the expected one."""
        m = self.machine
        self._load_regions(regions)
        m.fates, m.invocations, m.has_fates = i64s(fates), len(fates) // 8, len(fates) > 0
        m.ulps, m.found_count, m.found_limit = ulps, 0, limit
        m.found = u64s(self._room("found", 8 * isa.DIFFERENCE_WORDS * limit))
        m.expected_data, m.expected_status = u8s(expected.data), u8s(expected.status)
        m.page_keys, m.data, m.status = u64s(actual.keys), u8s(actual.data), u8s(actual.status)
        m.supplied = u8s(actual.supplied or actual.data)
        expected_count: i64 = len(expected.keys) // 8
        actual_count: i64 = len(actual.keys) // 8
        self._make_table(actual_count)
        for page in range(actual_count):
            m.page_table[find_page(m, m.page_keys[page] << isa.PAGE_SHIFT)] = page + 1
        keys, is_paired = u64s(expected.keys), u8s(self._cleared("paired", actual_count + 1))
        for page in range(expected_count):
            address = keys[page] << isa.PAGE_SHIFT
            other = i64(m.page_table[find_page(m, address)])
            is_paired[other] = 1
            if holds_results(m, address):
                compare_page(m, address, page * isa.PAGE, (other - 1) * isa.PAGE)
        for page in range(actual_count):
            if not is_paired[page + 1] and holds_results(m, m.page_keys[page] << isa.PAGE_SHIFT):
                compare_page(m, m.page_keys[page] << isa.PAGE_SHIFT, -1, page * isa.PAGE)
        return self.storage["found"][: 8 * isa.DIFFERENCE_WORDS * m.found_count]


def overlay(pages: "Pages", address: u64, data: bytearray, state: bytearray, undefined: i64) -> None:
    """Lay what a run left from `address` on over `data` and `state`. A written byte of no value becomes `undefined`."""
    keys, values, status, into, states = u64s(pages.keys), u8s(pages.data), u8s(pages.status), u8s(data), u8s(state)
    size: i64 = len(data)
    count: i64 = len(pages.keys) // 8
    for page in range(count):
        first = keys[page] << isa.PAGE_SHIFT
        if address <= first and first - address < u64(size):
            at = i64(first - address)
            length = min(size - at, isa.PAGE)
            copy_u8s(into, at, values, page * isa.PAGE, length)
            copy_u8s(states, at, status, page * isa.PAGE, length)
            for byte in range(at, at + length):
                if states[byte] & (isa.WRITTEN | isa.DEFINED) == isa.WRITTEN:
                    into[byte] = undefined
