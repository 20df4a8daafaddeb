"""Keeps a module's capabilities, extensions and imports in step with its subgroup operations."""

from typing import Final

from wavec.analysis.subgroup_forms import IS_REDUCTION, IS_SUBGROUP, MASK_BUILT_INS, cluster_of, is_understood
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import capability_of, member_decoration_kind, mode_kind
from wavec.ir.types import UNKNOWN, decorated_number
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Capability, Decoration, ExecutionMode
from wavec.spirv.grammar import CORE, KINDS, extended_set
from wavec.spirv.opcode_traits import opcode_set, opcodes_in
from wavec.spirv.words import decode_string, encode_string

CORE_VERSION: Final = 0x10300
"""Before it, only the older KHR instructions exist."""

# Each capability that a module can do without, and its extension.
_OPTIONAL: Final = {
    Capability.GroupNonUniformVote: "",
    Capability.GroupNonUniformArithmetic: "",
    Capability.GroupNonUniformBallot: "",
    Capability.GroupNonUniformShuffle: "",
    Capability.GroupNonUniformShuffleRelative: "",
    Capability.GroupNonUniformClustered: "",
    Capability.GroupNonUniformQuad: "",
    Capability.GroupNonUniformRotateKHR: "SPV_KHR_subgroup_rotate",
    Capability.QuadControlKHR: "SPV_KHR_quad_control",
    Capability.SubgroupBallotKHR: "SPV_KHR_shader_ballot",
    Capability.SubgroupVoteKHR: "SPV_KHR_subgroup_vote",
}
_IS_GROUP: Final = opcode_set(opcodes_in("Group", "Non-Uniform"))


def may_use_subgroups(module: Module) -> bool:
    for capability in module.capabilities:
        if capability in _OPTIONAL or capability == Capability.GroupNonUniform:
            return True
    return Capability.GroupNonUniformPartitionedEXT in module.capabilities


def subgroup_operations(module: Module) -> list[Inst]:
    return [inst for inst in _group_instructions(module) if IS_SUBGROUP[inst.op]]


def _group_instructions(module: Module) -> list[Inst]:
    found: list[Inst] = []
    for function in module.functions:
        for block in function.blocks:
            inst = block.first
            while inst is not None:
                if _IS_GROUP[inst.op]:
                    found.append(inst)
                inst = inst.next
    return found


def built_in_of(variable: Inst) -> int:
    """`UNKNOWN` for anything but a variable that is a built-in."""
    return decorated_number(variable, Decoration.BuiltIn) if variable.op == op.Variable else UNKNOWN


def import_glsl(module: Module) -> Inst:
    glsl = module.glsl
    if glsl is None or glsl.op == op.Nop:
        instructions = extended_set("GLSL.std.450")
        assert instructions is not None
        glsl = module.glsl = _declare(module, op.ExtInstImport, encode_string(instructions.name))
        module.imports[glsl] = instructions
    return glsl


def settle_features(module: Module, prune: bool) -> None:
    """Declare what the code needs. With `prune`, drop the rest, which a driver for the target might refuse.

    Before SPIR-V 1.3 nothing is dropped, since the older capabilities also allow barriers of subgroup scope.
    """
    instructions = _group_instructions(module)
    needed = _needed(module, [inst for inst in instructions if is_understood(inst)])
    if prune and module.version >= CORE_VERSION and all(is_understood(inst) for inst in instructions):
        _drop_unneeded(module, needed)
    for capability in sorted(needed - module.capabilities):
        module.capabilities.add(capability)
        _declare(module, op.Capability, [capability])
        extension = _OPTIONAL.get(capability, "")
        if extension and extension not in module.extensions:
            module.extensions.add(extension)
            _declare(module, op.Extension, encode_string(extension))


def _needed(module: Module, operations: list[Inst]) -> set[int]:
    needed: set[int] = set()
    for inst in operations:
        if IS_REDUCTION[inst.op] and cluster_of(inst) is not None:
            needed.add(Capability.GroupNonUniformClustered)
        else:
            needed.add(KINDS["Capability"].by_name[CORE.by_value[inst.op].capabilities[0]].value)
    is_old = module.version < CORE_VERSION
    for variable in module.globals:
        built_in = built_in_of(variable)
        if built_in in MASK_BUILT_INS:
            has_core = not is_old and Capability.GroupNonUniformBallot in module.capabilities
            needed.add(Capability.GroupNonUniformBallot if has_core else Capability.SubgroupBallotKHR)
        elif built_in == BuiltIn.SubgroupSize or built_in == BuiltIn.SubgroupLocalInvocationId:
            needed.add(Capability.SubgroupBallotKHR if is_old else Capability.GroupNonUniform)
        elif not is_old and (built_in == BuiltIn.SubgroupId or built_in == BuiltIn.NumSubgroups):
            needed.add(Capability.GroupNonUniform)
    for mode in module.execution_modes:
        if mode_kind(mode) in (ExecutionMode.QuadDerivativesKHR, ExecutionMode.RequireFullQuadsKHR):
            needed.add(Capability.QuadControlKHR)
    for annotation in module.annotations:
        if annotation.op == op.MemberDecorate and member_decoration_kind(annotation) == Decoration.BuiltIn:
            if KINDS["BuiltIn"].by_value[annotation.literals[2]].name.startswith(("Subgroup", "NumSubgroups")):
                needed |= module.capabilities
    return needed


def _drop_unneeded(module: Module, needed: set[int]) -> None:
    unneeded = [capability for capability in _OPTIONAL if capability not in needed]
    extensions = [_OPTIONAL[capability] for capability in unneeded]
    for inst in module.preamble:
        if inst.op == op.Capability and capability_of(inst) in unneeded:
            module.capabilities.discard(capability_of(inst))
            inst.remove()
        elif inst.op == op.Extension and decode_string(inst.literals) in extensions:
            module.extensions.discard(decode_string(inst.literals))
            inst.remove()
    module.drop_removed()


def _declare(module: Module, opcode: int, literals: list[int]) -> Inst:
    earlier = [op.Capability, op.ConditionalCapabilityINTEL]
    if opcode != op.Capability:
        earlier += [op.Extension, op.ConditionalExtensionINTEL, opcode]
    declaration = module.new(opcode, None, [], literals)
    module.preamble.insert(len([inst for inst in module.preamble if inst.op in earlier]), declaration)
    return declaration
