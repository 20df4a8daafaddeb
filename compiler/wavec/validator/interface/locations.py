"""Vulkan's location and component assignment for the inputs and outputs of graphics stages.

The components in use are the bits of an integer, four to a location.
"""

from __future__ import annotations

from typing import Final

from wavec.ir.core import NO_ARGS, Inst
from wavec.ir.operands import array_length, decoration_kind, decoration_value, element_type, storage_of
from wavec.ir.pointers import data_type
from wavec.ir.types import UNKNOWN, integer_value, is_array
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass
from wavec.validator.instructions.shapes import is_vector
from wavec.validator.interface import stage_bits, type_layouts
from wavec.validator.interface.survey import EntryPoint, InterfaceSurvey, is_input_or_output
from wavec.validator.interface.type_layouts import LOCATION_LIMIT, AggregateLayout, vector_length

_GRAPHICS: Final = stage_bits.VERTEX | stage_bits.TESSELLATION | stage_bits.GEOMETRY | stage_bits.FRAGMENT
# Each combination of these has locations of its own.
_OUTPUT: Final = 1
_PATCH: Final = 2
_SECOND_SOURCE: Final = 4
_STREAM: Final = 8  # Times the number of the stream.


def check_locations(survey: InterfaceSurvey, entry: EntryPoint, variables: list[Inst]) -> None:
    if entry.stage & _GRAPHICS:
        used: dict[int, int] = {}
        for variable in variables:
            data = data_type(variable)
            if data is not None and is_input_or_output(storage_of(variable)):
                _assign(survey, entry.stage, variable, data, used)


def _assign(survey: InterfaceSurvey, stage: int, variable: Inst, data: Inst, used: dict[int, int]) -> None:
    space = _OUTPUT if storage_of(variable) == StorageClass.Output else 0
    location, component, per_vertex = UNKNOWN, 0, False
    for annotation in variable.decorations or NO_ARGS:
        if annotation.op != op.Decorate:
            continue
        kind = decoration_kind(annotation)
        if kind == Decoration.Location:
            location = decoration_value(annotation)
        elif kind == Decoration.BuiltIn:
            return
        elif kind == Decoration.Component:
            component = decoration_value(annotation)
        elif kind == Decoration.Patch:
            space |= _PATCH
        elif kind == Decoration.Stream and stage == stage_bits.GEOMETRY and space & _OUTPUT:
            space |= _STREAM * decoration_value(annotation)
        elif kind == Decoration.Index:
            space |= _SECOND_SOURCE if decoration_value(annotation) == 1 else 0
            if stage != stage_bits.FRAGMENT:
                survey.error(variable, "location.index", "only an output of a fragment shader can have an Index")
        elif kind == Decoration.PerVertexKHR:
            per_vertex = True
            if stage != stage_bits.FRAGMENT:
                message = "only an input of a fragment shader can be PerVertexKHR"
                survey.error(variable, "location.per-vertex", message, "PerVertexKHR-06777")
            elif not is_array(data):
                survey.error(variable, "location.per-vertex", "a PerVertexKHR input must be an array", "Input-06778")
    if stage == stage_bits.TESS_CONTROL:
        per_vertex = not space & _PATCH
    elif stage == stage_bits.TESS_EVALUATION:
        per_vertex = not space & (_PATCH | _OUTPUT)
    elif stage == stage_bits.GEOMETRY:
        per_vertex = not space & _OUTPUT
    if per_vertex and is_array(data):
        data = element_type(data)

    struct = survey.struct_of(data)
    if struct is not None and struct.builtin_count:
        return
    if location != UNKNOWN:
        used[space] = _claim(
            survey, variable, used.get(space, 0), _footprint(survey, variable, data, location, component)
        )
    elif struct is None or not struct.block:
        rule = "Location-04916" if struct is None else "Location-04917"
        survey.error(variable, "location.missing", "an input or output that is not a built-in needs a Location", rule)
    else:
        if struct.footprint == UNKNOWN:
            struct.footprint = _block_footprint(survey, variable, struct)
        used[space] = _claim(survey, variable, used.get(space, 0), struct.footprint)


def _claim(survey: InterfaceSurvey, variable: Inst, taken: int, wanted: int) -> int:
    clash = taken & wanted
    if clash:
        first = (clash & -clash).bit_length() - 1
        is_output = storage_of(variable) == StorageClass.Output
        side, rule = ("output", "OpEntryPoint-08722") if is_output else ("input", "OpEntryPoint-08721")
        message = f"component {first % 4} of location {first // 4} already belongs to another {side}"
        survey.error(variable, "location.overlap", message, rule)
    return taken | wanted


def _block_footprint(survey: InterfaceSurvey, variable: Inst, block: AggregateLayout) -> int:
    taken = 0
    for member in block.members:
        if member.location == UNKNOWN:
            message = f"the block has no Location, so its member {member.index} needs one"
            survey.error(variable, "location.missing", message, "Location-04919")
            break
        wanted = _footprint(survey, variable, member.type, member.location, member.component)
        taken = _claim(survey, variable, taken, wanted)
    return taken


def _footprint(survey: InterfaceSurvey, variable: Inst, data: Inst, location: int, component: int) -> int:
    """The components that a type takes. None if it cannot have a location, which is reported."""
    known, count = survey.layouts, 1
    if data.op == op.TypeArray:
        count = max(integer_value(array_length(data)), 1)
        data = element_type(data)
    traits = known.traits(data)
    if traits & type_layouts.HAS_MEMBER_LOCATION:
        message = "members cannot have a Location when what holds them has one"
        survey.error(variable, "location.member", message, "Location-04918")
        return 0
    if traits & type_layouts.HAS_NO_LOCATION_SIZE:
        message = "only numbers, and vectors, matrices, sized arrays and structs of them, can have a Location"
        survey.error(variable, "location.type", message)
        return 0
    if location >= LOCATION_LIMIT or component > 3:
        return 0
    step = 4 * known.locations(data)
    leaf = known.leaf(data)
    if leaf.op == op.TypeStruct or leaf.op == op.TypeMatrix:
        element = (1 << step) - 1
    else:
        lanes = min(vector_length(leaf), LOCATION_LIMIT) if is_vector(leaf) else 1
        element = ((1 << (2 * lanes if known.scalar_size(leaf) == 8 else lanes)) - 1) << component
    footprint = element
    covered = 1
    while covered < count and covered * step < 4 * LOCATION_LIMIT:
        more = min(covered, count - covered)
        footprint |= footprint << more * step
        covered += more
    return footprint << 4 * location
