"""Checks each built-in against its row of the table: where it is defined, then in each stage that refers to it."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.core import Inst, is_member_decoration
from wavec.ir.memory_layout import Member
from wavec.ir.operands import (
    array_length,
    decorated_member,
    element_count,
    element_type,
    is_signed,
    mode_value,
    storage_of,
    target_of,
    width_of,
)
from wavec.ir.pointers import data_type
from wavec.ir.types import UNKNOWN, integer_value
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Capability, Decoration, ExecutionMode, StorageClass
from wavec.spirv.grammar import enumerant_name
from wavec.validator.interface import builtin_table as table
from wavec.validator.interface import stage_bits
from wavec.validator.interface.builtin_table import BUILTINS, BuiltInRule
from wavec.validator.interface.stage_bits import stage_names
from wavec.validator.interface.survey import InterfaceSurvey, class_name, is_variable

_NEEDS_MODE: Final = {
    BuiltIn.FragDepth: ExecutionMode.DepthReplacing,
    BuiltIn.PrimitivePointIndicesEXT: ExecutionMode.OutputPoints,
    BuiltIn.PrimitiveLineIndicesEXT: ExecutionMode.OutputLinesEXT,
    BuiltIn.PrimitiveTriangleIndicesEXT: ExecutionMode.OutputTrianglesEXT,
}
# In these stages, the built-in needs one of these capabilities.
_NEEDS_CAPABILITY: Final = {
    BuiltIn.Layer: (
        stage_bits.VERTEX | stage_bits.TESS_EVALUATION,
        [Capability.ShaderLayer, Capability.ShaderViewportIndexLayerEXT],
    ),
    BuiltIn.ViewportIndex: (
        stage_bits.VERTEX | stage_bits.TESS_EVALUATION,
        [Capability.ShaderViewportIndex, Capability.ShaderViewportIndexLayerEXT],
    ),
    BuiltIn.PrimitiveId: (
        stage_bits.FRAGMENT,
        [Capability.Geometry, Capability.Tessellation, Capability.MeshShadingEXT, Capability.MeshShadingNV],
    ),
}


def check_builtins(survey: InterfaceSurvey) -> None:
    checker = _Checker(survey)
    in_structs = False
    for annotation in survey.builtins:
        target = target_of(annotation)
        if checker.select(annotation.literals[-1]):
            if is_member_decoration(annotation):
                in_structs = True
                checker.check_member(annotation, survey.layouts.of(target).members[decorated_member(annotation)])
            else:
                checker.check_object(target)
    for variable in survey.variables if in_structs else []:
        data = data_type(variable)
        struct = None if data is None else survey.struct_of(survey.layouts.leaf(data))
        if struct is not None:
            for member in struct.builtins:
                if checker.select(member.builtin):
                    checker.check_references(variable, member)


@final
class _Checker:
    def __init__(self, survey: InterfaceSurvey) -> None:
        self.survey = survey
        self.builtin = BuiltIn.Position
        self.rule = BUILTINS[BuiltIn.Position]
        self.listing: dict[Inst, list[int]] | None = None
        self.lacking_mode: dict[int, int] = {}

    def select(self, builtin: int) -> bool:
        rule = BUILTINS.get(builtin)
        if rule is not None:
            self.builtin, self.rule = builtin, rule
        return rule is not None

    def check_member(self, annotation: Inst, member: Member) -> None:
        if self.rule.traits & table.NOT_A_MEMBER:
            self._report(annotation, "member", "must be a variable of its own, not a struct member", None)
        elif not _has_type(member.type, self.rule):
            arrayed = member.per_primitive and self.rule.traits & table.PER_PRIMITIVE != 0
            if not (arrayed and member.type.op == op.TypeArray and _has_type(element_type(member.type), self.rule)):
                self._report_type(annotation, "mesh-type" if member.per_primitive else "type")

    def check_object(self, target: Inst) -> None:
        """Check a variable or a constant that is itself the built-in."""
        rule = self.rule
        data = data_type(target) if is_variable(target) else target.type
        if data is None:
            return
        arrayed = not _has_type(data, rule)
        if arrayed and rule.traits & table.PER_VERTEX and not self.survey.entries_using(target):
            return  # glslang leaves such variables behind in HLSL, and spirv-val looks only at those in use.
        if arrayed and not (data.op == op.TypeArray and self._may_be_array() and _has_type(element_type(data), rule)):
            self._report_type(target, "mesh-type" if target.has_decoration(Decoration.PerPrimitiveEXT) else "type")
            return
        present = self.check_references(target, None)
        if arrayed and not rule.traits & table.MAY_BE_ARRAY:
            allowed = table.ARRAYED_STAGES if rule.traits & table.PER_VERTEX else stage_bits.MESH_EXT
            if present & ~allowed:
                self._report_type(self.survey.first_reference(target, present & ~allowed), "type")

    def _may_be_array(self) -> bool:
        return self.rule.traits & (table.PER_VERTEX | table.PER_PRIMITIVE) != 0

    def check_references(self, holder: Inst, member: Member | None) -> int:
        """`holder` is the built-in, or has it as `member`. Returns the stages that refer to it; none after a fault."""
        survey, rule = self.survey, self.rule
        allowed = rule.inputs | rule.outputs
        if not allowed:
            self._report(holder, "environment", "does not exist in Vulkan", None)
            return 0
        storage = storage_of(holder) if is_variable(holder) else UNKNOWN
        if storage != UNKNOWN:
            allowed = rule.inputs if storage == StorageClass.Input else 0
            allowed = rule.outputs if storage == StorageClass.Output else allowed
            if not allowed:
                needed = "Input or Output" if rule.inputs and rule.outputs else "Input" if rule.inputs else "Output"
                problem = f"must be in {needed} storage, not {class_name(storage)}"
                self._report(holder, "storage-class", problem, rule.vuid("storage"))
                return 0
        entries = survey.entries_using(holder)
        present = survey.stages_of(entries)
        if present & ~allowed:
            self._report_stages(holder, storage, present & ~allowed)
            return 0
        if rule.traits & table.PATCH and not (holder.has_decoration(Decoration.Patch) or (member and member.patch)):
            self._report(holder, "patch", "needs a Patch decoration", "TessLevelInner-10880")
        if rule.traits & table.PER_PRIMITIVE and self.builtin in _NEEDS_CAPABILITY:
            self._check_capability(holder, present)
        if rule.traits & table.INDICES or (rule.traits & table.PER_PRIMITIVE and present & stage_bits.MESH_EXT):
            self._check_mesh_output(holder, member)
        if rule.outputs and self.builtin in _NEEDS_MODE:
            self._check_mode(holder, entries, _NEEDS_MODE[self.builtin])
        return present

    def _report_stages(self, holder: Inst, storage: int, wrong: int) -> None:
        rule = self.rule
        known = rule.inputs | rule.outputs
        if wrong & ~known:
            problem = f"is for {stage_names(known)} shaders, not {stage_names(wrong & ~known)}"
            self._report(self.survey.first_reference(holder, wrong & ~known), "stage", problem, rule.vuid("stage"))
        if wrong & known:
            problem = f"cannot be in {class_name(storage)} storage in {stage_names(wrong & known)} shaders"
            vuid = rule.vuid("in" if storage == StorageClass.Input else "out", "storage")
            self._report(self.survey.first_reference(holder, wrong & known), "storage-class", problem, vuid)

    def _check_capability(self, holder: Inst, present: int) -> None:
        limited, capabilities = _NEEDS_CAPABILITY[self.builtin]
        if present & limited and self.survey.context.capabilities.isdisjoint(capabilities):
            names = " or ".join([enumerant_name("Capability", capability) for capability in capabilities])
            problem = f"needs the capability {names} in {stage_names(present & limited)} shaders"
            vuid = self.rule.vuid("capability") or "VUID-PrimitiveId-Fragment-04333"
            self._report(self.survey.first_reference(holder, limited), "capability", problem, vuid)

    def _check_mode(self, holder: Inst, entries: int, mode: int) -> None:
        survey = self.survey
        if mode not in self.lacking_mode:
            self.lacking_mode[mode] = sum([1 << i for i, entry in enumerate(survey.entries) if mode not in entry.modes])
        lacking = entries & self.lacking_mode[mode]
        if lacking:
            entry = survey.first_of(lacking)
            problem = f"needs the {enumerant_name('ExecutionMode', mode)} mode on {entry.describe()}"
            self._report(survey.first_reference(holder, entry.stage), "mode", problem, self.rule.vuid("mode"))

    def _check_mesh_output(self, variable: Inst, member: Member | None) -> None:
        rule, counts = self.rule, self._primitive_counts().get(variable)
        if counts is None:
            return
        data = data_type(variable)
        marked = variable.has_decoration(Decoration.PerPrimitiveEXT)
        if member is not None and data is not None:  # spirv-val takes the mark of one member for the whole block.
            marked = marked or any(
                other.per_primitive for other in self.survey.layouts.of(self.survey.layouts.leaf(data)).builtins
            )
        if rule.traits & table.PER_PRIMITIVE and not marked:
            self._report(variable, "per-primitive", "needs PerPrimitiveEXT in a mesh shader", rule.vuid("primitive"))
        if member is None and data is not None and data.op != op.TypeArray:
            self._report(variable, "type", "must be an array in a mesh shader", rule.vuid("mesh-type", "type"))
        if member is not None and rule.traits & table.INDICES:
            data = member.type
        length = integer_value(array_length(data)) if data is not None and data.op == op.TypeArray else UNKNOWN
        for count in counts:
            if length != UNKNOWN and length != count:
                problem = f"has {length} elements, but OutputPrimitivesEXT is {count}"
                self._report(variable, "size", problem, rule.vuid("size" if member is None else "block-size", "size"))
                return

    def _primitive_counts(self) -> dict[Inst, list[int]]:
        """For each variable, the OutputPrimitivesEXT of the mesh shaders that list it."""
        listing = self.listing
        if listing is None:
            listing = self.listing = {}
            for entry in self.survey.entries:
                mode = entry.modes.get(ExecutionMode.OutputPrimitivesEXT)
                if entry.stage == stage_bits.MESH_EXT and mode is not None:
                    for variable in entry.listed:
                        listing.setdefault(variable, []).append(mode_value(mode))
        return listing

    def _report_type(self, inst: Inst, topic: str) -> None:
        rule = self.rule
        problem = f"must have the type {rule.type_text}" + ("" if rule.scalar == op.TypeBool else ", of 32-bit numbers")
        self._report(inst, "type", problem, rule.vuid(topic, "type"))

    def _report(self, inst: Inst, code: str, problem: str, vuid: str | None) -> None:
        self.survey.context.error(inst, f"builtin.{code}", f"the built-in {self.rule.name} {problem}", vuid)


def _has_type(data: Inst, rule: BuiltInRule) -> bool:
    if rule.is_array:
        if data.op != op.TypeArray or (rule.length and integer_value(array_length(data)) not in (rule.length, UNKNOWN)):
            return False
        data = element_type(data)
    if rule.columns:
        if data.op != op.TypeMatrix or element_count(data) != rule.columns:
            return False
        data = element_type(data)
    if rule.lanes:
        if data.op != op.TypeVector or element_count(data) != rule.lanes:
            return False
        data = element_type(data)
    if data.op != rule.scalar or (rule.unsigned and is_signed(data)):
        return False
    return data.op == op.TypeBool or width_of(data) == 32
