"""Names, exclusions, specialization constants and the report."""

import struct
from datetime import timedelta

import pytest
import sqlalchemy as sa

import wavec
from support import tools
from support.caps import capped_with_imports
from tests.service.helpers import assembly
from tests.sources.helpers import Service, compute, failures
from wavemill.inputs.sources.permutations import check_options, permutations
from wavemill.model.errors import RequestError
from wavemill.model.requests import SourceRef
from wavemill.operations.prune import prune
from wavemill.store.pruning import Retention
from wavemill.store.queue.leases import claim
from wavemill.store.reads.queries import get_spirv_input
from wavemill.store.tables import blobs, chunks


def names(**options):
    source = SourceRef(name="a.frag", digest="", **options)
    check_options(source)
    return [name for name, _ in permutations(source)]


def test_names_depend_only_on_the_values():
    assert names() == ["a.frag"]
    assert names(matrix={"B": [True, "x/y, z"]}, constants={"A": [0.5]}) == [
        "a.frag@A=0.5,B=true",
        "a.frag@A=0.5,B=x%2Fy%2C%20z",
    ]
    assert set(names(matrix={"A": [1], "B": [2, 3]})) < set(names(matrix={"B": [4, 3, 2], "A": [0, 1]}))
    long = names(matrix={f"A_LONG_DEFINE_{number}": [0, 1] if number == 19 else [0] for number in range(20)})
    assert len(set(long)) == 2 and len(long[0]) == len("a.frag@") + 16
    rules = [{"A": [1, 2], "B": True}, {"A": 0, "B": False}]
    assert names(matrix={"A": [0, 1, 2], "B": [False, True]}, exclude=rules) == [
        "a.frag@A=0,B=true",
        "a.frag@A=1,B=false",
        "a.frag@A=2,B=false",
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"matrix": {f"A{number}": [0, 1] for number in range(60)}}, "more than the limit of 65,536"),
        ({"matrix": {"A": []}}, "no values"),
        ({"matrix": {"A": [1, "1"]}}, "the same value twice"),
        ({"matrix": {"A B": [1]}}, "not an identifier"),
        ({"matrix": {"A": [1]}, "constants": {"A": [1]}}, "both"),
        ({"constants": {"A": ["one"]}}, "must be finite numbers"),
        ({"defines": {"A": float("nan")}}, "not a finite number"),
        ({"matrix": {"FOG": [1]}, "exclude": [{"FOGG": 1}]}, r"did you mean FOG\?"),
        ({"matrix": {"A": [1]}, "exclude": [{"A": 2}]}, "none of its values"),
        ({"matrix": {"A": [1]}, "exclude": [{"A": 1}]}, "leave no permutation"),
    ],
)
@capped_with_imports()
def test_refusals(options, words):
    with pytest.raises(RequestError, match=words):
        names(**options)


