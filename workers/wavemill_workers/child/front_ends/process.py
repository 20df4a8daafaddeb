"""In the compile child: run a front end, and take its log and its output through pipes.

glslang takes no notice of a write that fails, so on a full disk it would leave a short file and report success.
"""

import os
import select
import signal
import subprocess
from functools import partial
from pathlib import Path
from typing import NamedTuple

from wavec.serve.interface import ORPHAN_GRACE_SECONDS
from wavemill.model.limits import MIB

MAX_OUTPUT_MIB = 256
_LOG_BYTES = 64 * 1024
_PIPE_BYTES = 64 * 1024
_OUTPUT = "output.spv"


class Ended(NamedTuple):
    status: int
    log: str
    output: bytes
    is_too_large: bool


def run_program(command: list[str], source: str, folder: Path, seconds: float) -> Ended:
    (folder / _OUTPUT).unlink(missing_ok=True)
    os.mkfifo(folder / _OUTPUT)
    log, output = bytearray(), bytearray()
    with (
        # Open for writing too, so that it never reads as ended. The log ends when the program does.
        open(os.open(folder / _OUTPUT, os.O_RDWR | os.O_NONBLOCK), "rb", buffering=0) as pipe,
        subprocess.Popen(
            [*command, "-o", _OUTPUT, source],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # The alarm ends it even if its worker and this process have been killed.
            preexec_fn=partial(signal.alarm, int(seconds) + ORPHAN_GRACE_SECONDS),
        ) as process,
    ):
        assert process.stdout
        while True:
            if pipe in select.select([pipe, process.stdout], [], [])[0]:
                output += pipe.read(_PIPE_BYTES)
                if len(output) > MAX_OUTPUT_MIB * MIB:
                    process.kill()
                    return Ended(process.wait(), "", b"", is_too_large=True)
            elif piece := os.read(process.stdout.fileno(), _PIPE_BYTES):
                log += piece[: _LOG_BYTES - len(log)]
            else:
                break
        output += pipe.readall() or b""
    return Ended(process.returncode, log.decode(errors="replace"), bytes(output), is_too_large=False)
