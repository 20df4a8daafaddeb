"""Which branches are worth regrouping for."""

from typing import Final

from wavec.analysis.constructs import Construct
from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.memory import accessed_storage
from wavec.ir.core import Inst
from wavec.ir.types import integer_value, is_op
from wavec.passes.context import PassContext
from wavec.passes.divergent.machine import Machine
from wavec.passes.divergent.regions import Regions, code_of
from wavec.spirv import op
from wavec.spirv.enums import StorageClass
from wavec.spirv.opcode_traits import opcodes_named

_TRIPS: Final = 16
_MOST_WEIGHT: Final = _TRIPS**4
_LEAST_OPERATIONS: Final = 16  # The exchange alone issues as many.
_MOST_TERMS: Final = 64  # Of a condition.
_LONGEST_STEP: Final = 1 << 16  # A larger factor makes a hash of an index.
_KEEP_ORDER: Final = frozenset(
    [
        *[op.IAdd, op.ISub, op.IMul, op.Bitcast, op.CompositeExtract, op.CompositeConstruct, op.VectorShuffle],
        *[op.Select, op.LogicalAnd, op.LogicalOr, op.LogicalNot, op.Any, op.All, op.IEqual, op.INotEqual],
        *opcodes_named("OpULess", "OpUGreater", "OpSLess", "OpSGreater"),
    ]
)


def best_branches(context: PassContext, machine: Machine, regions: Regions) -> list[Construct]:
    """The one with most to gain comes first. The others get a remark."""
    divergence = Divergence(context.module, machine.target.wave_size, ignores_races=True)
    weights: dict[Construct | None, int] = {None: 1}
    for construct in regions.constructs.all:
        if construct.is_loop():
            weights[construct] = min(weights[construct.outer_loop] * _TRIPS, _MOST_WEIGHT)
    ahead = [0]  # By place, the operations of all earlier blocks.
    for block in regions.order:
        operations = sum([machine.operations(inst) for inst in code_of(context.module, [block])[:-1]])
        ahead.append(ahead[-1] + operations * weights[regions.constructs.loop_of(block)])
    gains: dict[Construct, int] = {}
    for construct in regions.selections:
        merge, branch = construct.header.body_end(), construct.header.terminator()
        starts = sorted({regions.place[block] for block in [*construct.header.successors, construct.merge]})
        arms = [ahead[starts[index + 1]] - ahead[starts[index]] for index in range(len(starts) - 1)]
        if divergence.is_uniform(branch):
            context.declined(merge, "the branch is uniform")
        elif _goes_by_index(divergence, branch.args[0]):
            context.declined(merge, "the branch goes by a range of the invocation's index, so most waves agree")
        elif sum(arms) < _LEAST_OPERATIONS * weights[construct.outer_loop]:
            context.declined(merge, "the arms cost less than regrouping would")
        else:  # Two heavy arms count for more than the `if` around them.
            gains[construct] = 4 * sum(arms) - 3 * max(arms)
    return sorted(gains, key=lambda construct: -gains[construct])


def _goes_by_index(divergence: Divergence, condition: Inst) -> bool:
    """As a bounds check does, and a branch that has been regrouped for."""
    terms = [condition]
    for term in terms:  # It grows.
        if divergence.is_uniform(term) or (term.op == op.Load and accessed_storage(term) == StorageClass.Input):
            continue
        is_short_circuit = term.op == op.Phi and is_op(term.type, op.TypeBool)
        if not (term.op in _KEEP_ORDER or is_short_circuit) or len(terms) > _MOST_TERMS:
            return False
        if term.op == op.IMul and any(integer_value(arg) > _LONGEST_STEP for arg in term.args):
            return False
        terms += [arg for arg in term.args if arg.op != op.Label and arg not in terms]
    return True
