"""`--embed c`. test_cmake.py runs it through the command."""

import subprocess
from contextlib import closing

import pytest

import wavec
from support import tools
from tests.service.helpers import assembly, write_files
from wavemill.client.embedding import as_c
from wavemill.client.outputs import OutputFolder
from wavemill.client.ownership import LocalInputs
from wavemill.inputs.discovery import find_inputs
from wavemill.model.errors import RequestError
from wavemill.model.jobs import Output

DUMP = b"""
#include <stdio.h>
#include "set.h"
int main(void) {
    for (const wavemill_module *const *each = set_all; *each; each++) {
        fputs(set_find((*each)->name)->name, stdout);
        fwrite((*each)->code, 1, (*each)->size, stdout);
    }
    return set_find("none") != NULL || set_sky_a_frag_spv.code[0] != 0x07230203;
}
"""


def module(size):
    return wavec.assemble(assembly(size).decode())


def test_any_names_compile_and_give_their_bytes(tmp_path):
    names = ["sky/a.frag.spv", "a-b.spv", "a_b.spv", "all", 'é "??/" \\1 */ \udce9.spv', "x@A=1,B=%20.spv"]
    modules = {name: module(1 + at % 3) for at, name in enumerate(names)}
    write_files(tmp_path, {**as_c("set", modules), "main.c": DUMP})
    tools.run(
        "cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", *tmp_path.glob("*.c"), "-o", tmp_path / "dump"
    )
    expected = sorted(name.encode(errors="surrogateescape") + data for name, data in modules.items())
    assert subprocess.check_output([tmp_path / "dump"]) == b"".join(expected)


def test_commands_that_share_a_folder_keep_each_others_modules_and_touch_nothing_again(tmp_path):
    def run(name):
        write_files(tmp_path, {name: module(1)})
        with closing(find_inputs([str(tmp_path / name)])) as inputs:
            folder = OutputFolder(str(tmp_path / "out"), LocalInputs(inputs, "default", []), [], "set")
            assert not folder.write([Output(name=name, data=module(1))]).problems
        return {path.name: path.stat().st_ino for path in (tmp_path / "out").iterdir()}

    run("a.spv")
    assert run("b.spv") == run("a.spv")
    assert all(f"set_{name}_spv;" in (tmp_path / "out/set.h").read_text() for name in "ab")


def test_a_file_of_the_users_is_not_replaced(tmp_path):
    (tmp_path / "shaders.c").write_text("int mine;")
    with pytest.raises(RequestError, match=r"would replace .*shaders\.c, which it did not write"):
        OutputFolder(str(tmp_path), embedded_as="shaders")
