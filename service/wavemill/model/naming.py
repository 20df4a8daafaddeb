"""What the output of each module is called."""

from collections.abc import Collection, Mapping, Sequence

from wavec.serve.interface import is_assembly
from wavemill.model.errors import RequestError

_REPLACED_SUFFIXES = (".spvasm", ".glsl", ".hlsl", ".slang")


def usual_output_name(name: str) -> str:
    """Of assembly or a source. As with glslc, `a.frag` and `a.frag.glsl` both give `a.frag.spv`."""
    return (name.rpartition(".")[0] if name.lower().endswith(_REPLACED_SUFFIXES) else name) + ".spv"


def output_names(
    names: Sequence[str], sources: Collection[str] = (), given: Mapping[str, str] | None = None
) -> dict[str, str]:
    """A binary keeps its name. `a.spvasm` gives `a.spv`, or `a.spvasm.spv` when the run has an `a.spv` already.

    `sources` are the names of source jobs. They choose first, so that no old binary ships under a source's name.
    Before them come the outputs that are `given`.
    """
    outputs = dict(given or {})
    taken = set(outputs.values())
    owners: dict[str, str] = {}
    for name, output in outputs.items():
        if (other := owners.setdefault(output.casefold(), name)) != name:
            raise RequestError(f"{other} and {name} would both be written to {output}")

    def choose(name: str, output: str) -> None:
        if output in taken:
            output = name + ".spv"
        while output in taken:
            output += ".spv"
        taken.add(output)
        outputs[name] = output

    for name in sorted(name for name in sources if name not in outputs):
        choose(name, usual_output_name(name))
    binaries = {name: name for name in names if not is_assembly(name) and name not in taken}
    outputs.update(binaries)
    taken.update(binaries)
    for name in sorted(name for name in names if name not in binaries):
        choose(name, usual_output_name(name) if is_assembly(name) else name)
    return outputs


def possible_sources(module: str) -> list[str]:
    """The paths of the sources that would give a module of this path, or its assembly. All are in lower case."""
    stem, _, suffix = module.lower().rpartition(".")
    if suffix not in ("spv", "spvasm"):
        return []
    folder, slash, base = stem.rpartition("/")
    permuted = [folder + slash + base[:at] for at, char in enumerate(base) if char == "@"] if "@" in base else []
    return [stem, f"{stem}.glsl", f"{stem}.hlsl", f"{stem}.slang", *permuted]
