"""Modules as a C source and its header, for `run --embed c`."""

import os
import re
import struct
from collections import Counter
from collections.abc import Collection, Mapping

from wavemill.model.digests import digest_of
from wavemill.model.errors import RequestError

BANNER = b"/* Made by `wavemill run --embed c`. Edits are lost. */\n"
_BIG_ENDIAN_MAGIC = b"\x07\x23\x02\x03"
_WORDS_IN_A_LINE = 8
_HEADER = """\
#ifndef WAVEMILL_EMBEDDED_{name}_H
#define WAVEMILL_EMBEDDED_{name}_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

#ifndef WAVEMILL_MODULE_DEFINED
#define WAVEMILL_MODULE_DEFINED
typedef struct wavemill_module {{
    const char *name;
    const uint32_t *code;
    size_t size; /* In bytes. */
}} wavemill_module;
#endif

{declarations}
/* In order of name, and then a null pointer. */
extern const wavemill_module *const {name}_all[];

/* By its path in the output folder. Null if there is none. */
const wavemill_module *{name}_find(const char *name);

#ifdef __cplusplus
}}
#endif

#endif
"""
_SOURCE = """\
#include "{name}.h"

#include <string.h>

{definitions}const wavemill_module *const {name}_all[] = {{
{addresses}    NULL,
}};

const wavemill_module *{name}_find(const char *name) {{
    const wavemill_module *const *each = {name}_all;
    while (*each && strcmp((*each)->name, name) != 0) {{
        each++;
    }}
    return *each;
}}
"""


def check_embed_name(name: str) -> None:
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,199}", name):
        raise RequestError(f"--embed-name takes a name for C, of letters, digits and _, not {name[:200]!r}")


def embedded_names(name: str) -> tuple[str, str]:
    return f"{name}.h", f"{name}.c"


def as_c(name: str, modules: Mapping[str, bytes]) -> dict[str, bytes]:
    """The header names only the modules, so an edit to a shader compiles none of the code that includes it."""
    paths = sorted(modules, key=os.fsencode)
    symbols = _symbols(name, paths)
    header = _HEADER.format(
        name=name, declarations="".join(f"extern const wavemill_module {symbols[path]};\n" for path in paths)
    )
    source = _SOURCE.format(
        name=name,
        definitions="".join(_definitions(name, symbols, modules)),
        addresses="".join(f"    &{symbols[path]},\n" for path in paths),
    )
    return {file: BANNER + text.encode() for file, text in zip(embedded_names(name), (header, source), strict=True)}


def _symbols(name: str, paths: Collection[str]) -> dict[str, str]:
    """Paths that would share one all get a digest, so that adding a shader never gives a symbol to another."""
    plain = {path: re.sub("[^A-Za-z0-9]", "_", path) for path in paths}
    uses = Counter([*plain.values(), "all", "find", "module"])
    return {
        path: f"{name}_{word}" if uses[word] == 1 else f"{name}_{word}_{digest_of(os.fsencode(path))[:8]}"
        for path, word in plain.items()
    }


def _definitions(name: str, symbols: Mapping[str, str], modules: Mapping[str, bytes]) -> list[str]:
    """Equal modules share their words."""
    arrays: dict[bytes, str] = {}
    pieces = []
    for path, symbol in symbols.items():
        if (data := modules[path]) not in arrays:
            arrays[data] = f"words{len(arrays)}_of_{name}"
            pieces.append(f"static const uint32_t {arrays[data]}[] = {{\n{_words(data)}}};\n")
        pieces.append(f"const wavemill_module {symbol} = {{{_string(path)}, {arrays[data]}, {len(data)}}};\n\n")
    return pieces


def _words(data: bytes) -> str:
    order = ">" if data.startswith(_BIG_ENDIAN_MAGIC) else "<"
    words = [f"0x{word:08x}," for word in struct.unpack_from(f"{order}{len(data) // 4}I", data)]
    return "".join(
        f"    {' '.join(words[at : at + _WORDS_IN_A_LINE])}\n" for at in range(0, len(words), _WORDS_IN_A_LINE)
    )


def _string(path: str) -> str:
    """`?` could start a trigraph."""
    escaped = re.sub(rb'[^ -~]|["\\?]', lambda byte: b"\\%03o" % ord(byte[0]), os.fsencode(path))
    return f'"{escaped.decode()}"'
