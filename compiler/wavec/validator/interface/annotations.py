"""The annotation instructions: which decoration may go on which target, how often, and beside which others."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.core import Inst, is_member_decoration
from wavec.ir.operands import decorated_member, decoration_kind, decoration_value, member_decoration_kind, target_of
from wavec.ir.types import is_pointer, storage_class
from wavec.spirv import grammar, op
from wavec.spirv.enums import BuiltIn, Capability, Decoration, StorageClass
from wavec.spirv.grammar import KINDS, enumerant_name, enumerants, opcode_name
from wavec.spirv.opcode_traits import IS_CONSTANT, opcode_set
from wavec.validator.interface.decorations import check_meaning
from wavec.validator.interface.survey import InterfaceSurvey, class_name, is_variable


@final
class _Traits:
    """What one decoration allows."""

    def __init__(self, takes_ids: bool) -> None:
        self.takes_ids = takes_ids
        self.on_members = True
        self.repeatable = False
        self.rival = -1
        self.targets: bytes | None = None
        self.targets_text = ""
        self.classes: list[int] = []  # The storage classes of its targets in Vulkan, if they are limited.
        self.classes_rule = ""


_VARIABLES: Final = [op.Variable, op.UntypedVariableKHR]
_MEMORY_OBJECTS: Final = opcode_set([*_VARIABLES, op.FunctionParameter, op.RawAccessChainNV, op.BufferPointerEXT])
_TARGETS: Final = (
    (
        "SpecId",
        opcode_set([op.SpecConstantTrue, op.SpecConstantFalse, op.SpecConstant, op.SpecConstantDataKHR]),
        "a scalar specialization constant",
    ),
    ("Block BufferBlock GLSLShared GLSLPacked CPacked", opcode_set([op.TypeStruct]), "a struct type"),
    (
        "ArrayStride",
        opcode_set([op.TypeArray, op.TypeRuntimeArray, op.TypePointer, op.TypeUntypedPointerKHR]),
        "an array or pointer type",
    ),
    ("RowMajor ColMajor MatrixStride", opcode_set([]), "a struct member"),
    (
        "NoPerspective Flat Patch Centroid Sample Restrict Aliased Volatile Coherent NonWritable NonReadable XfbBuffer "
        "XfbStride Component Stream RestrictPointer AliasedPointer PerPrimitiveEXT",
        _MEMORY_OBJECTS,
        "a variable or a pointer parameter",
    ),
    (
        "Invariant Constant Location Index Binding DescriptorSet InputAttachmentIndex",
        opcode_set(_VARIABLES),
        "a variable",
    ),
)
_NOT_ON_MEMBERS: Final = (
    "SpecId Block BufferBlock ArrayStride GLSLShared GLSLPacked CPacked Aliased Constant Uniform UniformId "
    "SaturatedConversion Index Binding DescriptorSet FuncParamAttr FPRoundingMode FPFastMathMode LinkageAttributes "
    "NoContraction InputAttachmentIndex Alignment MaxByteOffset AlignmentId MaxByteOffsetId NoSignedWrap "
    "NoUnsignedWrap NonUniform RestrictPointer AliasedPointer CounterBuffer ArrayStrideIdEXT"
)
_RIVALS: Final = (
    "Block BufferBlock",
    "Restrict Aliased",
    "RestrictPointer AliasedPointer",
    "RowMajor ColMajor",
    "Offset OffsetIdEXT",
    "ArrayStride ArrayStrideIdEXT",
    "FPFastMathMode NoContraction",
)
_VULKAN_CLASSES: Final = (
    (
        "Location Component",
        "Input Output RayPayloadKHR IncomingRayPayloadKHR HitAttributeKHR CallableDataKHR IncomingCallableDataKHR "
        "ShaderRecordBufferKHR HitObjectAttributeNV HitObjectAttributeEXT TileImageEXT",
        "Location-06672",
    ),
    ("Index", "Output", ""),
    ("Binding DescriptorSet", "UniformConstant Uniform StorageBuffer TileAttachmentQCOM", "DescriptorSet-06491"),
    ("InputAttachmentIndex", "UniformConstant", "InputAttachmentIndex-06678"),
    ("Flat NoPerspective Centroid Sample", "Input Output", "Flat-04670"),
    ("PerVertexKHR", "Input", "PerVertexKHR-06777"),
)


def _tabulate() -> dict[int, _Traits]:
    table = {
        value: _Traits(any(operand.kind.form == grammar.ID for operand in entry.operands))
        for value, entry in KINDS["Decoration"].by_value.items()
    }
    for names, targets, text in _TARGETS:
        for kind in enumerants("Decoration", names):
            table[kind].targets, table[kind].targets_text = targets, text
    for kind in enumerants("Decoration", _NOT_ON_MEMBERS):
        table[kind].on_members = False
    for kind in enumerants("Decoration", "UserSemantic FuncParamAttr CacheControlLoadINTEL CacheControlStoreINTEL"):
        table[kind].repeatable = True
    for names in _RIVALS:
        first, second = enumerants("Decoration", names)
        table[first].rival, table[second].rival = second, first
    for names, classes, rule in _VULKAN_CLASSES:
        for kind in enumerants("Decoration", names):
            table[kind].classes = enumerants("StorageClass", classes)
            table[kind].classes_rule = rule
    return table


_TRAITS: Final = _tabulate()
_KIND_LIMIT: Final[int] = max(_TRAITS) + 1
_MEMBER_LIMIT: Final = 1 << 16


def check_annotations(survey: InterfaceSurvey) -> bool:
    """Returns whether the decorations that groups passed on can be trusted by later rules."""
    module = survey.module
    seen: set[int] = set()
    has_groups = False
    groups_sound = True
    for annotation in module.annotations:
        opcode = annotation.op
        if opcode == op.DecorationGroup:
            has_groups = True
        elif opcode == op.GroupDecorate or opcode == op.GroupMemberDecorate:
            groups_sound = _check_group_use(survey, annotation) and groups_sound
        elif is_member_decoration(annotation):
            if _check_member(survey, annotation, target_of(annotation), decorated_member(annotation)):
                _check_decoration(survey, annotation, decorated_member(annotation), seen)
            elif target_of(annotation).op == op.DecorationGroup:
                groups_sound = False
        else:
            _check_decoration(survey, annotation, -1, seen)
    if has_groups and groups_sound:
        for inst in module.input:
            if inst.op == op.DecorationGroup and inst.use_count:
                message = "only decorations, names and OpGroupDecorate may refer to a decoration group"
                survey.error(inst, "decoration.group", message)
        for copy in module.arena[len(module.input) :]:  # The reader's copies of what groups apply.
            if is_member_decoration(copy):
                key = _place(target_of(copy), decorated_member(copy)) + member_decoration_kind(copy)
            else:
                key = _place(target_of(copy), -1) + decoration_kind(copy)
            if _is_new(seen, key):
                check_meaning(survey, copy)
    return groups_sound


def _check_group_use(survey: InterfaceSurvey, inst: Inst) -> bool:
    if inst.args[0].op != op.DecorationGroup:
        survey.error(inst, "decoration.group", f"%{inst.args[0].id} is not an OpDecorationGroup")
        return False
    sound = True
    if inst.op == op.GroupDecorate and len(set(inst.args[1:])) < len(inst.args) - 1:
        survey.error(inst, "decoration.repeated", "a target is listed more than once")
    for slot in range(1, len(inst.args)):
        if inst.op == op.GroupMemberDecorate:
            sound = _check_member(survey, inst, inst.args[slot], inst.literals[slot - 1]) and sound
        elif inst.args[slot].op == op.DecorationGroup:
            survey.error(inst, "decoration.group", "a decoration group cannot be applied to a group")
            sound = False
    return sound


def _check_member(survey: InterfaceSurvey, inst: Inst, struct: Inst, member: int) -> bool:
    if struct.op != op.TypeStruct:
        survey.error(inst, "decoration.member", f"%{struct.id} is an {opcode_name(struct.op)}, not a struct type")
    elif member >= len(struct.args):
        survey.error(inst, "decoration.member", f"there is no member {member} in a struct of {len(struct.args)}")
    else:
        return True
    return False


def _check_decoration(survey: InterfaceSurvey, inst: Inst, member: int, seen: set[int]) -> None:
    target, kind = target_of(inst), decoration_kind(inst) if member < 0 else member_decoration_kind(inst)
    traits = _TRAITS[kind]
    faults = len(survey.context.faults)
    if inst.op == op.DecorateId or inst.op == op.MemberDecorateIdEXT:
        _check_id_form(survey, inst, kind, traits)
    elif inst.op == op.Decorate and traits.takes_ids:
        survey.error(inst, "decoration.form", f"{_name(kind)} takes ids, so it needs OpDecorateId")
    elif inst.op == op.MemberDecorate and not traits.on_members:
        survey.error(inst, "decoration.target", f"{_name(kind)} cannot go on a struct member")
    elif inst.op == op.Decorate and target.op != op.DecorationGroup:
        _check_target(survey, inst, kind, traits)

    decorations = target.decorations
    if decorations is not None and len(decorations) > 1:
        place = _place(target, member)
        if not _is_new(seen, place + kind):
            if not traits.repeatable and inst.op != op.DecorateString and inst.op != op.MemberDecorateString:
                survey.error(inst, "decoration.repeated", f"the target already has a {_name(kind)} decoration")
            return
        if traits.rival >= 0 and place + traits.rival in seen:
            survey.error(inst, "decoration.conflict", f"{_name(kind)} and {_name(traits.rival)} exclude each other")
    if len(survey.context.faults) == faults:
        check_meaning(survey, inst)


def _place(target: Inst, member: int) -> int:
    """Adding a decoration to this gives a number that stands for it on this target or member."""
    return (target.index * _MEMBER_LIMIT + member + 1) * _KIND_LIMIT


def _is_new(seen: set[int], key: int) -> bool:
    count = len(seen)
    seen.add(key)
    return len(seen) > count


def _check_id_form(survey: InterfaceSurvey, inst: Inst, kind: int, traits: _Traits) -> None:
    target = target_of(inst)
    if not traits.takes_ids:
        survey.error(inst, "decoration.form", f"{_name(kind)} takes no ids, so it cannot use {opcode_name(inst.op)}")
    elif target.op == op.DecorationGroup:
        survey.error(inst, "decoration.group", "a decoration that takes ids cannot go on a group")
    elif inst.op == op.MemberDecorateIdEXT and kind != Decoration.OffsetIdEXT:
        survey.error(inst, "decoration.form", "OpMemberDecorateIdEXT takes only OffsetIdEXT")
    elif inst.op == op.DecorateId and kind == Decoration.OffsetIdEXT:
        survey.error(inst, "decoration.target", "OffsetIdEXT must go on a struct member")
    elif kind == Decoration.ArrayStrideIdEXT and target.op != op.TypeArray and target.op != op.TypeRuntimeArray:
        survey.error(inst, "decoration.target", "ArrayStrideIdEXT must go on an array type")
    elif inst.op == op.DecorateId:
        for operand in inst.args[1:]:
            if operand.offset >= target.offset:
                survey.error(inst, "decoration.operand-order", f"%{operand.id} must be defined before the target")


def _check_target(survey: InterfaceSurvey, inst: Inst, kind: int, traits: _Traits) -> None:
    target, targets = target_of(inst), traits.targets
    needed = ""
    if kind == Decoration.BuiltIn:
        if decoration_value(inst) == BuiltIn.WorkgroupSize and survey.context.has(Capability.Shader):
            needed = "" if IS_CONSTANT[target.op] else "a constant when it is WorkgroupSize"
        elif not is_variable(target):
            needed = "a variable or a struct member"
    elif targets is not None:
        if not targets[target.op] or (targets is _MEMORY_OBJECTS and not is_pointer(target.type)):
            needed = traits.targets_text
    if needed:
        survey.error(inst, "decoration.target", f"{_name(kind)} must go on {needed}, not on {opcode_name(target.op)}")
    elif traits.classes and survey.vulkan:
        storage = storage_class(target.type)
        if storage < 0:
            storage = StorageClass.Function
        if storage in traits.classes:
            return
        message = (
            f"{_name(kind)} cannot go on an object in {class_name(storage)} storage, only in "
            f"{', '.join([class_name(allowed) for allowed in traits.classes])}"
        )
        survey.error(inst, "decoration.storage-class", message, traits.classes_rule)


def _name(kind: int) -> str:
    return enumerant_name("Decoration", kind)
