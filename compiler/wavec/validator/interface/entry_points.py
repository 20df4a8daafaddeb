"""Entry points and their interface lists."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import NO_ARGS, Inst
from wavec.ir.operands import decoration_kind, decoration_value, execution_model, function_type, storage_of
from wavec.ir.pointers import data_type, without_array
from wavec.ir.types import bit_width, is_op
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Capability, Decoration, StorageClass
from wavec.spirv.grammar import enumerant_name, opcode_name
from wavec.validator.instructions.shapes import component
from wavec.validator.interface import stage_bits, type_layouts
from wavec.validator.interface.locations import check_locations
from wavec.validator.interface.survey import EntryPoint, InterfaceSurvey, class_name, is_input_or_output, is_variable

_LISTS_EVERY_GLOBAL: Final = 0x10400
# Storage classes of which Vulkan lets an entry point list one variable.
_ONE_ONLY: Final = {
    StorageClass.PushConstant: "OpVariable-06673",
    StorageClass.IncomingRayPayloadKHR: "IncomingRayPayloadKHR-04700",
    StorageClass.HitAttributeKHR: "HitAttributeKHR-04702",
    StorageClass.IncomingCallableDataKHR: "IncomingCallableDataKHR-04706",
}
_NOT_BETWEEN_STAGES: Final = (
    (type_layouts.HAS_PHYSICAL_POINTER, "a PhysicalStorageBuffer pointer", "Input-09557"),
    (type_layouts.HAS_BFLOAT16, "a bfloat16", "OpTypeFloat-10370"),
    (type_layouts.HAS_FLOAT8, "an 8-bit float", "OpTypeFloat-10823"),
)


def check_entry_points(survey: InterfaceSurvey) -> None:
    listing: dict[Inst, int] = {}
    for index, entry in enumerate(survey.entries):
        _check_function(survey, entry)
        variables = _listed_variables(survey, entry, 1 << index, listing)
        _check_variables(survey, entry, variables)
        if survey.vulkan:
            check_locations(survey, entry, variables)
    if (
        not survey.entries
        and not survey.context.has(Capability.Linkage)
        and not survey.context.has(Capability.GraphARM)
    ):
        survey.error(None, "entry-point.missing", "a module without the Linkage capability needs an entry point")
    elif len(survey.entries) > 1:
        _check_together(survey)
    for variable in survey.variables:
        between_stages = is_input_or_output(storage_of(variable))
        if between_stages or survey.module.version >= _LISTS_EVERY_GLOBAL:
            listed = listing.get(variable, 0)
            missing = 0 if listed == survey.everyone else survey.entries_using(variable) & ~listed
            if missing:
                message = f"{survey.first_of(missing).describe()} uses this variable, so its interface must list it"
                survey.error(variable, "interface.unlisted", message)
        if between_stages and survey.vulkan:
            _check_contents(survey, variable, variable in listing)


def _check_function(survey: InterfaceSurvey, entry: EntryPoint) -> None:
    function = survey.module.function_of.get(entry.target)
    if function is None:
        message = f"%{entry.target.id} is an {opcode_name(entry.target.op)}, not a function"
        survey.error(entry.inst, "entry-point.function", message)
    elif not is_op(entry.target.type, op.TypeVoid):
        survey.error(entry.inst, "entry-point.signature", "an entry point must return void", "None-04633")
    elif len(function_type(entry.target).args) > 1 and entry.stage != stage_bits.KERNEL:
        survey.error(entry.inst, "entry-point.signature", "a shader's entry point takes no parameters", "None-04633")
    elif entry.target.has_decoration(Decoration.LinkageAttributes):
        survey.error(entry.inst, "linkage.entry-point", "an entry point cannot have LinkageAttributes")


def _check_together(survey: InterfaceSurvey) -> None:
    seen: set[tuple[int, str]] = set()
    for entry in survey.entries:
        key = (execution_model(entry.inst), entry.name())
        if key in seen and entry.inst.op == op.EntryPoint:
            survey.error(entry.inst, "entry-point.repeated", f"there is already a {entry.describe()}")
        seen.add(key)
    present = survey.stages_of(survey.everyone)
    if present & (stage_bits.TASK_NV | stage_bits.MESH_NV) and present & (stage_bits.TASK_EXT | stage_bits.MESH_EXT):
        message = "one module cannot hold both the NV and the EXT kind of task and mesh shaders"
        survey.error(survey.entries[-1].inst, "entry-point.mixed-mesh", message, "MeshEXT-07102")


def _listed_variables(survey: InterfaceSurvey, entry: EntryPoint, bit: int, listing: dict[Inst, int]) -> list[Inst]:
    """The sound part of an interface list, without repeats. Adds `bit` to each variable's entry in `listing`."""
    modern = survey.module.version >= _LISTS_EVERY_GLOBAL
    variables: list[Inst] = []
    for variable in entry.listed:
        if not is_variable(variable) or storage_of(variable) == StorageClass.Function:
            survey.error(entry.inst, "interface.not-global", f"%{variable.id} is listed but is not a global variable")
        elif not modern and not is_input_or_output(storage_of(variable)):
            message = (
                f"%{variable.id} is in {class_name(storage_of(variable))} storage, "
                "but before SPIR-V 1.4 an interface lists only Input and Output variables"
            )
            survey.error(entry.inst, "interface.storage-class", message)
        else:
            entries = listing.get(variable, 0)
            if not entries & bit:
                listing[variable] = entries | bit
                variables.append(variable)
            elif modern:
                survey.error(entry.inst, "interface.repeated", f"%{variable.id} is listed more than once")
            elif survey.vulkan and _is_builtin(survey, variable):
                _report_repeated(
                    survey, entry, f"the built-in %{variable.id}", storage_of(variable) == StorageClass.Input
                )
    return variables


