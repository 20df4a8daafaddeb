"""The CMake package, with real CMake and Ninja."""

import os
import subprocess
import sys
from pathlib import Path

from support import shaderc, tools
from tests.service.helpers import assembly, wavemill, write_files
from tests.sources.helpers import as_bytes, compute

PROJECT = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.22)
        project(game C)
        find_package(Wavemill REQUIRED)
        add_executable(game main.c)
        wavemill_add_shaders(game SOURCES "my shaders" EMBED shaders INCLUDE_DIRECTORIES "my lib"
            DEFINES "ADD(a,b)=a + b" $<$<CONFIG:Nothing>:WRONG> $<1:ONE=1$<SEMICOLON>ZERO=0> OPTIONS --no-verify -j1)
        wavemill_add_shaders(data SOURCES b.spvasm OUTPUT_DIRECTORY loose OPTIONS --no-verify)
    """,
    "main.c": """
        #include <stdio.h>
        #include "shaders.h"
        int main(void) { fwrite(shaders_a_comp_spv.code, 1, shaders_a_comp_spv.size, stdout); }
    """,
    "my shaders/a.comp": compute("value = ADD(N, ZERO) * ONE;", '#include "n.h"\n#ifdef WRONG\n#error\n#endif'),
    "b.spvasm": assembly(),
    "my lib/n.h": "#define N 1111\n",
}


def test_a_build_follows_its_shaders(tmp_path, store):
    shaderc.library()
    source, build = write_files(tmp_path / "my game", as_bytes(PROJECT)), tmp_path / "my build"
    output = build / "game-shaders"

    def ninja(status=0):
        done = subprocess.run([tools.find("ninja"), "-C", build], capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def assert_embeds(number):
        spirv = subprocess.check_output([build / "game"])
        assert spirv == (output / "a.comp.spv").read_bytes() and number.to_bytes(4, "little") in spirv
        assert "no work to do" in ninja()

    package = wavemill("--cmake-dir")[0].strip()
    command = Path(sys.executable).with_name("wavemill")
    # Naming the compiler's traits spares CMake its trial builds.
    known = "-DCMAKE_C_COMPILER_FORCED=1", f"-DCMAKE_MAKE_PROGRAM={tools.find('ninja')}"
    settings = f"-DWavemill_DIR={package}", f"-DWAVEMILL_EXECUTABLE={command}"
    tools.run("cmake", "-G", "Ninja", "-S", source, "-B", build, *known, *settings)
    ninja()
    assert_embeds(1111)

    os.utime(source / "my lib/n.h")
    log = ninja()
    assert "Compiling the shaders of game" in log and "Building C" not in log and "Linking" not in log

    (source / "my lib/n.h").write_text("#define N 2222\n")
    log = ninja()
    assert "shaders.c.o" in log and "main.c.o" not in log
    assert_embeds(2222)

    (build / "loose/b.spv").unlink()
    assert "shaders of game" not in ninja() and (build / "loose/b.spv").exists()
    assert "no work to do" in ninja()

    (source / "my shaders/new.comp").write_text(compute("value = wrong;"))
    assert f"\n{source}/my shaders/new.comp:4: error: 'wrong'" in ninja(status=1)
