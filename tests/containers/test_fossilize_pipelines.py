"""Pipelines, from a database to the request. tests/drivers has them created."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from support.caps import MIB, capped
from support.containers import (
    FRAGMENT,
    VERTEX,
    foz_compute,
    foz_entry,
    foz_features,
    foz_graphics,
    foz_hash,
    foz_stage,
    foz_state,
    foz_with_pipelines,
    zip_of,
)
from wavemill.inputs.discovery import find_in_archive, find_inputs
from wavemill.inputs.selection import SourceOptions
from wavemill.inputs.upload import files_of_request, upload_files
from wavemill.model.digests import digest_of
from wavemill.model.limits import DEFAULT_LIMITS

MODULES = {1: b"\3\2\x23\7" + bytes(16), 2: b"\3\2\x23\7" + bytes(20)}
ONE, TWO = "0000000000000001.spv", "0000000000000002.spv"
GOOD = foz_compute(0x10, 1, {3: 8})
LIBRARIES = 1000290000


class Store:
    limits = DEFAULT_LIMITS

    def __init__(self):
        self.blobs = {}

    def missing_modules(self, digests):
        return list(digests)

    def add_modules(self, modules):
        self.blobs |= {digest_of(data): data for data in modules}

    def for_file(self, *_):
        return None


def submit(inputs):
    """The request's parts, and each pipeline's modules and description."""
    with closing(inputs):
        store = Store()
        request = files_of_request(inputs, upload_files(store, inputs, store, lambda count: None))
    return request, {each.name: (each.modules, json.loads(store.blobs[each.digest])) for each in request["pipelines"]}


@pytest.fixture
def take(tmp_path):
    def run(pipelines, limits=DEFAULT_LIMITS):
        (tmp_path / "game.foz").write_bytes(foz_with_pipelines(MODULES, pipelines))
        request, found = submit(find_inputs([str(tmp_path / "game.foz")], limits=limits))
        assert [module.name for module in request["modules"]] == [ONE, TWO]
        assert not request["rejected"] and not request["skipped"]
        return found, request["notes"]

    return run


def test_a_description_stands_alone(take):
    found, notes = take([GOOD, foz_features(robustBufferAccess=1, pNext=[{"sType": 7, "nullDescriptor": 0}])])
    binding = {"descriptorType": 7, "descriptorCount": 1, "stageFlags": 0x7FFFFFFF, "binding": 0}
    constants = {"dataSize": 4, "data": "CAAAAA==", "mapEntries": [{"offset": 0, "size": 4, "constantID": 3}]}
    pipeline = {
        "flags": 0,
        "layout": {"flags": 0, "pushConstantRanges": [], "setLayouts": [{"flags": 0, "bindings": [binding]}]},
        "stage": {"flags": 0, "stage": 32, "module": 0, "name": "main", "specializationInfo": constants},
    }
    description = {"kind": "compute", "features": ["robustBufferAccess"], "pipeline": pipeline}
    assert (found, notes) == ({foz_hash(0x10): ([ONE], description)}, [])


def test_libraries_are_part_of_the_pipeline_that_links_them(take):
    parts = [
        foz_graphics(0x20 + key, [foz_stage(stage, key)], flags=0x800) for key, stage in ((1, VERTEX), (2, FRAGMENT))
    ]
    linked = foz_graphics(0x30, [], pNext=[{"sType": LIBRARIES, "libraries": [foz_hash(0x22), foz_hash(0x21)]}])
    found, notes = take([linked, *parts])
    ((modules, description),) = found.values()
    libraries = description["pipeline"]["next"][0]["libraries"]
    assert [modules[library["stages"][0]["module"]] for library in libraries] == [TWO, ONE]
    assert not notes


def linking(key, other):
    return foz_graphics(
        key, [], flags=0x800 * (key != 0x11), pNext=[{"sType": LIBRARIES, "libraries": [foz_hash(other)] * 2}]
    )


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([foz_compute(0x11, 9)], "its module 0000000000000009.spv is missing"),
        ([foz_compute(0x11, 1, layout=foz_hash(5))], "the database lacks its layout 0000000000000005"),
        ([foz_compute(0x11, 1, layout="no hash")], "does not describe a pipeline"),
        ([foz_state("computePipelines", 0x11, [])], "does not describe a pipeline"),
        ([foz_state("computePipelines", 0x11, {"flags": 0})], "it has no stage"),
        ([foz_entry(0x11, b"[" * 100_000, tag=7)], "does not describe a pipeline"),
        ([foz_entry(0x11, b"{" * 99, tag=7, crc=1)], "its CRC is wrong"),
        ([foz_entry(0x11, b" " * 20 * MIB, tag=7)], "past the limit"),
        ([foz_entry(0x11, b" " * 20 * MIB, tag=7, raw_size=99)], "not of the size that it states"),
        ([linking(0x11, 0x11)], "does not describe a pipeline"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_pipeline_is_a_note(take, entries, cause):
    with capped(16 * MIB):
        found, notes = take([*entries, GOOD])
    assert list(found) == [foz_hash(0x10)]
    (note,) = notes
    assert note.startswith("game.foz: the pipeline 0000000000000011 is left out: ") and cause in note


def test_libraries_that_double_at_each_level_are_cut_short(take):
    chain = [linking(0x11 + level, 0x12 + level) for level in range(40)]
    found, notes = take(
        [GOOD, *chain, foz_graphics(0x11 + 40, [], flags=0x800)], replace(DEFAULT_LIMITS, unpacked_mib=3)
    )
    assert list(found) == [foz_hash(0x10)]
    assert "past the limit of 1,048,576 bytes" in notes[0] and "more pipelines than fit" in notes[-1]


def test_pipelines_are_named_as_their_modules_are(tmp_path):
    database = foz_with_pipelines(MODULES, [GOOD])
    for name in ("a.foz", "b.foz"):
        (tmp_path / name).write_bytes(database)
    (tmp_path / "all.zip").write_bytes(zip_of([("a.foz", database), ("b.foz", database)]))
    paths = [str(tmp_path / name) for name in ("a.foz", "b.foz", "a.foz")]
    archive = str(tmp_path / "all.zip")
    for inputs in (
        find_inputs(paths),
        find_inputs([archive]),
        find_in_archive(archive, [], SourceOptions(), DEFAULT_LIMITS),
    ):
        names = {name: modules for name, (modules, _) in submit(inputs)[1].items()}
        assert names == {f"{file}/{foz_hash(0x10)}": [f"{file}/{ONE}"] for file in ("a.foz", "b.foz")}


def test_a_pipeline_whose_module_is_no_job_is_a_note(tmp_path):
    (tmp_path / "game.foz").write_bytes(foz_with_pipelines({**MODULES, 3: b""}, [GOOD, foz_compute(0x11, 3)]))
    request, found = submit(find_inputs([str(tmp_path / "game.foz")]))
    assert list(found) == [foz_hash(0x10)]
    assert request["notes"] == ["pipelines with a module that is skipped, empty or permuted are left out: 1"]
