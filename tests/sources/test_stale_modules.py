"""A module that lies beside its source never passes, or ships, in its place."""

import wavec
from tests.service.helpers import EXAMPLES, read_files, report, write_files
from tests.sources.helpers import as_bytes, compute

OLD = EXAMPLES[0].read_bytes()


def test_the_source_is_what_ships_and_what_fails(workplace, store, glslang):
    files = {"good.comp": compute("value = 1;"), "bad.comp": compute("wrong")}
    write_files(workplace / "in", as_bytes(files | {"good.comp.spv": OLD, "bad.comp.spv": OLD}))
    write_files(workplace / "elsewhere", {"bad.comp.spv": OLD})
    jobs = report("run", "in", "elsewhere", "-o", "out", "--no-verify", status=1)["jobs"]
    assert {name: job["status"] for name, job in jobs.items()} == {
        "bad.comp": "failed",
        "bad.comp.spv": "ok",
        "good.comp": "ok",
    }
    written = read_files(workplace / "out")
    assert written.keys() == {"good.comp.spv", "bad.comp.spv.spv"}
    assert written["good.comp.spv"] != wavec.optimize(OLD) == written["bad.comp.spv.spv"]


def test_without_a_front_end_nothing_passes_and_nothing_is_removed(workplace, store, glslang, monkeypatch):
    write_files(workplace / "in", as_bytes({"a.comp": compute(), "a.comp.spv": OLD}))
    report("run", "in", "-o", "out", "--no-verify")
    earlier = read_files(workplace / "out")
    monkeypatch.setenv("WAVEMILL_FRONT_END", str(workplace / "none"))
    (job,) = report("run", "in", "-o", "out", "--no-verify", status=2)["jobs"].values()
    assert (job["name"], job["output_digest"], read_files(workplace / "out")) == ("a.comp", None, earlier)
