"""The modules that the benchmarks of verification take: the corpus's real/, or a folder."""

from dataclasses import dataclass
from pathlib import Path
from unittest import SkipTest

from support import corpus, tools

WORST_FIRST = ("mismatch", "unsupported", "inconclusive", "verified")
_FOLDER_ENVS = ("vulkan1.3", "vulkan1.3 --scalar-block-layout", tools.NEWEST_ENV, "spv1.6")


@dataclass(frozen=True)
class Shader:
    name: str
    source: str
    spirv: bytes
    env: str


def shaders_of(folder: Path | None) -> list[Shader]:
    """The valid ones. A folder's get the first environment in which spirv-val accepts them."""
    if folder is None:
        return [Shader(row.path, row.source, row.spirv(), row.env) for row in corpus.modules("real/", valid=True)]
    shaders = []
    for path in sorted(folder.rglob("*.spv")):
        spirv = path.read_bytes()
        if env := next((env for env in _FOLDER_ENVS if tools.validate(spirv, env) is None), None):
            shaders.append(Shader(str(path.relative_to(folder)), folder.name, spirv, env))
        else:
            print(f"{path} is left out: {tools.validate(spirv)}")
    if not shaders:
        raise SkipTest(f"{folder} has no valid .spv file")
    return shaders