@pytest.mark.parametrize("location", ["postgres"], indirect=True)  # The other tests use SQLite.
def test_equal_modules_are_optimised_once_and_the_report_says_which_defines_matter(database, supervisor, glslang):
    service = Service(database, supervisor)
    files = {
        "wavemill.toml": """
            [[shader]]
            path = "a.comp"
            matrix = { COST = [0, 1, "@"], DEAD = [1, 2], UNUSED = [false, true] }
            exclude = [{ COST = "@", DEAD = 2 }]
        """,
        "value.h": "#define DEAD_CODE int unused = DEAD;",
        "a.comp": compute("DEAD_CODE if (COST > 0) value = value * value + 3;", '#include "value.h"'),
        "b.spvasm": assembly(),
    }
    jobs = service.run(files, target=["gfx9", "simd8"])
    assert service.get("")["counts"] == {"total": 22, "ok": 18, "failed": 4, "compiled": 12, "cached": 10}
    assert list(failures(jobs)) == ["a.comp@COST=%40,DEAD=1,UNUSED=false", "a.comp@COST=%40,DEAD=1,UNUSED=true"]
    assert service.get("/summary")["sources"]["compiled"] == 5
    report, other = service.get("/permutations")["items"]
    assert [report[key] for key in ("target", "permutations", "failed", "outputs")] == ["gfx9", 10, 2, 2]
    assert {axis["name"]: axis["changes_nothing"] for axis in other["axes"]} == {
        "COST": False,
        "DEAD": True,
        "UNUSED": True,
    }
    one, broken = report["axes"][0]["values"]
    assert (one["pairs"], broken["pairs"], broken["vgprs"]) == (4, 0, None) and one["cycles"] > 0

    assert service.run(files, target=["gfx9", "simd8"]).keys() == jobs.keys()
    assert (service.accepted["state"], service.accepted["counts"]["cached"]) == ("finished", 22)

    def stored():
        with database.read() as connection:
            return set(connection.scalars(sa.select(blobs.c.data)))

    prune(database, Retention(age=timedelta(0), keep=1, upload_grace=timedelta(0)))
    assert files["value.h"].encode() in stored()
    assert wavec.validate(get_spirv_input(database, 2, jobs["a.comp@COST=1,DEAD=1,UNUSED=true"]["id"])) == []
    prune(database, Retention(age=timedelta(0), keep=0, upload_grace=timedelta(0)))
    assert not stored()


def test_fixed_constants_compute_what_the_source_says(service):
    spirv = tools.glslang(
        """#version 450
        layout(local_size_x_id = 9) in;
        layout(constant_id = 0) const int COUNT = 1;
        layout(constant_id = 1) const bool NEGATE = false;
        layout(constant_id = 2) const float SCALE = 1.0;
        layout(constant_id = 3) const uint FREE = 5;
        const int SIZE = NEGATE ? -COUNT * 2 + 20 : COUNT + 1;
        layout(binding = 0) buffer Data { int values[]; };
        void main() {
            int local[SIZE];
            for (int i = 0; i < SIZE; ++i) local[i] = i;
            values[gl_LocalInvocationID.x] = int(local[SIZE - 1] * SCALE + FREE + gl_WorkGroupSize.x);
        }"""
    )
    config = """shader = [
        { path = "a.spv", constants = { COUNT = [-0, 3], 1 = [false, true], SCALE = [2], 9 = [2] } },
        { path = "b.spv", constants = { COUNTS = [1] } },
        { path = "c.spv", constants = { FREE = [-1] } },
    ]"""
    jobs = service.run({"wavemill.toml": config, **dict.fromkeys(["a.spv", "b.spv", "c.spv"], spirv)})
    assert failures(jobs) == {
        "b.spv@COUNTS=1": "there is no specialization constant COUNTS; did you mean COUNT?",
        "c.spv@FREE=-1": "the specialization constant FREE is an integer from 0 to 4294967295, and cannot be -1",
    }
    for job in (job for job in jobs.values() if not job["failure"]):
        chosen, output = job["source"]["permutation"], service.output(job)
        tools.assert_valid(output)
        size = 20 - 2 * chosen["COUNT"] if chosen["1"] else chosen["COUNT"] + 1
        data = wavec.simulate(output, target="gfx9", groups=(1, 1, 1), buffers={(0, 0): bytes(12)})[0, 0]
        assert struct.unpack("3i", data) == (*[(size - 1) * 2 + 5 + 2] * 2, 0)
        assert wavec.disassemble(output).count("OpSpecConstant") == 1


def test_a_chunk_of_sources_that_ends_its_workers_is_split_and_given_up(service):
    config = "shader = [{ path = 'a.comp', constants = { 0 = [1, 2] } }]"
    answer = service.post({"wavemill.toml": config, "a.comp": compute()})
    with service.database.write() as connection:
        connection.execute(chunks.update().values(expired_leases=5))
    assert [job["failure"]["kind"] for job in service.finish(answer).values()] == ["lost", "lost"]
    assert claim(service.database, "worker", 60) is None
