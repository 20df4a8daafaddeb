"""`wavemill-glslc`, with glslc itself as the reference."""

import re
import shlex
import subprocess
import sys

import pytest

import wavec
from support import newer, shaderc, tools
from tests.service.helpers import read_files, write_files
from wavemill_workers.child.front_ends.shaderc import Shaderc
from wavemill_workers.glslc import run

FILES = {
    "src/a.vert": b"""#version 450
#include "near.h"
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 unused_input;
layout(location = 0) out vec4 colour;
layout(location = 1) out vec4 unused_output;
layout(binding = 3) uniform sampler2D unused_texture;
void main() { colour = twice(position) * SCALE; }
""",
    "src/near.h": b"#include <far.h>\n#ifndef SCALE\n#define SCALE 1.0\n#endif\n",
    "src/far.h": b"#error brackets do not look here\n",
    "lib/far.h": b"vec4 twice(vec4 v) { return v + v; }\n",
    "src/pragma.glsl": b"#version 450\n#pragma shader_stage(fragment)\nuniform sampler2D s;\n"
    b"layout(location = 0) out vec4 c;\nvoid main() { c = texture(s, vec2(gl_MaxDrawBuffers)); }\n",
    "src/b.hlsl": b"float4 Pixel(float4 c : COLOR) : SV_Target { return c; }\n",
    "src/warns.comp": b"#version 450\n#extension GL_EXT_none : enable\nvoid main() {}\n",
    "src/wrong.comp": b'#version 450\n#include "gone.h"\nvoid main() {}\n',
    "limits.conf": b"MaxDrawBuffers 3\nwhileLoops 1\n",
}


@pytest.fixture(scope="module", autouse=True)
def warm_library():
    """glslang keeps its tables while any compiler is alive."""
    return Shaderc(shaderc.library())


@pytest.fixture
def glslc(tmp_path, monkeypatch, capfdbinary):
    monkeypatch.chdir(write_files(tmp_path / "ours", FILES))

    def glslc(line, status=0):
        assert run(shlex.split(line)) == status
        out, err = capfdbinary.readouterr()
        return out, err.decode()

    return glslc


@pytest.mark.parametrize(
    "line",
    [
        "src/a.vert -Ilib -DSCALE=2.5 -g --target-env=vulkan1.1 --target-spv=spv1.4 -mfmt=c",
        "-c src/a.vert src/wrong.comp src/warns.comp -I lib -mfmt=num -O -O0",
        "-E src/a.vert -Ilib",
        "-M src/warns.comp",
        "-S src/pragma.glsl -fauto-bind-uniforms -fsampler-binding-base frag 4 -flimit-file limits.conf",
        "-fshader-stage=fragment -fentry-point=Pixel src/b.hlsl -o- -MD -MF b.d -MT stamp",
        "src/warns.comp -Werror -MD -o w.spv",
        "src/warns.comp -w --target-env=opengl -std=460core",
    ],
)
def test_without_optimising_it_does_just_what_glslc_does(glslc, tmp_path, line):
    theirs = write_files(tmp_path / "theirs", FILES)
    done = subprocess.run([tools.find("glslc"), *shlex.split(line)], cwd=theirs, capture_output=True)
    assert glslc(line, done.returncode) == (done.stdout, done.stderr.decode())
    assert read_files(tmp_path / "ours") == read_files(theirs)


@pytest.mark.parametrize("level", ["-O", "-Os"])
def test_optimising_strips_names_and_leaves_the_interface_that_glslc_does(glslc, level):
    def interface(spirv):
        text = wavec.disassemble(spirv)
        kinds = dict(re.findall(r"(%\w+) = OpVariable \S+ (\w+)", text))
        return sorted((kinds[name], place) for name, place in re.findall(r"(%\w+) ((?:Location|Binding) \d)", text))

    line = f"src/a.vert -Ilib {level} -o - {'-fpreserve-bindings' * (level == '-Os')}"
    if level == "-Os" and b"-fpreserve-bindings" not in tools.run("glslc", "--help"):
        pytest.skip("this glslc is too old for -fpreserve-bindings")
    ours, messages = glslc(line)
    tools.assert_valid(ours, "vulkan1.0")
    assert not messages and not re.search("OpName|OpSource|OpFunctionCall", wavec.disassemble(ours))
    assert interface(ours) == interface(tools.run("glslc", *shlex.split(line)))
    assert ("Output", "Location 1") in interface(ours) and ("Input", "Location 1") not in interface(ours)


