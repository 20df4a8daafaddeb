"""The modules that the benchmarks of verification take: the corpus's real/, or a folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from unittest import SkipTest

from support import corpus, tools
from support.counting import instructions
from wavec.ir.summary import stage_name
from wavec.spirv import op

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


def stratified(shaders: Sequence[Shader], sample: int, random: Random) -> list[tuple[str, Shader]]:
    """Up to `sample` of each stage. Compute shaders with barriers are rare, and so are drawn apart."""
    strata: dict[tuple[str, bool], list[Shader]] = {}
    for shader in shaders:
        first_words = {opcode: operands[:1] for opcode, operands in instructions(shader.spirv)}
        if op.EntryPoint in first_words:
            stage = stage_name(first_words[op.EntryPoint][0])
            strata.setdefault((stage, stage == "compute" and op.ControlBarrier in first_words), []).append(shader)
    return [
        (stage, shader)
        for (stage, _), members in sorted(strata.items())
        for shader in random.sample(members, len(members))[:sample]
    ]
