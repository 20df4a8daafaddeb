"""The rule for descriptor arrays: an index that is not dynamically uniform needs `NonUniform` on what is accessed."""

from __future__ import annotations

from typing import Final, final

from wavec.analysis.cfg import cfg_of
from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.divergence.scopes import SUBGROUP, WORKGROUP
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import content_type, element_type
from wavec.ir.pointers import DESCRIPTOR_CLASSES, is_access_chain, without_arrays
from wavec.ir.types import UNKNOWN, integer_value, is_array, is_op, pointee, storage_class
from wavec.linter.hits import Hits, Link, divergence_chain
from wavec.linter.outline import Outline
from wavec.linter.subject import Subject
from wavec.records.findings import DIVERGENT_DESCRIPTOR_INDEX
from wavec.spirv import op
from wavec.spirv.enums import Capability, Decoration, StorageClass

_CARRIES_DESCRIPTOR: Final = (op.CopyObject, op.SampledImage, op.Image, op.ImageTexelPointer)


@final
class Access:
    """`user` reaches an element of `variable`, which `chain` chose, through an operand without `NonUniform`."""

    def __init__(self, variable: Inst, chain: Inst, user: Inst, is_marked: bool) -> None:
        self.variable = variable
        self.chain = chain
        self.user = user
        self.is_marked = is_marked  # Whether something between the index and the operand has the decoration.


def _unmarked_accesses(module: Module) -> list[Access]:
    found: list[Access] = []
    for variable in module.globals:
        if variable.op == op.Variable and _is_descriptor_array(variable):
            for chain in _indexing_chains(variable):
                _follow(variable, chain, found)
    return found


def indexes_descriptors(outline: Outline) -> bool:
    """With descriptor heaps, every access counts as non-uniform unless it says otherwise."""
    return outline.has_descriptor_array and Capability.DescriptorHeapEXT not in outline.capabilities


def check_descriptors(subject: Subject) -> None:
    """Vulkan also accepts an index that is uniform only in each subgroup, unless those have one lane."""
    accesses, hits = _unmarked_accesses(subject.module), subject.hits
    if not accesses:
        return
    across_draw = subject.divergence(WORKGROUP)
    divergent = [access for access in accesses if _divergent_index(access, across_draw) is not None]
    if not divergent:
        return
    in_subgroups = across_draw if subject.wave_size == 1 else subject.divergence(SUBGROUP)
    for access in divergent:
        if _divergent_index(access, in_subgroups) is not None and not access.is_marked:
            _report(access, in_subgroups, hits, "may differ between lanes, and has no NonUniform", True)
    for access in divergent:
        if _divergent_index(access, in_subgroups) is None:
            problem = "is uniform only within a subgroup, so it needs NonUniform where subgroups have one lane"
        else:
            problem = "is marked NonUniform, but drivers may look for that only on this instruction's own operand"
        _report(access, across_draw, hits, problem, False)


def _report(access: Access, divergence: Divergence, hits: Hits, problem: str, is_warning: bool) -> None:
    """One mark mends all accesses through one chain. Marks that are misplaced are so by the front end's habit."""
    cause = hits.in_input(access.chain) if is_warning or not access.is_marked else problem
    if hits.wants(DIVERGENT_DESCRIPTOR_INDEX, access.user, cause):
        links: list[Link] = [(access.chain, "this chooses the descriptor")]
        index = _divergent_index(access, divergence)
        if index is not None:
            links += divergence_chain(divergence, index) or divergence_chain(divergence, access.chain)
        message = f"the index into {hits.name_of(access.variable)} {problem}"
        hits.add(DIVERGENT_DESCRIPTOR_INDEX, "warning" if is_warning else "note", message, access.user, links)


def _divergent_index(access: Access, divergence: Divergence) -> Inst | None:
    block = access.user.parent()
    if cfg_of(block.function).reachable[block.index]:
        for index in _descriptor_indexes(access.variable, access.chain):
            if not divergence.is_uniform_at(index, block):
                return index
    return None


def _is_descriptor_array(variable: Inst) -> bool:
    """An acceleration structure is an address, which any lane may choose for itself."""
    content = pointee(variable.type)
    if content is None or storage_class(variable.type) not in DESCRIPTOR_CLASSES:
        return False
    element = without_arrays(content)
    return element is not content and element.op != op.TypeAccelerationStructureKHR


def _indexing_chains(variable: Inst) -> list[Inst]:
    chains: list[Inst] = []
    pending = [variable]
    while pending:
        for user in pending.pop().users():
            if user.op == op.CopyObject or (is_access_chain(user) and len(user.args) == 1):
                pending.append(user)
            elif is_access_chain(user) and _descriptor_indexes(variable, user):
                chains.append(user)
    return chains


def _descriptor_indexes(variable: Inst, chain: Inst) -> list[Inst]:
    """Those that choose the descriptor rather than a place in a buffer, and are not constant."""
    indexes: list[Inst] = []
    content = content_type(variable)
    for index in chain.args[1:]:
        if not is_array(content):
            break
        if integer_value(index) == UNKNOWN:
            indexes.append(index)
        content = element_type(content)
    return indexes


def _follow(variable: Inst, chain: Inst, found: list[Access]) -> None:
    is_handle = storage_class(variable.type) == StorageClass.UniformConstant
    pending = [(chain, any(_is_marked(index) for index in _descriptor_indexes(variable, chain)))]
    seen = {chain}
    while pending:
        value, was_marked = pending.pop()
        for user in value.users():
            if is_access_chain(user) or user.op in _CARRIES_DESCRIPTOR or (is_handle and user.op == op.Load):
                if user not in seen:
                    seen.add(user)
                    pending.append((user, was_marked or _is_marked(value)))
            elif not _is_marked(value) and user.block is not None and _consumes(user):
                found.append(Access(variable, chain, user, was_marked))


def _consumes(user: Inst) -> bool:
    return user.op not in (op.FunctionCall, op.Phi, op.Select) and not (
        user.op == op.ExtInst and is_op(user.type, op.TypeVoid)
    )


def _is_marked(value: Inst) -> bool:
    return value.has_decoration(Decoration.NonUniform)