def _is_builtin(survey: InterfaceSurvey, variable: Inst) -> bool:
    struct = survey.struct_of(data_type(variable))
    return variable.has_decoration(Decoration.BuiltIn) or (struct is not None and struct.builtin_count > 0)


def _check_variables(survey: InterfaceSurvey, entry: EntryPoint, variables: list[Inst]) -> None:
    taken: list[int] = []  # Storage classes that allow one variable, or one block of built-ins, and have it.
    builtins: set[int] = set()
    shared: list[Inst] = []
    has_mesh = entry.stage & (stage_bits.MESH_EXT | stage_bits.FRAGMENT) != 0 and survey.context.has(
        Capability.MeshShadingEXT
    )
    for variable in variables:
        storage = storage_of(variable)
        if has_mesh and variable.has_decoration(Decoration.PerPrimitiveEXT):
            if storage != (StorageClass.Output if entry.stage == stage_bits.MESH_EXT else StorageClass.Input):
                message = "PerPrimitiveEXT goes on outputs of mesh shaders and inputs of fragment shaders"
                survey.error(variable, "interface.per-primitive", message)
        if is_input_or_output(storage):
            _check_stage_variable(survey, entry, variable, builtins)
            struct = survey.struct_of(data_type(variable))
            if struct is None or not struct.builtin_count:
                continue
            if not struct.block:
                message = "a struct of built-ins needs a Block decoration"
                survey.error(variable, "builtin.block", message, "Location-04919")
        elif storage == StorageClass.Workgroup:
            shared.append(variable)
            continue
        elif storage != StorageClass.TaskPayloadWorkgroupEXT and not (survey.vulkan and storage in _ONE_ONLY):
            continue
        if storage == StorageClass.PushConstant and survey.context.has(Capability.PushConstantBanksNV):
            continue
        if storage in taken:
            what = "block of built-ins" if is_input_or_output(storage) else "variable"
            message = f"the interface can list only one {what} in {class_name(storage)} storage"
            survey.error(entry.inst, "interface.too-many", message, _ONE_ONLY.get(storage, ""))
        else:
            taken.append(storage)
    if shared:
        _check_workgroup_blocks(survey, entry, shared)


