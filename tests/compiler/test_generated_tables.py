"""The grammar tables know all that the installed Khronos headers and SPIRV-Tools know."""

import re
import runpy
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from support import tools
from wavec.spirv import grammar, op, tables
from wavec.spirv.enums import Decoration

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "scripts" / "generate_grammar.py"
COMMITTED = ROOT / "compiler" / "wavec" / "spirv"
VALUES = range(10_000)  # Khronos has handed out those below 7,200.


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """What the script makes of the installed headers, which may be older than those behind the tables."""
    folder = tmp_path_factory.mktemp("tables")
    subprocess.run([sys.executable, SCRIPT, tools.grammar_directory(), folder], check=True)
    return folder


def facts(core, extended):
    """(set, kind, name, value) of every instruction and enumerant, under each of its names."""
    found = set()
    for title, (kinds, instructions) in {"core": core, **extended}.items():
        for kind, rows in [("instruction", instructions), *((kind[0], kind[3]) for kind in kinds)]:
            found |= {(title, kind, name, row[1]) for row in rows for name in row[0].split()}
    return found


def test_the_installed_headers_know_nothing_that_the_tables_lack(made):
    tools.require("spirv-val", tools.REFERENCE_VERSION)  # Names in the headers of older tools have been withdrawn.
    installed = runpy.run_path(made / "tables.py")
    theirs = facts(installed["CORE"], installed["EXTENDED"])
    assert len(theirs) > 2000
    assert not theirs - facts(tables.CORE, tables.EXTENDED)


def test_the_script_takes_every_installed_instruction_set():
    installed = {path.name.removesuffix(".grammar.json") for path in tools.grammar_directory().glob("extinst.*.json")}
    taken = {f"extinst.{stem}" for stem in runpy.run_path(SCRIPT)["EXTENDED_SETS"].values()}
    assert installed - taken <= {
        "extinst.nonsemantic.shader.debuginfo.100"
    }  # An earlier revision of one that it takes.


def test_the_constants_are_those_of_the_tables():
    opcodes = {name: value for name, value in vars(op).items() if isinstance(value, int)}
    assert opcodes == {entry.name[2:]: entry.value for entry in grammar.CORE.by_value.values()}
    for kind in runpy.run_path(SCRIPT)["NAMED_KINDS"]:
        body = re.search(rf"class {kind}:\n((?:    .*\n)+)", (COMMITTED / "enums.py").read_text())[1]
        constants = {name.strip("_"): int(value) for name, value in re.findall(r"(\w+): Final = (\d+)", body)}
        assert constants == {entry.name: value for value, entry in grammar.KINDS[kind].by_value.items()}


def spirv_dis_knows(opcode, *operands):
    words = [0x07230203, 0x10600, 0, 9, 0, len(operands) + 1 << 16 | opcode, *operands]
    try:
        tools.disassemble(struct.pack(f"<{len(words)}I", *words), raw_ids=True)
    except tools.RefusedError as error:
        return not str(error).startswith("Invalid ")  # Else it only misses the operands.
    return True


def test_spirv_tools_know_no_opcode_that_the_tables_lack():
    assert spirv_dis_knows(op.IAdd)
    assert not [value for value in VALUES if value not in grammar.CORE.by_value and spirv_dis_knows(value)]


@pytest.mark.parametrize(
    ("kind", "before"),
    [
        ("Capability", [op.Capability]),
        ("ExecutionMode", [op.ExecutionMode, 1]),
        ("Decoration", [op.Decorate, 1]),
        ("BuiltIn", [op.Decorate, 1, Decoration.BuiltIn]),
        ("StorageClass", [op.TypePointer, 1]),
    ],
)
def test_spirv_tools_know_no_enumerant_that_the_tables_lack(kind, before):
    known = grammar.KINDS[kind].by_value
    assert spirv_dis_knows(*before, 1)
    assert not [value for value in VALUES if value not in known and spirv_dis_knows(*before, value)]
