"""A worker's own child: wavec's, which also runs front ends and native toolchains.

It imports nothing of the service until it meets one of those, and then only code that needs no library.
"""

import sys

from wavec.serve import compiler
from wavec.serve.interface import EnterPhase
from wavemill_workers.child.requests import FindOutsideFiles, RunFrontEnd, RunTool, TimeTool


def answer(request: object, data: bytes, enter_phase: EnterPhase) -> tuple[object, bytes]:
    match request:
        case RunFrontEnd():
            from wavemill_workers.child.front_ends.running import run_front_end

            return run_front_end(request, data, enter_phase)
        case RunTool():
            from wavemill_workers.child.compilers.command import run_tool

            return run_tool(request, data, enter_phase)
        case FindOutsideFiles():
            from wavemill_workers.child.compilers.command import outside_files_of

            return outside_files_of(request, enter_phase), b""
    return compiler.answer(request, data, enter_phase)


if front_end := sys.argv[5:-1]:  # Its library is loaded now, so that its memory does not count as kept from a job.
    from wavemill_workers.child.front_ends.running import load_front_end

    load_front_end(*front_end)
compiler.serve_as_compiler([*compiler.KINDS, RunFrontEnd, RunTool, TimeTool, FindOutsideFiles], answer)
