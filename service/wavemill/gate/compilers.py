"""Whether two runs had the same compiler, going by what their results record."""

from wavemill.model.comparisons import Timed
from wavemill.model.figures import Recorded
from wavemill.model.policy import Policy
from wavemill.model.runs import Run
from wavemill.model.system_files import NO_OUTSIDE_FILES
from wavemill.model.toolchain_ids import is_native


def other_tools_to_time(base: Run, head: Run, policy: Policy) -> list[Timed]:
    """Those beside the compiler of which the runs had two builds."""
    differ: dict[Timed, bool] = {
        "drivers": base.driver_toolchain != head.driver_toolchain,
        "front ends": base.front_end_toolchain != head.front_end_toolchain,
    }
    return [tools for tools, do in differ.items() if do and policy.time.enabled]


def why_not_to_measure(base: Run, head: Run, before: Recorded, after: Recorded) -> str | None:
    """None if the compilers may differ. A worker then measures them, or says why it cannot."""
    same = "both runs have the same compiler"
    if (base.toolchain, base.passes) != (head.toolchain, head.passes):
        return None
    if base.id == head.id:
        return same
    if head.toolchain is not None and not is_native(head.toolchain):
        return same  # A wheel's id is the hash of all its files.
    for run, recorded in ((base, before), (head, after)):
        if not (recorded.outside_files if run.toolchain else recorded.builds):
            return f"no shader of run {run.id} reached its compiler"
    if head.toolchain is None:
        builds = before.builds | after.builds
        return same if len(builds) == 1 and None not in builds else None
    for digest in before.outside_files | after.outside_files:
        if before.had_outside_files(digest) and after.had_outside_files(digest):
            unchanged = "both runs have the same toolchain, and the files that it was seen to use had not changed"
            return same if digest == NO_OUTSIDE_FILES else unchanged
    return None
