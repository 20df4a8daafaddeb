"""Lane dominance: A dominates B, and every lane active in B was active in the latest execution of A.

Where it holds, a lane mask or scalar register written in A can simply be read in B. In

    do { odd = (x & 1) != 0; x >>= 1; } while (x != 0);   use(odd);

it does not: the last trip overwrites the mask of the lanes that left earlier.
"""

from wavec.analysis.divergence.control import Flow
from wavec.analysis.dominators import dominators_of
from wavec.ir.core import Block


def lane_dominates(flow: Flow, definition: Block, use: Block) -> bool:
    """Only a loop can run a block again, and only in a divergent loop can lanes that missed a trip reach `use`."""
    dominates = dominators_of(definition.function).dominates(definition, use)
    return dominates and not flow.leaves_divergent_loop(definition, use)
