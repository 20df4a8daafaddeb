"""A module that is newer than the grammar stops no build, and every report says that it was not optimised."""

import json

import wavec
from support import newer
from tests.service.helpers import read_files, wavemill, write_files

REASON = "wavec does not know the opcode 65000"
MODULE = newer.NEWER["the opcode 65000"]


def test_a_run_passes_it_on_and_the_gate_names_it(store, tmp_path):
    shaders, out = write_files(tmp_path / "in", {"a.spv": newer.KNOWN, "b.spv": newer.KNOWN}), tmp_path / "out"
    assert "not optimised" not in wavemill("run", shaders, "--commit", "one")[0]
    write_files(shaders, {"b.spv": MODULE})
    report = json.loads(wavemill("run", shaders, "--commit", "two", "-o", out, "--json")[0])
    assert read_files(out)["b.spv"] == MODULE
    assert [(job["status"], job["not_optimised"]) for job in report["jobs"]] == [("ok", None), ("ok", REASON)]
    assert report["jobs"][1]["entry_points"][0]["verdict"] == "unsupported"
    assert report["summary"]["not_optimised"] == [{"reason": REASON, "count": 1, "example": "b.spv"}]
    line = f"1 job not optimised, and passed on unchecked: {REASON} (b.spv)"
    assert line in wavemill("run", shaders, "--commit", "two", "--quiet", "-o", tmp_path / "again")[1]
    text = wavemill("gate", "--base", "one", "--head", "two")[0]
    assert f"Not optimised or verified in the head: 1 shader (b.spv: {REASON})" in text


def test_a_source_gets_its_constants_and_keeps_its_text_to_itself(store, tmp_path):
    manifest = b'[[shader]]\npath = "new.comp"\nconstants = { COUNT = [7] }\n'
    shaders = write_files(tmp_path / "in", {"new.comp": newer.GLSL, "wavemill.toml": manifest})
    assert "1 job not optimised" in wavemill("run", shaders, "--commit", "one", "-o", tmp_path / "out")[0]
    (output,) = (data for name, data in read_files(tmp_path / "out").items() if name.endswith(".spv"))
    text = wavec.disassemble(output)
    assert "; Version: 1.0" in text and "OpUnknown(65001, 2)" in text and " 7\n" in text
    assert not any(word in text for word in ("secret", "OpLine", "OpString", "SpecId"))
