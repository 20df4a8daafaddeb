"""Lay out one run of a native toolchain, and try whether it runs at all. Clients and workers both do this."""

import os
import re
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import wavec
from wavemill.model.commands import IN, OUT, Shader, filled_in, mentions, program_name
from wavemill.model.errors import RequestError
from wavemill.model.reproduce import INPUT_FOLDER
from wavemill.model.toolchain_ids import FILES_FOLDER

_OUTPUT_FOLDER, _LOG = "wavemill-output", "wavemill-log"
_TRIAL_SECONDS = 60
_CAUSE_LENGTH = 1000
_CANNOT_START = (126, 127)
_EMPTY_ASSEMBLY = b"""OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%type = OpTypeFunction %void
%main = OpFunction %void None %type
%start = OpLabel
OpReturn
OpFunctionEnd
"""
EMPTY_SOURCES = (
    Shader.of("empty.comp", b"#version 450\nvoid main() {}\n"),
    Shader.of("empty.hlsl", b"[numthreads(1, 1, 1)] void main() {}\n"),
    Shader.of("empty.spvasm", _EMPTY_ASSEMBLY),
)


class CannotRunError(RequestError):
    """A toolchain fails whatever it is given."""


class CannotLoadError(CannotRunError):
    """It might run on another machine."""


class Ended(NamedTuple):
    status: int
    log: str
    output: bytes

    def cause(self) -> str:
        """To follow the program's name."""
        said = " ".join(self.log.replace(f"{INPUT_FOLDER}/", "").split())[:_CAUSE_LENGTH]
        how = f"exited with status {self.status}"
        if self.status < 0:
            how = f"was killed by signal {-self.status} ({signal.strsignal(-self.status)})"
        return f"{how}: {said}" if said else how


class Call(NamedTuple):
    """Its words have the same paths in every run, and its `variables` the same lengths."""

    words: list[str]
    folder: Path
    variables: dict[str, str]
    stdin: Path
    stdout: Path
    stderr: Path

    def ended(self, status: int) -> Ended:
        log = self.stderr.read_text(errors="replace").replace(f"{self.folder}/", "")
        log = log.replace(self.words[0], os.path.basename(self.words[0]))
        # A command may add to the name, as in `{out}.glsl`.
        written = sorted(path for path in (self.folder / _OUTPUT_FOLDER).iterdir() if path.is_file())
        return Ended(status, log, written[0].read_bytes() if written else b"")

    def run(self) -> Ended:
        with self.stdin.open("rb") as stdin, self.stdout.open("ab") as stdout, self.stderr.open("ab") as stderr:
            done = subprocess.run(
                self.words,
                cwd=self.folder,
                env=self.variables,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                timeout=_TRIAL_SECONDS,
            )
        return self.ended(done.returncode)


class Program(NamedTuple):
    """A toolchain that is unpacked in `folder`. It runs in a new folder under `scratch`."""

    folder: Path
    words: Sequence[str]
    scratch: str | None = None

    @contextmanager
    def call(self, shader: Shader) -> Iterator[Call]:
        """The toolchain's files are where its words say, and the shader's are under their own names."""
        shader, output = shader.under(INPUT_FOLDER), f"{_OUTPUT_FOLDER}/shader.spv"
        with TemporaryDirectory(prefix="wavemill-", dir=self.scratch) as scratch:
            folder = Path(scratch)
            for name in (INPUT_FOLDER, _OUTPUT_FOLDER):
                (folder / name).mkdir()
            for own in (self.folder / FILES_FOLDER).glob("*"):
                with suppress(FileExistsError):
                    (folder / own.name).symlink_to(own)
            for path, data in shader.files.items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(data)
            program, *arguments = filled_in(self.words, shader, output)
            if "/" not in program and (self.folder / "bin" / program).exists():
                program = str(self.folder / "bin" / program)
            variables = {
                "PATH": os.environ.get("PATH", os.defpath),
                "LD_LIBRARY_PATH": str(self.folder / "lib"),
                "TMPDIR": scratch,
                "PYTHONHASHSEED": "0",
                "PYTHONDONTWRITEBYTECODE": "1",
            }
            streams = Path(os.devnull), folder / _LOG
            if not mentions(self.words, IN):
                streams = folder / shader.path if shader.files else Path(os.devnull), folder / output
            yield Call([program, *arguments], folder, variables, *streams, folder / _LOG)

    def try_on(self, shader: Shader) -> Ended:
        name = program_name(self.words)
        try:
            with self.call(shader) as call:
                return call.run()
        except subprocess.TimeoutExpired:
            raise CannotRunError(f"{name} does not end within {_TRIAL_SECONDS} s on an empty shader") from None
        except FileNotFoundError:
            raise CannotLoadError(f"{name} does not load on this machine: its interpreter is missing") from None


def empty_module() -> Shader:
    return Shader.of("empty.spv", wavec.assemble(_EMPTY_ASSEMBLY.decode(), env="spv1.0"))


def try_out(program: Program) -> bool:
    """Whether it takes source and not SPIR-V. Raises `CannotRunError` if it takes neither."""
    name, module = program_name(program.words), empty_module()
    failures, idle = [], []
    for shader in (module, *EMPTY_SOURCES) if mentions(program.words, IN) else (module,):
        ended = program.try_on(shader)
        if ended.status:
            failures.append((shader, ended))
        elif ended.output or not mentions(program.words, OUT):
            return shader is not module
        else:
            idle.append(shader)
    if idle:
        return idle[0] is not module
    # It may want another stage or entry point. If it says the same with no file at all, it never got that far.
    if any(program.try_on(Shader(shader.path, {})) != ended for shader, ended in failures):
        return not re.match(r"spirv-(?!as$)", name)
    ended = failures[0][1]
    if ended.status in _CANNOT_START or re.search("version `GLIBC.*not found", ended.log):
        raise CannotLoadError(f"{name} does not load on this machine: it {ended.cause()}")
    raise CannotRunError(f"{name} fails even on an empty shader: it {ended.cause()}")


def version_of(program: Program) -> str | None:
    """A script's own comes before its interpreter's."""
    first, *rest = program.words
    script = next((word for word in rest if os.path.basename(word) == program_name(program.words)), None)
    own = script and said_version(program._replace(words=[first, script]))
    return own or said_version(program._replace(words=[first]))


def said_version(program: Program) -> str | None:
    """The first line that it prints with `--version` after its words."""
    with suppress(CannotRunError):
        ended = program._replace(words=[*program.words, "--version"]).try_on(Shader("none", {}))
        if not ended.status and (said := ended.output.decode(errors="replace").strip() or ended.log.strip()):
            return said.splitlines()[0].strip()
    return None
