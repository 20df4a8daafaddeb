"""Do what a command line of glslc asks."""

import os
import struct
import sys
from collections.abc import Sequence

import wavec
from wavemill.inputs.sources.shaderc_library import shaderc_library
from wavemill.model.depfiles import escaped, rule
from wavemill.model.errors import MachineError, RequestError
from wavemill_workers.child.front_ends.shaderc import KINDS, STAGE_FROM_PRAGMA, Shaderc
from wavemill_workers.glslc import NAME
from wavemill_workers.glslc.command_line import HELP, Command, Input
from wavemill_workers.glslc.files import STREAM, read, write

_MAX_INCLUDE_DEPTH = 200
_WORDS_IN_A_LINE = 4
_FIRST_VULKAN = {1: 1, 2: 1, 3: 1, 4: 2, 5: 2, 6: 3}
"""For each minor version of SPIR-V, that of the first Vulkan to take it."""
# glslc removes these too. It leaves outputs, since the next stage may declare them.
_STRIP_UNUSED = "strip-unused<outputs=keep;bindings={}>"


def compile_all(command: Command) -> bool:
    """Whether all went well. A file that fails does not stop the rest."""
    if command.shows:
        write(STREAM, (HELP if command.shows == "help" else _version()).encode())
        return True
    compiler, failures = _Compiler(command), 0
    for source in command.inputs:
        try:
            failures += not compiler.compile(source)
        except RequestError as error:
            print(f"{NAME}: error: {error}", file=sys.stderr)
            failures += 1
    compiler.print_counts()
    return not failures


def _version() -> str:
    from wavemill.inputs.sources.front_end import find_front_end

    return f"{NAME} {wavec.__version__}\n{find_front_end('glslang').version}\n\nTarget: SPIR-V 1.0\n"


class _Compiler:
    def __init__(self, command: Command) -> None:
        if not (library := shaderc_library()):
            from wavemill.inputs.sources.front_end import MISSING

            raise MachineError(MISSING["glslang"])
        try:
            self._shaderc = Shaderc(library)
        except OSError as error:
            raise MachineError(f"cannot load libshaderc: {error}") from error
        for setting in command.settings:
            if not self._shaderc.has(setting):
                raise RequestError(f"{library} is too old for the option {str(setting[0]).replace('_', '-')}")
        self._command = command
        self._log = ""

    def compile(self, source: Input) -> bool:
        command, steps = self._command, self._command.steps
        name = "<stdin>" if source.path == STREAM else source.path
        includes = _Includes(command.include_folders)
        if source.path.endswith(".spvasm") and not source.stage:
            if not steps.isdisjoint(("-E", "-S")):
                return True
            output = self._assemble(name, read(source.path))
        else:
            output = self._translate(source, name, includes)
        usual = _usual_output(command, source.path)
        if not steps.isdisjoint(("-M", "-MD")):
            target = usual if "-E" in steps else command.output or usual
            dependencies = _dependencies(command.depfile_target, target, [name, *includes.paths])
            if "-MD" in steps:
                write(command.depfile or f"{target}.d", dependencies)
            elif output is not None:
                output = dependencies
        if output is not None:
            default = STREAM if "-E" in steps else "a.spv" if steps <= {"-MD"} else usual
            write(command.output or default, _formatted(output, command.format))
        return output is not None

    def print_counts(self) -> None:
        counts = {level: self._log.count(f": {level}: ") for level in ("warning", "error")}
        if parts := [f"{count} {level}{'s' * (count > 1)}" for level, count in counts.items() if count]:
            print(f"{' and '.join(parts)} generated.", file=sys.stderr)

    def _translate(self, source: Input, name: str, includes: "_Includes") -> bytes | None:
        command, steps = self._command, self._command.steps
        optimizes = command.pipeline and "-E" not in steps
        into = "preprocessed_text" if "-E" in steps else "spv_assembly" if "-S" in steps and not optimizes else "spv"
        text, defines, kind = read(source.path), command.defines.items(), _kind_of(source)
        settings = [("source_language", source.is_hlsl), *command.settings]
        try:
            output, log = self._shaderc.compile(
                name, text, kind, includes.read, defines, settings, source.entry_point, into
            )
        except MemoryError:
            raise RequestError(f"'{name}': the front end ran out of memory") from None
        if output is None and not log:
            raise RequestError(f"'{name}': it has no stage; give -fshader-stage before it, or name it like a.frag")
        self._say(log)
        return self._optimize(name, output) if output and optimizes else output

    def _optimize(self, name: str, spirv: bytes) -> bytes | None:
        from wavec.serve.optimizer import optimize

        command = self._command
        passes = [] if command.sets("generate_debug_info") else ["strip-debug"]
        unused = _STRIP_UNUSED.format("keep" if command.sets("preserve_bindings") else "remove")
        passes += [str(command.pipeline), unused, "adce<after=strip-unused>"]
        try:
            spirv, not_optimised = optimize(spirv, _environment(command.environment, spirv), passes)
        except wavec.InvalidModuleError as error:
            self._say("".join(f"{name}: error: its SPIR-V is invalid: {fault}\n" for fault in error.diagnostics))
            return None
        except wavec.Error as error:
            self._say(f"{name}: error: {error}\n")
            return None
        if not_optimised:
            self._say(f"{name}: warning: not optimised: {not_optimised}\n")
        return wavec.disassemble(spirv).encode() if "-S" in command.steps else spirv

    def _assemble(self, name: str, text: bytes) -> bytes | None:
        from wavec.serve.interface import decode_text

        environment = self._command.environment
        try:
            return wavec.assemble(decode_text(text), env=environment if "vulkan1" in environment else "spv1.0")
        except wavec.AssemblyError as error:
            self._say(f"{name}:{error.line}: error: {error.message}\n")
            return None

    def _say(self, log: str) -> None:
        self._log += log
        sys.stderr.write(log)


