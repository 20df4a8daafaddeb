"""The front end `dxc`: HLSL through the program of that name."""

import errno
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from wavec import Diagnostic
from wavec.serve.interface import FailedError
from wavemill.inputs.sources.front_end import PHASE
from wavemill.inputs.sources.kinds import NO_STAGE
from wavemill.inputs.sources.text import clean
from wavemill.model.errors import RequestError
from wavemill_workers.child.front_ends.dxc_staging import Staging
from wavemill_workers.child.front_ends.entry_points import chosen_entry_points, no_entry_point
from wavemill_workers.child.front_ends.flags import NUMBER, Flag, Known, checked_flags, switches, words_of
from wavemill_workers.child.front_ends.hlsl import LIBRARY, PROFILES, SHARED_FLAGS, SIXTEEN_BITS, profile_in
from wavemill_workers.child.front_ends.protocol import Module, Source, SourceError

_FLAGS: Known = {
    **SHARED_FLAGS,
    "-fvk-bind-register": [r"[btsu][0-9]{1,9}", NUMBER, NUMBER, NUMBER],
    "-fvk-bind-(resource|sampler|counter)-heap": [NUMBER, NUMBER],
    "-auto-binding-space": [NUMBER],
    "-denorm": ["any|preserve|ftz"],
    "-fspv-max-id": ["[0-9A-Fa-f]{1,8}"],
    **switches(r"""
        -O[0-3d] -W[\w-]+ -G(ec|es|fa|fp|is) -f(no-)?finite-math-only -flegacy-(macro-expansion|resource-reservation)
        -(en|dis)able-payload-qualifiers -res[-_]may[-_]alias -all[-_]resources[-_]bound
        -fvk-stage-io-order=(alpha|decl) -fvk-auto-shift-bindings -fspv-entrypoint-name=\w+ -fspv-debug=[a-z-]+
        -fspv-(flatten-resource-arrays|reduce-load-size|fix-func-call-arguments|enable-maximal-reconvergence)
        -fspv-use-(vulkan-memory-model|legacy-buffer-matrix-order|unknown-image-format|emulated-heap|descriptor-heap)
        -fspv-preserve-(bindings|interface)
    """),
}
_STAGES = {
    **{"vertex": "vert", "hull": "tesc", "domain": "tese", "geometry": "geom", "pixel": "frag", "compute": "comp"},
    **{"mesh": "mesh", "amplification": "task", "raygeneration": "rgen", "intersection": "rint", "anyhit": "rahit"},
    **{"closesthit": "rchit", "miss": "rmiss", "callable": "rcall"},
}
_MARKED = re.compile(r'\[\s*shader\s*\(\s*"(\w+)"\s*\)\s*\](?:\s*\[[^\]]{0,500}\]){0,20}[^(;{\[]{0,500}?(\w+)\s*\(')
_ENVIRONMENTS = {3: "vulkan1.1", 4: "vulkan1.1spirv1.4", 5: "vulkan1.2", 6: "vulkan1.3"}
_ON_DEMAND = {
    SIXTEEN_BITS: re.compile(r"(unknown type name|undeclared identifier) '(float|u?int)16_t"),
    ("-HV", "2021"): re.compile("'template' is a reserved keyword"),
}
"""Flags without which the source has this error, so that they change the meaning of nothing that compiled."""
_MESSAGE = re.compile(r"(?:(?P<file>.+?):(?P<line>\d+):(?:\d+:)? )?(?:fatal )?(?P<level>error|warning): (?P<text>.*)")
_NOISE = re.compile("argument unused during compilation|too many errors emitted")
_MAX_MESSAGES = 1000
_PREPROCESSED, _WHOLE, _OUTPUT = "preprocessed.i", "preprocessed.hlsl", "module.spv"


