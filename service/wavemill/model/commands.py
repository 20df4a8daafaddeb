"""The command line of a native toolchain, and the shader that it is given."""

import json
import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

from wavec.serve.interface import parse_environment
from wavemill.model.errors import RequestError

IN, OUT, OPTIONS = "{in}", "{out}", "{options}"
SPIRV_OPT = "spirv-opt"
SKIP_VALIDATION = "--skip-validation"

is_interpreter = re.compile(r"(python|pypy|perl|ruby|lua)[\d.]*|(ba|da|z)?sh|node|java|env").fullmatch
"""Such a program is nothing without its installation, so it is the worker's and is not packed."""

_takes_options = re.compile(r"glslang|glslc|dxc|slangc").match
_PLACEHOLDER = re.compile("|".join(map(re.escape, (IN, OUT, OPTIONS))))
_FLAGS_SPIRV_OPT_LACKS = {"--uniform-buffer-standard-layout", "--allow-localsizeid"}
_PACKED = b"wavemill source\n"


@dataclass(frozen=True)
class Shader:
    """One file with those that it includes, by their paths from the folder that was submitted."""

    path: str
    files: Mapping[str, bytes]
    include_folders: Sequence[str] = ()
    defines: Mapping[str, str] = field(default_factory=dict)
    constants: Mapping[str, bool | int | float | str] = field(default_factory=dict)
    """To be fixed in the output, which may lack those that are `optional`."""
    optional: Sequence[str] = ()

    @classmethod
    def of(cls, path: str, data: bytes) -> "Shader":
        return cls(path, {path: data})

    @classmethod
    def unpack(cls, data: bytes) -> "Shader | None":
        """None unless `pack` made it."""
        if not data.startswith(_PACKED):
            return None
        fields = json.loads(data[len(_PACKED) :])
        return cls(**fields | {"files": {path: text.encode("latin-1") for path, text in fields["files"].items()}})

    def pack(self) -> bytes:
        """As the input of a job, so that one digest covers all of it."""
        files = {path: data.decode("latin-1") for path, data in self.files.items()}
        return _PACKED + json.dumps(asdict(self) | {"files": files}, sort_keys=True).encode()

    def under(self, folder: str) -> "Shader":
        """With all its paths inside `folder`, even those that start with `..`."""
        paths = [posixpath.normpath(path) for path in (self.path, *self.files, *self.include_folders)]
        if any(map(posixpath.isabs, paths)):
            raise RequestError("the paths of a source must be relative")
        root = posixpath.join(folder, *"_" * max(path.split("/").count("..") for path in paths))

        def moved(path: str) -> str:
            return posixpath.normpath(posixpath.join(root, path))

        files = {moved(path): data for path, data in self.files.items()}
        return replace(self, path=moved(self.path), files=files, include_folders=[*map(moved, self.include_folders)])

    @property
    def options(self) -> list[str]:
        includes = [f"-I{folder}" for folder in self.include_folders]
        return includes + [f"-D{name}={value}" for name, value in self.defines.items()]


def mentions(words: Sequence[str], placeholder: str) -> bool:
    return any(placeholder in word for word in words)


def command_of(kind: str, flags: Sequence[str]) -> list[str]:
    """The words of a native toolchain. One with no `{in}` works from standard input to standard output."""
    if kind == SPIRV_OPT:
        return [SPIRV_OPT, *flags] if mentions(flags, IN) else [SPIRV_OPT, *flags, "-", "-o", "-"]
    if _takes_options(posixpath.basename(flags[0])) and not mentions(flags, OPTIONS):
        return [flags[0], OPTIONS, *flags[1:]]
    return list(flags)


def program_name(words: Sequence[str]) -> str:
    """For an interpreter, that of its script."""
    name = posixpath.basename(words[0])
    scripts = (word for word in words[1:] if re.fullmatch(r"[\w.][\w./+-]*", word)) if is_interpreter(name) else ()
    return posixpath.basename(next(iter(scripts), name)) or "program"


def filled_in(words: Sequence[str], shader: Shader, output: str) -> list[str]:
    """A word with a space in it is a shell's script, as after `sh -c`, so what goes into it is quoted."""
    values = {IN: [shader.path], OUT: [output], OPTIONS: shader.options}

    def fill(word: str) -> list[str]:
        join = shlex.join if re.search(r"\s", word) else " ".join
        return values.get(word, [_PLACEHOLDER.sub(lambda found: join(values[found[0]]), word)])

    return [filled for word in words for filled in fill(word)]


def spirv_opt_flags(env: str | None) -> list[str]:
    """With no environment named, its own default serves."""
    environment = parse_environment(env)
    layout = [SKIP_VALIDATION] if environment.flags & _FLAGS_SPIRV_OPT_LACKS else sorted(environment.flags)
    return [f"--target-env={environment.name}", *layout] if env else layout