class _Includes:
    """As for glslc: any file, beside its includer if the name has quotes, and then in the folders."""

    def __init__(self, folders: Sequence[str]) -> None:
        self.paths: dict[str, None] = {}
        self._folders = folders

    def read(self, spelling: str, includer: str, depth: int) -> tuple[str, bytes]:
        if depth > _MAX_INCLUDE_DEPTH:
            return "", f"Includes nest deeper than the limit of {_MAX_INCLUDE_DEPTH}.".encode()
        beside = [os.path.dirname(includer)] if spelling.startswith('"') else []
        for folder in (*beside, *self._folders):
            path = os.path.join(folder, spelling[1:-1])
            try:
                with open(path, "rb") as file:
                    text = file.read()
            except OSError:
                continue
            self.paths[path] = None
            return path, text
        return "", b"Cannot find or open include file."


def _kind_of(source: Input) -> int:
    """A stage from the name gives way to `#pragma shader_stage`."""
    if source.stage:
        return KINDS[source.stage][0]
    suffix = os.path.splitext(source.path)[1][1:]
    return KINDS[suffix][1] if suffix in KINDS else STAGE_FROM_PRAGMA


def _environment(given: str, spirv: bytes) -> str:
    """Like glslc, it leaves layouts unchecked, since only the program knows what its device has enabled."""
    if given.startswith("opengl"):
        return "spv1.6 --skip-block-layout"
    minor = max(int(given.partition(".")[2] or 0), _FIRST_VULKAN.get(spirv[5], 0))
    return f"vulkan1.{minor} --skip-block-layout"


def _usual_output(command: Command, path: str) -> str:
    """In the current folder. glslc replaces every suffix but those of the six oldest stages."""
    name = os.path.basename(path)
    stem, suffix = os.path.splitext(name)
    kept = name if suffix in (".vert", ".frag", ".tesc", ".tese", ".geom", ".comp") else stem
    return kept + (".spvasm" if "-S" in command.steps and "-E" not in command.steps else ".spv")


def _dependencies(given_target: str | None, output: str, paths: Sequence[str]) -> bytes:
    try:
        return os.fsencode(rule(given_target or escaped(output), paths))
    except ValueError as error:
        raise RequestError(str(error)) from error


def _formatted(output: bytes, format_name: str | None) -> bytes:
    if format_name not in ("c", "num"):
        return output
    words = [f"0x{word:08x}" for (word,) in struct.iter_unpack("=I", output)]
    numbers = ",\n".join(",".join(words[at : at + _WORDS_IN_A_LINE]) for at in range(0, len(words), _WORDS_IN_A_LINE))
    return (f"{{{numbers}}}\n" if format_name == "c" else f"{numbers}\n").encode()
