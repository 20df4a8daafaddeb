"""The real libshaderc, and libraries that stand before it in order to misbehave."""

import subprocess

import pytest

from support import tools
from wavemill.inputs.sources.shaderc_library import shaderc_library

_WRAPPER = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
void *shaderc_compile_into_spv(
    void *compiler, char *text, size_t size, int kind, char *name, char *entry, void *options) {
    %s;
    void *(*real)(void *, char *, size_t, int, char *, char *, void *) = dlsym(RTLD_NEXT, "shaderc_compile_into_spv");
    return real(compiler, text, size, kind, name, entry, options);
}
"""


def library():
    return shaderc_library() or pytest.skip("libshaderc is not installed")


def wrapper(path, statement):
    """It runs a statement of C before each compile. The source's name is `name`."""
    real = library()
    command = [tools.find("cc"), "-shared", "-fPIC", "-o", path, "-xc", "-", "-xnone", "-Wl,--no-as-needed", real]
    rpath = f"-Wl,-rpath,{real.rpartition('/')[0]}"
    subprocess.run([*command, rpath], input=_WRAPPER % statement, text=True, check=True)
    return str(path)
