"""Whether Slang and HLSL sources compile with the interface of the SPIR-V that their own compilers made of them.

    python -m benchmarks.interfaces slang|hlsl FOLDER

Every source in the folder counts, with the modules beside it. In HLSL, a source may also be named like `a.vert`.
"""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import wavec
from benchmarks.report import Check, show_checks
from support.interfaces import interfaces
from wavemill.inputs.sources.kinds import ENTRY_POINT_MARK, STAGES
from wavemill.model.naming import usual_output_name

_TARGETS = {"slang": 0.95, "hlsl": 0.9}
_SUFFIXES = {"slang": {".slang"}, "hlsl": {".hlsl", *(f".{stage}" for stage in STAGES)}}
Interfaces = Mapping[tuple[str, str], set[str]]


def run(language: str, folder: Path) -> Check:
    sources = sorted(path for path in folder.rglob("*") if path.suffix in _SUFFIXES[language])
    if language == "slang":  # The others are modules to import.
        sources = [path for path in sources if ENTRY_POINT_MARK.search(path.read_text(errors="replace"))]
    same = 0
    with TemporaryDirectory() as scratch:
        outputs = _compile(language, folder, Path(scratch))
        for source in sources:
            output = outputs / usual_output_name(str(source.relative_to(folder)))
            fault = _difference(source, interfaces(output.read_bytes())) if output.exists() else "it does not compile"
            same += not fault
            if fault:
                print(f"{source.relative_to(folder)}: {fault}")
    share, target = same / max(1, len(sources)), _TARGETS[language]
    claim = f"at least {target:.0%} of the {language} sources have the interface of their modules"
    return Check(claim, f"{same} of {len(sources)}, {share:.1%}", share >= target)


def _compile(language: str, folder: Path, scratch: Path) -> Path:
    shutil.copytree(folder, scratch / "sources", ignore=shutil.ignore_patterns("*.spv"))
    (scratch / "sources/wavemill.toml").write_text(f'[[shader]]\npath = "*"\nlanguage = "{language}"\n')
    command = ["run", "sources", "--no-verify", "--gpu", "model:gfx9", "-o", "outputs"]
    environment = {**os.environ, "WAVEMILL_HOME": str(scratch / "home")}
    subprocess.run([sys.executable, "-m", "wavemill", *command], cwd=scratch, env=environment)
    return scratch / "outputs"


def _difference(source: Path, ours: Interfaces) -> str:
    """A build may rename its modules, so an entry point with none of its source's name may match any of its stage."""
    modules = {path: _shipped(path) for path in sorted(source.parent.glob("*.spv"))}
    stem = usual_output_name(source.name).removesuffix("spv")
    for (stage, name), lines in ours.items():
        of_stage = [
            (path, theirs) for path, module in modules.items() for key, theirs in module.items() if key[0] == stage
        ]
        candidates = [theirs for path, theirs in of_stage if path.name.startswith(stem)] or [
            each for _, each in of_stage
        ]
        if not candidates:
            return f"no module beside it has the stage {stage}"
        if lines not in candidates:
            nearest = min(candidates, key=lambda theirs: len(theirs ^ lines))
            return f"{name} has {sorted(lines - nearest)} in place of {sorted(nearest - lines)}"
    return ""


@cache
def _shipped(path: Path) -> Interfaces:
    """Optimised as ours are, since only what is used counts."""
    spirv = path.read_bytes()
    with suppress(wavec.Error):
        spirv = wavec.optimize(spirv)
    return interfaces(spirv)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.interfaces", description=__doc__)
    parser.add_argument("language", choices=_TARGETS)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    show_checks([check := run(arguments.language, arguments.folder)])
    sys.exit(not check.met)