def _check_stage_variable(survey: InterfaceSurvey, entry: EntryPoint, variable: Inst, builtins: set[int]) -> None:
    is_input, data = storage_of(variable) == StorageClass.Input, data_type(variable)
    if entry.stage == stage_bits.MESH_EXT and not is_input and not is_op(data, op.TypeArray):
        if not variable.has_decoration(Decoration.BuiltIn):
            survey.error(variable, "interface.mesh-output", "an output of a mesh shader must be an array")
    if not survey.vulkan:
        return
    flat = placed = is_builtin = False
    for annotation in variable.decorations or NO_ARGS:
        kind = decoration_kind(annotation)
        if kind == Decoration.Location or kind == Decoration.Component:
            placed = True
        elif kind == Decoration.BuiltIn and annotation.op == op.Decorate:
            is_builtin = True
            _claim_builtin(survey, entry, decoration_value(annotation), is_input, builtins)
        elif kind in (Decoration.Flat, Decoration.NoPerspective, Decoration.Centroid, Decoration.Sample):
            flat = flat or kind == Decoration.Flat
            if entry.stage == (stage_bits.VERTEX if is_input else stage_bits.FRAGMENT):
                where = "an input of a vertex shader" if is_input else "an output of a fragment shader"
                message = f"{where} is not interpolated, so it cannot be {enumerant_name('Decoration', kind)}"
                survey.error(variable, "interface.interpolation", message, "Flat-06202" if is_input else "Flat-06201")
    struct = survey.struct_of(data)
    if struct is None and data is not None and entry.stage == stage_bits.MESH_EXT:
        primitives = survey.struct_of(without_array(data))
        if primitives is not None and any(member.builtin == BuiltIn.CullPrimitiveEXT for member in primitives.builtins):
            _claim_builtin(survey, entry, BuiltIn.CullPrimitiveEXT, is_input, builtins)
    elif struct is not None and struct.builtin_count:
        is_builtin = True
        for member in struct.builtins:
            _claim_builtin(survey, entry, member.builtin, is_input, builtins)
        if struct.builtin_count > len(struct.builtins):
            _report_repeated(survey, entry, f"a built-in member of %{variable.id}", is_input)
    if is_builtin and placed:
        survey.error(variable, "builtin.location", "a built-in cannot have a Location or Component", "Location-04915")
    if is_input and entry.stage == stage_bits.FRAGMENT and not flat:
        if (data is not None and component(data).op == op.TypeInt) or (
            is_op(data, op.TypeFloat) and bit_width(data) == 64
        ):
            message = "an integer or double input of a fragment shader must be Flat"
            survey.error(variable, "interface.flat", message, "Flat-04744")


def _claim_builtin(survey: InterfaceSurvey, entry: EntryPoint, builtin: int, is_input: bool, claimed: set[int]) -> None:
    count = len(claimed)
    claimed.add(2 * builtin + int(is_input))
    if len(claimed) == count:
        _report_repeated(survey, entry, enumerant_name("BuiltIn", builtin), is_input)


def _report_repeated(survey: InterfaceSurvey, entry: EntryPoint, what: str, is_input: bool) -> None:
    side, rule = ("input", "OpEntryPoint-09658") if is_input else ("output", "OpEntryPoint-09659")
    survey.error(entry.inst, "builtin.repeated", f"the interface has {what} twice as an {side}", rule)


def _check_workgroup_blocks(survey: InterfaceSurvey, entry: EntryPoint, variables: list[Inst]) -> None:
    blocks = aliased = 0
    for variable in variables:
        struct = survey.struct_of(data_type(variable))
        if struct is not None and struct.block:
            blocks += 1
            aliased += int(variable.has_decoration(Decoration.Aliased))
        elif variable.op == op.UntypedVariableKHR and entry.stage != stage_bits.KERNEL:
            survey.error(variable, "interface.workgroup-blocks", "an untyped Workgroup variable must be a Block")
    if not blocks:
        return
    if not survey.context.has(Capability.WorkgroupMemoryExplicitLayoutKHR):
        problem = "a Block in Workgroup storage needs the WorkgroupMemoryExplicitLayoutKHR capability"
    elif survey.context.has(Capability.UntypedPointersKHR):
        return
    elif blocks < len(variables):
        problem = "either all the Workgroup variables of an entry point are blocks, or none"
    elif blocks > 1 and aliased < blocks:
        problem = "the Workgroup blocks of an entry point share their memory, so each must be Aliased"
    else:
        return
    survey.error(entry.inst, "interface.workgroup-blocks", problem)


def _check_contents(survey: InterfaceSurvey, variable: Inst, listed: bool) -> None:
    data = data_type(variable)
    traits = 0 if data is None else survey.layouts.traits(data)
    if traits & (type_layouts.HAS_PHYSICAL_POINTER | type_layouts.HAS_BFLOAT16 | type_layouts.HAS_FLOAT8):
        for trait, what, rule in _NOT_BETWEEN_STAGES:
            if traits & trait and (listed or trait == type_layouts.HAS_PHYSICAL_POINTER):
                survey.error(variable, "interface.type", f"an Input or Output variable cannot hold {what}", rule)
