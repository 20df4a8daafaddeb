"""What the output of each module is called."""

from collections.abc import Collection, Sequence

from wavec.inputs import is_assembly

_REPLACED_SUFFIXES = (".spvasm", ".glsl", ".hlsl")


def usual_output_name(name: str) -> str:
    """Of assembly or a source. As with glslc, `a.frag` and `a.frag.glsl` both give `a.frag.spv`."""
    return (name.rpartition(".")[0] if name.lower().endswith(_REPLACED_SUFFIXES) else name) + ".spv"


def output_names(names: Sequence[str], sources: Collection[str] = ()) -> dict[str, str]:
    """A binary keeps its name. `a.spvasm` gives `a.spv`, or `a.spvasm.spv` when the run has an `a.spv` already.

    `sources` are the names of source jobs, which come last in choosing.
    """
    outputs = {name: name for name in names if not is_assembly(name)}
    taken = set(outputs)
    for name in (*sorted(filter(is_assembly, names)), *sorted(sources)):
        output = usual_output_name(name)
        if output in taken:
            output = name + ".spv"
        while output in taken:
            output += ".spv"
        taken.add(output)
        outputs[name] = output
    return outputs