class Dxc:
    def __init__(self, program: str) -> None:
        self._program = program

    def compile(self, source: Source) -> Module:
        if source.language != "hlsl":
            raise RequestError('the front end dxc takes only HLSL; set language = "hlsl" if it is that')
        flags = checked_flags(source.flags, _FLAGS, "dxc")
        while True:
            try:
                with TemporaryDirectory(prefix="wavemill-dxc-") as folder:
                    return self._compile(source, flags, Path(folder))
            except SourceError as error:
                messages = "\n".join(each.message for each in error.diagnostics)
                given = {flag[0] for flag in flags}
                needed = [flag for flag, sign in _ON_DEMAND.items() if flag[0] not in given and sign.search(messages)]
                if not needed:
                    raise
                flags += needed

    def _compile(self, source: Source, flags: Sequence[Flag], folder: Path) -> Module:
        staging = Staging(source)
        for path in source.files:
            (folder / staging.alias(path)).write_bytes(staging.confined(path))
        entry_point, arguments = _arguments(source, flags)
        plain = [word for word in arguments if not word.startswith("-fspv-debug=")]
        plain += [f"-D{name}={value}" for name, value in source.defines.items()]
        # To releases before 1.7, what follows -P is the output's name.
        log = self._run([*plain, staging.alias(source.path), "-P", f"-Fi{_PREPROCESSED}"], folder)
        preprocessed, errors = next(folder.glob(f"*{_PREPROCESSED}"), None), _messages(log, staging, source)[0]
        if preprocessed and not errors:
            (folder / _WHOLE).write_bytes(staging.checked(preprocessed.read_bytes()))
            for path, text in source.files.items():  # From here on they are read only to be embedded.
                (folder / staging.alias(path)).write_bytes(text)
            debug = ["-Zi"] if source.debug_info else ["-fspv-debug=line"]
            log += self._run([*(arguments if source.debug_info else plain), *debug, _WHOLE, "-Fo", _OUTPUT], folder)
        elif not (source.debug_info or any(error.source_line for error in errors)):
            # Releases keep changing how -P is spelled. Without lines, one run is safe.
            log = self._run([*plain, staging.alias(source.path), "-Fo", _OUTPUT], folder)
        errors, warnings = _messages(log, staging, source)
        if any("missing entry point definition" in error.message for error in errors):
            errors = [Diagnostic(code=PHASE, message=no_entry_point(entry_point), source_file=source.path)]
        if errors or not (folder / _OUTPUT).exists():
            message = f"dxc failed: {staging.with_real_names(log).strip()[:500]}"
            raise SourceError(errors or [Diagnostic(code=PHASE, message=message, source_file=source.path)])
        return Module(staging.module_with_real_names((folder / _OUTPUT).read_bytes()), warnings)

    def _run(self, arguments: Sequence[str], folder: Path) -> str:
        try:
            done = subprocess.run(
                [self._program, *arguments],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        except OSError as error:
            if error.errno == errno.E2BIG:
                raise RequestError("its defines are too long for the command line of dxc") from error
            raise
        log = done.stdout.decode(errors="replace")
        if done.returncode in (126, 127):
            raise OSError(f"{self._program} cannot start: {log.strip()[-500:]}")
        if done.returncode < 0:
            raise FailedError("crashed", f"dxc was killed by signal {-done.returncode}")
        return log


def _arguments(source: Source, flags: Sequence[Flag]) -> tuple[str, list[str]]:
    """Also gives the entry point. A library has all that are marked."""
    chosen, profile = chosen_entry_points(source, lambda: _marked(source)), profile_in(flags)
    if not (chosen or _marked(source)):
        raise RequestError(NO_STAGE)
    name, stage = next(iter(chosen.items())) if len(chosen) == 1 else ("main", "")
    if stage:
        profile.check(stage)
    # Below that, dxc would quietly use the extension that only NVIDIA has.
    if stage in ("mesh", "task") and source.versions[1] < 4 and ("-fspv-extension=SPV_NV_mesh_shader",) not in flags:
        message = f"mesh and task shaders need SPIR-V 1.4, which {source.env} lacks"
        raise SourceError([Diagnostic(code=PHASE, message=message, source_file=source.path)])
    kind = LIBRARY if profile.kind == LIBRARY else PROFILES.get(stage, LIBRARY)
    arguments = ["-spirv", "-T", f"{kind}_6_{profile.minor}", "-E", name, "-Wno-builtin-macro-redefined"]
    arguments.append(f"-fspv-target-env={_ENVIRONMENTS.get(source.versions[1], 'vulkan1.0')}")
    if not any(flag[0].startswith("-O") for flag in flags):
        arguments.append("-O0")  # It still makes the code legal for Vulkan.
    return name, arguments + words_of([flag for flag in flags if flag[0] != "-T"])


def _marked(source: Source) -> dict[str, str]:
    marks = (mark for text in source.files.values() if b"shader" in text for mark in _MARKED.finditer(clean(text)))
    return {mark[2]: _STAGES[mark[1]] for mark in marks if mark[1] in _STAGES}


def _messages(log: str, staging: Staging, source: Source) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """The errors and the warnings."""
    found: dict[str, dict[Diagnostic, None]] = {"error": {}, "warning": {}}
    for line in log.splitlines():
        match = _MESSAGE.match(staging.with_real_names(line[:2000]))
        if match and not _NOISE.search(line) and len(found[match["level"]]) < _MAX_MESSAGES:
            file, number = match["file"] or source.path, int(match["line"] or 0) or None
            message = re.sub(r'^"(cannot read .*)"$', r"\1", match["text"])
            found[match["level"]][Diagnostic(code=PHASE, message=message, source_file=file, source_line=number)] = None
    return list(found["error"]), list(found["warning"])
