"""What `wavec analyze` finds in the loops of a GLSL snippet."""

import wavec
from support import simulation
from wavec.driver.analyze import Report
from wavec.targets.built_in import DEFAULT_TARGET


def loops_of(body, declarations="", passes=("ssa",)):
    """In the order of their headers."""
    spirv = simulation.shader(body, "#extension GL_EXT_control_flow_attributes : enable\n" + declarations)
    report = Report(wavec.optimize(spirv, passes=passes), DEFAULT_TARGET, "subgroup")
    order = {line.name: offset for offset, line in report.lines.items()}
    return sorted(report.loops, key=lambda loop: order[loop.header])
