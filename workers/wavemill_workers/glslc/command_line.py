"""glslc's command line. As there, `-x`, `-fshader-stage` and `-fentry-point` count for the files that follow them."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavemill.model.errors import RequestError
from wavemill_workers.child.front_ends.shaderc import KINDS, Setting
from wavemill_workers.child.front_ends.shaderc_flags import LONG_STAGES, read_flags
from wavemill_workers.glslc.files import STREAM, read
from wavemill_workers.glslc.limits import read_limits

HELP = """\
Usage: wavemill-glslc [options] file...

Compiles GLSL or HLSL to SPIR-V as glslc does, but optimises it with wavec. A file of - is a standard stream.

  -o FILE                 Write the output here
  -c, -S, -E              Compile each file by itself; write assembly; only preprocess
  -O, -Os, -O0            Optimise for speed, for size, or not at all. Without -g, the first two strip names
  -g                      Add debug information
  -DNAME[=VALUE]          Define a macro
  -I DIR                  Search this folder for includes
  -x glsl|hlsl            The language of the files that follow
  -fshader-stage=STAGE    Their stage
  -fentry-point=NAME      Their entry point, in HLSL
  -std=VERSION            Override #version, as in 450core or 310es
  --target-env=ENV        vulkan1.0, the default, to vulkan1.4, or opengl4.5
  --target-spv=VERSION    spv1.0 to spv1.6
  -mfmt=bin|c|num         Write words as bytes, as an initialiser for C, or as numbers with commas
  -M, -MM, -MD            List the files that were read, in place of the output or beside it
  -MF FILE, -MT TARGET    The file of -MD, and the target that the list names
  -w, -Werror             Drop warnings, or make them errors
  --version, --help

It also takes glslc's other -f options, such as -fauto-bind-uniforms, -fubo-binding-base and -flimit.
"""
_VULKAN, _OPENGL = 0, 1
_ENVIRONMENTS = {
    **{f"vulkan1.{minor}": (_VULKAN, 1 << 22 | minor << 12) for minor in range(5)},
    "vulkan": (_VULKAN, 1 << 22),
    "opengl": (_OPENGL, 450),
    "opengl4.5": (_OPENGL, 450),
}
_SPIRV_VERSIONS = {f"spv1.{minor}": 0x10000 | minor << 8 for minor in range(7)}
_LEVELS = {"-O": "O", "-Os": "Os", "-O0": None}
_SWITCHES = {"-g": "generate_debug_info", "-w": "suppress_warnings", "-Werror": "warnings_as_errors"}


class Input(NamedTuple):
    path: str
    stage: str | None
    is_hlsl: bool
    entry_point: str


class Command:
    def __init__(self, settings: list[Setting]) -> None:
        self.settings = settings
        self.shows: str | None = None
        """`help` or `version`, in place of any work."""
        self.inputs: list[Input] = []
        self.defines: dict[str, str] = {}
        self.include_folders: list[str] = []
        self.environment = "vulkan1.0"
        self.pipeline: str | None = None
        self.output: str | None = None
        self.format: str | None = None
        self.steps: set[str] = set()
        """Which of `-c`, `-S`, `-E`, `-M` and `-MD` were given."""
        self.depfile: str | None = None
        self.depfile_target: str | None = None

    def sets(self, option: str) -> bool:
        return any(setting[0] == option for setting in self.settings)


def parse(words: Sequence[str]) -> Command:
    try:
        settings, others = read_flags(words)
    except ValueError as error:
        raise RequestError(str(error)) from error
    command, rest = Command(settings), iter(others)
    stage, language, entry_point = None, None, "main"
    for word in rest:
        flag, _, value = word.partition("=")
        if word in ("-h", "--help", "--version"):
            command.shows = "version" if word == "--version" else "help"
            return command
        if word == STREAM or not word.startswith("-"):
            is_hlsl = language == "hlsl" if language else word.endswith(".hlsl")
            command.inputs.append(Input(word, stage, is_hlsl, entry_point))
        elif flag == "-fshader-stage":
            if (stage := LONG_STAGES.get(value, value)) not in KINDS:
                raise RequestError(f"stage not recognized: '{value}'")
        elif flag == "-fentry-point":
            entry_point = value
        elif word.startswith("-x"):
            if (language := _value_of("-x", word, rest)) not in ("glsl", "hlsl"):
                raise RequestError(f"language not recognized: '{language}'")
        else:
            _take_option(command, word, rest)
    _check(command)
    return command


def _take_option(command: Command, word: str, rest: Iterator[str]) -> None:
    flag, _, value = word.partition("=")
    if word in _LEVELS:
        command.pipeline = _LEVELS[word]
    elif word in _SWITCHES:
        command.settings.append((_SWITCHES[word],))
    elif word in ("-c", "-S", "-E", "-MD"):
        command.steps.add(word)
    elif word in ("-M", "-MM"):
        command.steps |= {"-M", "-E"}
    elif word == "-MF":
        command.depfile = _value_of("-MF", word, rest)
    elif word == "-MT":
        command.depfile_target = _value_of("-MT", word, rest)
    elif word.startswith("-o"):
        command.output = _value_of("-o", word, rest)
    elif word.startswith("-I"):
        command.include_folders.append(_value_of("-I", word, rest))
    elif word.startswith("-D"):
        if not flag[2:] or flag.startswith("-DGL_"):
            raise RequestError(f"-D needs a name, joined to it, that does not begin with 'GL_': '{word}'")
        command.defines[flag[2:]] = value
    elif flag == "--target-env" and value in _ENVIRONMENTS:
        command.environment = value
        command.settings.append(("target_env", *_ENVIRONMENTS[value]))
    elif flag == "--target-spv" and value in _SPIRV_VERSIONS:
        command.settings.append(("target_spirv", _SPIRV_VERSIONS[value]))
    elif flag == "-mfmt" and value in ("bin", "c", "num"):
        command.format = value
    elif flag == "-flimit":
        command.settings += read_limits(value)
    elif word.startswith("-flimit-file"):
        command.settings += read_limits(os.fsdecode(read(_value_of("-flimit-file", word, rest))))
    else:
        raise RequestError(f"unsupported option: '{word}'; --help lists those that there are")


def _value_of(flag: str, word: str, rest: Iterator[str]) -> str:
    if not (value := word.removeprefix(flag) or next(rest, "")):
        raise RequestError(f"argument to '{flag}' is missing")
    return value


def _check(command: Command) -> None:
    steps, has_several = command.steps, len(command.inputs) > 1
    names_depfile = bool(command.depfile or command.depfile_target)
    for is_wrong, message in (
        (not command.inputs, "no input files"),
        (sum(each.path == STREAM for each in command.inputs) > 1, "standard input can be given only once"),
        (has_several and steps <= {"-MD"}, "several files cannot be linked; use -c to compile each by itself"),
        (
            has_several and command.output and not ("-E" in steps and command.output == STREAM),
            "cannot specify -o when generating multiple output files",
        ),
        (steps >= {"-M", "-MD"}, "-M and -MD cannot be given together"),
        (names_depfile and steps.isdisjoint(("-M", "-MD")), "-MF and -MT need -M or -MD"),
        (names_depfile and has_several, "-MF and -MT are for one input file"),
        (command.format and not steps.isdisjoint(("-E", "-S")), "-mfmt cannot be given with -E, -M or -S"),
    ):
        if is_wrong:
            raise RequestError(message)