def test_what_is_newer_than_our_grammar_is_passed_on(glslc, tmp_path):
    write_files(tmp_path / "ours", {"new.comp": newer.GLSL})
    output, messages = glslc("-O -Werror new.comp -o -")
    assert output == glslc("new.comp -o -")[0]
    assert messages.startswith("new.comp: warning: not optimised: wavec does not know the Capability 65000\n")
    assert b"OpUnknown(65001, 2)" in glslc("-O -S new.comp -o -")[0]


def test_debug_information_stays_when_optimising(glslc):
    text = glslc("src/a.vert -Ilib -O -g -S -o -")[0].decode()
    assert all(word in text for word in ('"colour"', "OpLine", '"lib/far.h"')) and "OpFunctionCall" not in text


def test_assembly_is_assembled(glslc, tmp_path):
    glslc("-S src/a.vert -Ilib")
    tools.assert_valid(glslc("a.vert.spvasm -o -")[0], "vulkan1.0")
    (tmp_path / "ours/bad.spvasm").write_text("\nOpNonsense\n")
    assert glslc("bad.spvasm", 1)[1].startswith("bad.spvasm:2: error: ")


def test_the_depfile_has_what_was_read_and_escapes_it(glslc, tmp_path):
    (tmp_path / "ours/lib").rename(tmp_path / "ours/my $lib #1")
    glslc("src/a.vert -I 'my $lib #1' -MD -o 'a b.spv'")
    assert (tmp_path / "ours/a b.spv.d").read_text() == r"a\ b.spv: src/a.vert src/near.h my\ $$lib\ \#1/far.h" + "\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("src/a.vert --show-limits", "'--show-limits'"),
        ("src/a.vert -O3", "'-O3'"),
        ("src/a.vert -mfmt=wgsl", "'-mfmt=wgsl'"),
        ("src/a.vert -fsomething", "'-fsomething'"),
        ("src/a.vert --target-env=vulkan9", "'--target-env=vulkan9'"),
        ("src/a.vert -flimit='MaxLights'", "MaxLights needs an integer"),
        ("src/a.vert -flimit='MaxLamps 2'", "MaxLamps"),
        ("src/a.vert -fubo-binding-base", "-fubo-binding-base takes"),
        ("src/a.vert -DGL_X", "'-DGL_X'"),
        ("src/a.vert -o", "'-o' is missing"),
        ("src/a.vert -MF a.d", "-MF and -MT need"),
        ("src/a.vert -E -mfmt=c", "-mfmt cannot"),
        ("src/a.vert src/b.hlsl", "use -c"),
        ("-c src/a.vert src/b.hlsl -o x", "cannot specify -o"),
        ("-O", "no input files"),
        ("gone.frag", "'gone.frag': No such file"),
        ("src/b.hlsl -fshader-stage=frag", "give -fshader-stage before it"),
        ("src/a.vert -Ilib -o gone/a.spv", "cannot write output file: 'gone/a.spv'"),
    ],
)
def test_what_it_cannot_do_is_refused_by_name(glslc, tmp_path, line, message):
    messages = glslc(line, 1)[1]
    assert messages.startswith("wavemill-glslc: error: ") and message in messages
    assert read_files(tmp_path / "ours") == FILES


def test_a_file_that_includes_itself_is_an_error(glslc, tmp_path):
    write_files(tmp_path / "ours", {"loop.h": b'#include "loop.h"\n', "a.comp": b'#version 450\n#include "loop.h"\n'})
    assert "loop.h:1: error: '#include' : Includes nest deeper than" in glslc("a.comp", 1)[1]


def test_the_process_takes_standard_input_and_imports_nothing_heavy(glslc):
    assert glslc("--version")[0].startswith(b"wavemill-glslc 0.")
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "wavemill_workers.glslc",
        "-O",
        "-fshader-stage=comp",
        "-",
        "-o-",
    ]
    done = subprocess.run(command, input=b"#version 450\nvoid main() {}\n", capture_output=True, check=True)
    tools.assert_valid(done.stdout, "vulkan1.0")
    imported = set(re.findall(r"\| +(\S+)$", done.stderr.decode(), re.MULTILINE))
    assert "wavec.driver.job" in imported
    assert imported.isdisjoint({"numpy", "pydantic", "sqlalchemy", "typer", "subprocess", "wavec.api"})
