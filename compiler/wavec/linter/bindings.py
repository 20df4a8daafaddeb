"""The rule for bindings: one descriptor has one type, so what an entry point reaches through it must be of one kind.

HLSL's registers `b0`, `t0` and `u0` are three places in Direct3D, and all become binding 0 unless they are shifted.
"""

from __future__ import annotations

from typing import Final, final

from wavec.analysis.calls import functions_named_by, references
from wavec.ir.core import Function, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.module import Module
from wavec.ir.operands import content_type, function_named, image_dimension, image_usage, underlying_image
from wavec.ir.pointers import DESCRIPTOR_CLASSES, without_arrays
from wavec.ir.types import UNKNOWN, decorated_number, storage_class
from wavec.linter.outline import Outline
from wavec.linter.subject import Subject
from wavec.records.findings import BINDING_CLASH
from wavec.spirv import op
from wavec.spirv.enums import Capability, Decoration, Dim, StorageClass

_SAMPLER: Final = "a sampler"
_SAMPLED_IMAGE: Final = "a sampled image"
_WITHOUT_SAMPLER: Final = 2


@final
class _Resource:
    def __init__(self, variable: Inst, kind: str) -> None:
        self.variable = variable
        self.kind = kind
        self.place = (
            decorated_number(variable, Decoration.DescriptorSet),
            decorated_number(variable, Decoration.Binding),
        )
        # One combined image sampler serves both of these.
        self.descriptor = _SAMPLED_IMAGE if kind == _SAMPLER else kind
        self.is_heap = content_type(variable).op == op.TypeRuntimeArray


def shares_a_binding(outline: Outline) -> bool:
    """With descriptor heaps, the application maps each kind on a binding by itself."""
    may_share = outline.has_mixed_binding or op.GroupDecorate in outline.opcodes
    return may_share and Capability.DescriptorHeapEXT not in outline.capabilities


def check_bindings(subject: Subject) -> None:
    """Arrays with no length may differ in kind: that is a heap of mutable descriptors."""
    module = subject.module
    uses = _first_uses(module)
    calls = references(module)[1]
    for entry_point in module.entry_points:
        functions = [module.function_of[function_named(entry_point)]]
        seen = set(functions)
        at_place: dict[tuple[int, int], dict[tuple[str, bool], tuple[_Resource, Inst]]] = {}
        for function in functions:
            for call in calls[function]:
                for callee in functions_named_by(module, call):
                    if callee not in seen:
                        seen.add(callee)
                        functions.append(callee)
            for resource, user in uses[function].items():
                earlier = at_place.setdefault(resource.place, {})
                for other, other_user in earlier.values():
                    if other.descriptor != resource.descriptor and not (other.is_heap and resource.is_heap):
                        _report(subject, resource, user, other, other_user)
                        break
                earlier.setdefault((resource.descriptor, resource.is_heap), (resource, user))


def _report(subject: Subject, resource: _Resource, user: Inst, other: _Resource, other_user: Inst) -> None:
    """In HLSL all clashes have one cause: the registers were not shifted."""
    hits = subject.hits
    if hits.wants(BINDING_CLASH, user, "registers" if subject.outline.is_hlsl else resource.place):
        name, other_name = hits.name_of(resource.variable), hits.name_of(other.variable)
        place = f"binding {resource.place[1]} of set {resource.place[0]}"
        message = f"{name} is {resource.kind} and {other_name} is {other.kind}, but both have {place}"
        hits.add(BINDING_CLASH, "warning", message, user, [(other_user, f"this uses {other_name}")])


def _first_uses(module: Module) -> dict[Function, dict[_Resource, Inst]]:
    resources: dict[Inst, _Resource] = {}
    for variable in module.globals:
        if variable.op == op.Variable and (kind := _kind_of(variable)):
            resource = _Resource(variable, kind)
            if UNKNOWN not in resource.place:  # OpenGL has no sets, and numbers each kind by itself.
                resources[variable] = resource
    uses: dict[Function, dict[_Resource, Inst]] = {function: {} for function in module.functions}
    for function in module.functions:
        for block in function.blocks:
            for inst in block.instructions():
                for operand in inst.args:
                    if operand in resources and not is_debug(module, inst):
                        uses[function].setdefault(resources[operand], inst)
    return uses


def _kind_of(variable: Inst) -> str:
    """Empty for a kind that the rule does not know."""
    storage, content = storage_class(variable.type), without_arrays(content_type(variable))
    if storage not in DESCRIPTOR_CLASSES:
        return ""
    if storage == StorageClass.StorageBuffer or content.has_decoration(Decoration.BufferBlock):
        return "a storage buffer"
    if storage == StorageClass.Uniform:
        return "a uniform buffer"
    if content.op == op.TypeSampler:
        return _SAMPLER
    if content.op == op.TypeAccelerationStructureKHR:
        return "an acceleration structure"
    image = underlying_image(content) if content.op == op.TypeSampledImage else content
    if image.op != op.TypeImage:
        return ""
    if image_dimension(image) == Dim.SubpassData:
        return "an input attachment"
    is_storage = image_usage(image) == _WITHOUT_SAMPLER
    if image_dimension(image) == Dim.Buffer:
        return "a storage texel buffer" if is_storage else "a uniform texel buffer"
    return "a storage image" if is_storage else _SAMPLED_IMAGE
