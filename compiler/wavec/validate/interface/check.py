"""The last layer of the validator."""

from wavec.validate.context import Context
from wavec.validate.interface.annotations import check_annotations
from wavec.validate.interface.block_layout import check_block_layout
from wavec.validate.interface.builtin_rules import check_builtins
from wavec.validate.interface.decorations import check_function_linkage, check_structs
from wavec.validate.interface.entry_points import check_entry_points
from wavec.validate.interface.modes import check_memory_model, check_modes
from wavec.validate.interface.resources import check_resources
from wavec.validate.interface.survey import Survey


def check_interface(context: Context) -> None:
    survey = Survey(context)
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
