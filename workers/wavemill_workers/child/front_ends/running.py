"""In the compile child: answer `RunFrontEnd` with whichever front end it names."""

import resource
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import import_module

import wavec
from wavec.serve.compiler import take_lines
from wavec.serve.interface import EnterPhase, FailedError, Phases, known_format
from wavemill.inputs.sources.front_end import PHASE
from wavemill.inputs.sources.kinds import stage_in_name
from wavemill.inputs.sources.text import as_compiled
from wavemill.model.errors import RequestError
from wavemill_workers.child.front_ends.environments import compile_for
from wavemill_workers.child.front_ends.protocol import FrontEnd, Source, SourceError
from wavemill_workers.child.requests import FrontEndReply, RunFrontEnd


def run_front_end(request: RunFrontEnd, payload: bytes, enter_phase: EnterPhase) -> tuple[FrontEndReply, bytes]:
    enter_phase(PHASE)
    front_end = load_front_end(request.front_end, request.tool)
    started = _cpu_seconds()
    try:
        module, env = compile_for(front_end, _source(request, payload), request.env)
    except RequestError as error:
        raise FailedError("invalid", str(error)) from error
    except SourceError as error:
        raise FailedError.invalid(error.diagnostics, _line) from error
    if request.warnings_as_errors and module.warnings:
        raise FailedError.invalid(
            [replace(each, message=f"{each.message} [-Werror]") for each in module.warnings], _line
        )
    spirv, table = (module.spirv, None) if request.debug_info else take_lines(module.spirv)
    lines = table.encode() if table else b""
    phases = Phases(name=[PHASE], seconds=[round(_cpu_seconds() - started, 6)])
    return FrontEndReply(phases, module.warnings, env, len(lines)), spirv + lines


@cache
def load_front_end(name: str, tool: str) -> FrontEnd:
    """The front end `slang` is the class `Slang` of the module `slang`."""
    kind: Callable[[str], FrontEnd] = getattr(import_module(f"{__package__}.{name}"), name.title())
    return kind(tool)


def _source(request: RunFrontEnd, payload: bytes) -> Source:
    blobs, position = {}, 0
    for digest, size in request.sizes.items():
        blobs[digest] = payload[position : position + size]
        position += size
    if message := known_format(blobs[request.files[request.path]]):
        raise FailedError("invalid", message, [wavec.Diagnostic(code="binary.magic", message=message)])
    texts = {digest: as_compiled(blob) for digest, blob in blobs.items()}
    if b"\0" in texts[request.files[request.path]]:
        raise RequestError("it is not text: it holds a NUL, as UTF-16 without a byte order mark does")
    return Source(
        path=request.path,
        files={path: texts[digest] for path, digest in request.files.items()},
        include_folders=request.include_folders,
        defines=request.defines,
        language=request.language,
        stage=request.stage,
        default_stage=stage_in_name(request.path) or request.default_stage,
        entry_point=request.entry_point,
        flags=request.flags,
        debug_info=request.debug_info,
    )


def _cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def _line(fault: wavec.Diagnostic) -> str:
    place = f"{fault.source_file}:{fault.source_line}" if fault.source_line else fault.source_file
    return f"{place}: {fault.message}" if place else fault.message
