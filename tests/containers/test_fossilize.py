import random
import struct

import pytest

from support.containers import foz_entry, foz_of, foz_payload
from wavemill.model.errors import RequestError, TooLargeError

CODE = struct.pack("<8I", 0x07230203, 0, 127, 128, 16383, 16384, 1 << 28, 0xFFFFFFFF)
GOOD = foz_entry(0xAB, foz_payload(0xAB, CODE))
GOOD_FILES = {"00000000000000ab.spv": CODE}


def test_a_database_written_out_byte_by_byte(unpack):
    payload = b'{"shaderModules":{"00000000000000ff":{"varintOffset":1,"varintSize":6,"codeSize":8}}}\0?'
    payload += b"\x83\x84\x8c\x39\xac\x02"
    entry = b"0" * 23 + b"4" + b"00000000000000FF" + struct.pack("<4I", len(payload), 1, 0, len(payload)) + payload
    files = {"00000000000000ff.spv": struct.pack("<2I", 0x07230203, 300)}
    assert unpack(b"\x81FOSSILIZEDB\0\0\0\x05" + entry) == (files, {}, [])


@pytest.mark.parametrize("flags", [1, 2])
@pytest.mark.parametrize("as_base64", [False, True])
def test_modules_are_taken_and_other_state_is_not(unpack, flags, as_base64):
    generator = random.Random(0)
    long = b"".join(struct.pack("<I", generator.getrandbits(generator.randint(1, 32))) for _ in range(40_000))
    entries = [foz_entry(7, b"{}", tag=5), GOOD, foz_entry(1, foz_payload(1, long, as_base64), flags=flags), GOOD]
    result = unpack(foz_of(entries), max_file_bytes=len(long), max_total_bytes=len(long) * 3 // 2)
    assert result == (GOOD_FILES | {"0000000000000001.spv": long}, {}, [])


@pytest.mark.parametrize("flags", [1, 2])
@pytest.mark.parametrize(
    "record", [b"", struct.pack("<Q", 0x6A00227B), b"{" + bytes(range(200, 219)), bytes(range(32))], ids=len
)
def test_records_about_modules_are_no_modules(unpack, record, flags):
    records = [foz_entry(key, record, flags=flags) for key in (0xAB, *range(200))]
    files, refused, (note,) = unpack(foz_of(records))
    assert (files, refused) == ({}, {}) and "only a whitelist" in note
    assert unpack(foz_of([*records, GOOD, *records])) == (GOOD_FILES, {}, [])


def test_the_first_of_repeated_entries_counts(unpack):
    repeats = [
        foz_entry(0xAB, foz_payload(0xAB, CODE), flags=1),
        foz_entry(0xAB, foz_payload(0xAB, CODE[:8], True)),
        GOOD[:40].upper() + GOOD[40:],
        foz_entry(0xAB, foz_payload(0xAB, CODE), crc=1),
    ]
    assert unpack(foz_of([GOOD, *repeats])) == (GOOD_FILES, {}, [])
    files, refused, _ = unpack(foz_of([repeats[-1], GOOD]))
    assert (files, list(refused)) == ({}, list(GOOD_FILES))


@pytest.mark.parametrize("tail", [GOOD[:1], GOOD[:56], GOOD[:-1], bytes(4096)], ids=len)
def test_a_truncated_last_entry_is_a_note(unpack, tail):
    files, refused, (note,) = unpack(foz_of([GOOD, tail]))
    assert (files, refused) == (GOOD_FILES, {}) and "truncated" in note


def test_what_follows_a_damaged_header_is_not_lost_quietly(unpack):
    files, refused, _ = unpack(foz_of([GOOD, b"?" + GOOD]))
    assert files == GOOD_FILES and "damaged" in refused["(the rest)"]
    too_long = GOOD[:40] + struct.pack("<I", 1 << 30) + GOOD[44:]
    files, refused, notes = unpack(foz_of([GOOD, too_long, foz_entry(1, foz_payload(1, CODE))]))
    assert (files, notes) == (GOOD_FILES, []) and "damaged" in refused["(the rest)"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (foz_entry(1, foz_payload(1, CODE), crc=1), "CRC"),
        (foz_entry(1, foz_payload(1, CODE), crc=1, flags=1), "CRC"),
        (foz_entry(1, foz_payload(1, CODE), flags=4), "flags 4"),
        (foz_entry(1, foz_payload(1, CODE), raw_size=5), "size"),
        (foz_entry(1, foz_payload(2, CODE)), "JSON"),
        (foz_entry(1, b"not JSON"), "JSON"),
        (foz_entry(1, foz_payload(1, CODE)[:8], flags=1), "JSON"),
        (foz_entry(1, bytes(33), flags=1), "JSON"),
        (foz_entry(1, bytes(8), flags=1, crc=1), "CRC"),
        (foz_entry(1, b"", flags=1, raw_size=200), "size"),
        (foz_entry(1, b"[" * 500_000), "JSON"),
        (foz_entry(1, foz_payload(1, CODE, varintOffset=-1)), "JSON"),
        (foz_entry(1, foz_payload(1, CODE, True, code="?")), "JSON"),
        (foz_entry(1, foz_payload(1, CODE, codeSize=4)), "size"),
        (foz_entry(1, foz_payload(1, CODE, codeSize=1 << 40)), "larger than"),
        (foz_entry(1, foz_payload(1, CODE)[:-1]), "32-bit words"),
        (foz_entry(1, foz_payload(1, CODE)[:-1] + b"\x1f"), "32-bit words"),
        (foz_entry(1, bytes(20 << 20), raw_size=5), "larger than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_entry_is_refused_and_the_rest_go_on(unpack, entry, cause):
    files, refused, _ = unpack(foz_of([entry, GOOD]))
    assert files == GOOD_FILES and cause in refused["0000000000000001.spv"]


def test_limits(unpack):
    with pytest.raises(TooLargeError, match="files"):
        unpack(foz_of(foz_entry(key, foz_payload(key, CODE)) for key in range(101)))
    with pytest.raises(TooLargeError, match="bytes"):
        unpack(foz_of(foz_entry(key, bytes(1 << 20)) for key in range(10)))


def test_headers(unpack):
    assert unpack(foz_of([])) == ({}, {}, ["the database holds no shader module"])
    with pytest.raises(RequestError, match="version 7"):
        unpack(foz_of([GOOD], version=7))
    with pytest.raises(RequestError, match="not a Fossilize"):
        unpack(b"something else entirely", "a.foz")
