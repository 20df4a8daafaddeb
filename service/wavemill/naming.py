"""What the output of each module is called."""

from collections.abc import Sequence

from wavec.inputs import is_assembly


def output_names(names: Sequence[str]) -> dict[str, str]:
    """A binary keeps its name. `a.spvasm` gives `a.spv`, or `a.spvasm.spv` when the run has an `a.spv` already."""
    outputs = {name: name for name in names if not is_assembly(name)}
    taken = set(outputs)
    for name in sorted(filter(is_assembly, names)):
        output = name[: -len(".spvasm")] + ".spv"
        if output in taken:
            output = name + ".spv"
        while output in taken:
            output += ".spv"
        taken.add(output)
        outputs[name] = output
    return outputs
