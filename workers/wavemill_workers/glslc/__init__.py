"""The `wavemill-glslc` command: glslc's command line, libshaderc's front end, and wavec in place of spirv-opt.

Builds start it once for each shader, so it has no store, no child and no heavy import.
"""

import gc
import os
import sys
from collections.abc import Sequence

NAME = "wavemill-glslc"
_FAILED = 1  # For every cause, as with glslc.
_INTERRUPTED = 130


def main() -> None:
    gc.disable()
    try:
        from wavemill_workers.glslc.heap import ask_for_huge_pages

        ask_for_huge_pages()
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = _INTERRUPTED
    sys.stderr.flush()
    os._exit(status)  # Taking the interpreter and glslang's tables apart costs as much as a small compile.


def run(words: Sequence[str]) -> int:
    from wavemill.model.errors import WavemillError
    from wavemill_workers.glslc.command_line import parse
    from wavemill_workers.glslc.compiling import compile_all

    try:
        return 0 if compile_all(parse(words)) else _FAILED
    except WavemillError as error:
        print(f"{NAME}: error: {error}", file=sys.stderr)
        return _FAILED
