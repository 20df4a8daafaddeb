"""The last layer of the validator."""

from wavec.validator.context import Context
from wavec.validator.interface.annotations import check_annotations
from wavec.validator.interface.block_layout import check_block_layout
from wavec.validator.interface.builtin_rules import check_builtins
from wavec.validator.interface.decorations import check_function_linkage, check_structs
from wavec.validator.interface.entry_points import check_entry_points
from wavec.validator.interface.modes import check_memory_model, check_modes
from wavec.validator.interface.resources import check_resources
from wavec.validator.interface.survey import InterfaceSurvey


def check_interface(context: Context) -> None:
    survey = InterfaceSurvey(context)
    if not check_annotations(survey):
        return
    check_structs(survey)
    check_function_linkage(survey)
    check_memory_model(survey)
    check_modes(survey)
    if context.vulkan:
        check_builtins(survey)
        check_resources(survey)
    check_entry_points(survey)
    check_block_layout(survey)
