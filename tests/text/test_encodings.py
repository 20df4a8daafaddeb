"""Every kind of file that users write, in every form that they save it in."""

import codecs
import subprocess
import sys
from pathlib import Path

import pytest

import wavec
from wavec.cli.spirv_opt_flags import _read_config
from wavec.errors import UsageError
from wavec.targets.definitions import read_target
from wavec.text.loading import assemble_module
from wavemill.inputs.config_file import load_config
from wavemill.inputs.sources.text import clean
from wavemill.model.errors import RequestError

ASSEMBLY = '; COMMENT\nOpCapability Shader\nOpMemoryModel Logical GLSL450\n%1 = OpString "WORD" ; COMMENT\n'
KINDS = {
    "source": ('// COMMENT\n#include "WORD.h" /* COMMENT */\n', lambda path: clean(Path(path).read_bytes())),
    "assembly": (ASSEMBLY, lambda path: assemble_module(Path(path).read_bytes(), None)),
    "wavemill.toml": ("# COMMENT\n[[shader]]\npath = 'WORD.frag' # COMMENT\n", load_config),
    "target": ('# COMMENT\nbase = "gfx9"\nname = "WORD" # COMMENT\n', read_target),
    "-Oconfig": ("# COMMENT\n--merge-blocks --target=WORD.toml # COMMENT\n", _read_config),
}
FORMS = {
    "UTF-8": str.encode,
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16 LE": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16 BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "damaged UTF-16": lambda text: text.replace("é", "\ud800").encode("utf-16", "surrogatepass"),
}
kinds = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture
def read(tmp_path, kind):
    def read(form, comment="plain", word="plain"):
        text, reader = KINDS[kind]
        (tmp_path / "file").write_bytes(FORMS[form](text.replace("COMMENT", comment).replace("WORD", word)))
        return reader(str(tmp_path / "file"))

    return read


@kinds
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_result(read, form):
    assert read(form, comment="déjà vu, café") == read("UTF-8") != read(form, word="other")


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"target"}))
def test_letters_beyond_ascii_are_kept(read):
    assert read("UTF-16 BE", word="é影\ufffd") == read("UTF-8", word="é影\ufffd") != read("UTF-8", word="é影?")


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"source"}))
@pytest.mark.parametrize("form", ["Latin-1", "damaged UTF-16"])
def test_undecodable_bytes_outside_a_comment_are_refused(read, form):
    """A source's are refused by its front end, which tests/sources/ checks."""
    with pytest.raises((wavec.AssemblyError, UsageError, RequestError), match=r"not UTF-8|name must be"):
        read(form, word="café")


def test_optimising_a_binary_loads_no_decoder(tmp_path):
    module = next((Path(__file__).parents[2] / "examples").rglob("*.spv"))
    command = [sys.executable, "-X", "importtime", "-m", "wavec", "opt", "-O", module, "-o", tmp_path / "out.spv"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "wavec.cli" in imports and "webencodings" not in imports
