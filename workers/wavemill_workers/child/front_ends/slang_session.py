"""Run one job of Slang's library for a source, and turn its log into diagnostics."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from wavec import Diagnostic
from wavemill.inputs.sources.front_end import PHASE
from wavemill.inputs.sources.includes import Unresolved
from wavemill.inputs.sources.kinds import ENTRY_POINT_MARK, NO_STAGE
from wavemill.model.errors import RequestError
from wavemill_workers.child.front_ends.entry_points import chosen_entry_points, no_entry_point
from wavemill_workers.child.front_ends.protocol import Module, Source, SourceError
from wavemill_workers.child.front_ends.slang_library import FlagError, Job, SlangLibrary
from wavemill_workers.child.front_ends.words import minor_version

_LINE = re.compile(r"E(?P<id>\d*)\t(?P<level>[a-z -]+)\t(?P<file>[^\t]*)\t(?P<line>-?\d+)(?:\t-?\d+){3}\t(?P<text>.*)")
_NOT_FOUND = re.compile(r"(?:cannot open|failed to find include) file '(.*)'")
_NO_FUNCTION = re.compile(r"no function found matching entry point name '(.*)'")
_NOTHING_TO_EXPORT = "contains no exported symbols"
_AFTERMATH = re.compile("compilation ceased|import (of module .* )?failed|abort")
_MAX_MESSAGES = 1000
# The profile is ours and not the user's, so Slang may add to it; the module's version is checked afterwards.
# A stage that contradicts the entry point's mark is a mistake.
_FLAGS = """-target spirv -O0 -matrix-layout-column-major -enable-machine-readable-diagnostics
    -warnings-disable 41012,50011 -warnings-as-errors 38006""".split()


def compile_in_slang(library: SlangLibrary, source: Source, flags: Sequence[str], macros: Mapping[str, str]) -> Module:
    """`flags` have been checked. `macros` give way to the source's own defines."""
    job = _job(source, flags, {**macros, **source.defines})

    def find_marked() -> dict[str, str]:
        if not any(ENTRY_POINT_MARK.search(text.decode(errors="replace")) for text in source.files.values()):
            return {}
        marked, log = library.marked(job)
        if marked is None:
            raise _failure(log, source)
        return marked

    try:
        spirv, log = library.compile(job, chosen_entry_points(source, find_marked))
    except FlagError as error:
        faults = _messages(str(error), source)[0]
        raise RequestError(f"front_end_flags: {faults[0].message if faults else str(error)[:500]}") from error
    if _NOTHING_TO_EXPORT in log:
        raise RequestError(NO_STAGE)
    if not spirv:
        raise _failure(log, source)
    if (version := minor_version(spirv)) > source.versions[1]:
        message = f"it needs SPIR-V 1.{version}, which {source.env} lacks"
        raise SourceError([Diagnostic(code=PHASE, message=message, source_file=source.path)])
    return Module(spirv, _messages(log, source)[1])


def _job(source: Source, flags: Sequence[str], defines: Mapping[str, str]) -> Job:
    files = source.files
    # The library takes no define that has parameters, and each module has a preprocessor of its own.
    if macros := "".join(f"#define {name} {value}\n" for name, value in defines.items() if "(" in name):
        lead = f"#ifndef WAVEMILL_DEFINES\n#define WAVEMILL_DEFINES\n{macros}#endif\n#line 1\n".encode()
        files = {path: lead + text for path, text in files.items()}
    return Job(
        path=source.path,
        files=files,
        language="hlsl" if source.language == "hlsl" else "slang",
        folders=[*source.include_folders, posixpath.dirname(source.path) or "."],
        defines={name: value for name, value in defines.items() if "(" not in name},
        flags=[*_FLAGS, "-profile", f"spirv_1_{source.versions[1]}", "-g2" if source.debug_info else "-g1", *flags],
    )


def _failure(log: str, source: Source) -> SourceError:
    unexplained = Diagnostic(code=PHASE, message=f"Slang failed: {log[:500]}", source_file=source.path)
    return SourceError(_messages(log, source)[0] or [unexplained])


def _messages(log: str, source: Source) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """The errors and the warnings. Each has a title, and mostly a `span` after it that says more."""
    errors: list[Diagnostic] = []
    warnings: list[Diagnostic] = []
    titled: list[Diagnostic] | None = None
    for match in filter(None, (_LINE.match(line[:2000]) for line in log.splitlines())):
        if match["level"] == "span" and titled and match["text"]:
            title, detail = titled[-1].message, match["text"]
            titled[-1] = replace(titled[-1], message=detail if len(detail) >= len(title) else f"{title}: {detail}")
        titled = errors if "error" in match["level"] else warnings if match["level"] == "warning" else None
        if titled is not None:
            file, line = match["file"] or source.path, max(0, int(match["line"])) or None
            titled.append(Diagnostic(code=PHASE, message=match["text"], source_file=file, source_line=line))
    for error in errors:
        if missing := _NO_FUNCTION.search(error.message):
            return [Diagnostic(code=PHASE, message=no_entry_point(missing[1]), source_file=source.path)], []
    errors = [_explained(error, source) for error in errors if not _AFTERMATH.match(error.message)] or errors
    return list(dict.fromkeys(errors))[:_MAX_MESSAGES], list(dict.fromkeys(warnings))[:_MAX_MESSAGES]


def _explained(error: Diagnostic, source: Source) -> Diagnostic:
    if missing := _NOT_FOUND.search(error.message):
        if isinstance(cause := source.resolve(f'"{missing[1]}"', error.source_file or ""), Unresolved):
            return replace(error, message=f"cannot read {missing[1][-300:]}: {cause.reason}")
    return error
