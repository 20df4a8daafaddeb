"""`wavec opt`, on one module or on a tree of them."""

import os
import sys
from argparse import Namespace
from collections import Counter

from wavec.cli.failures import FINE, report_failure, short_cause
from wavec.cli.files import STREAM, display_name, make_folder, read_module, write_file, write_module
from wavec.cli.settings import environment_of, passes_of
from wavec.driver.job import Job, Run, collector_paused
from wavec.errors import NewerModuleError, UsageError
from wavec.targets.lookup import named_target


def optimize_inputs(arguments: Namespace) -> int:
    if arguments.output is None and not arguments.print_pipeline:
        raise UsageError("-o is required, unless --print-pipeline is given")
    if arguments.output == STREAM and arguments.print_pipeline:
        raise UsageError("--print-pipeline and -o - cannot share standard output")
    if arguments.stop_after is not None and arguments.stop_after < 0:
        raise UsageError(f"--stop-after needs a number of steps, 0 or more, not {arguments.stop_after}")
    job = Job(
        environment_of(arguments),
        passes_of(arguments),
        named_target(arguments.target),
        stop_after=arguments.stop_after,
        remarks=arguments.remarks,
        validate_each_pass=arguments.validate_after_all,
        check_analyses=arguments.check_analyses,
        after_pass=_print_module if arguments.print_all else None,
    )
    if arguments.print_pipeline:
        write_file(STREAM, ",".join(step.spelling for step in job.steps).encode() + b"\n")
    return FINE if arguments.output is None else _optimize_all(arguments, job)


def _optimize_all(arguments: Namespace, job: Job) -> int:
    inputs, output = arguments.inputs, arguments.output
    if len(inputs) > 1 or _is_folder(inputs[0]) or _is_folder(output) or output.endswith(os.sep):
        return _optimize_tree(arguments, job)
    try:
        write_module(output, _optimize(inputs[0], arguments, job))
    except Exception as error:
        return report_failure(inputs[0], error)
    return FINE


def _is_folder(name: str) -> bool:
    return name != STREAM and os.path.isdir(name)


def _optimize_tree(arguments: Namespace, job: Job) -> int:
    from wavec.cli.tree import find_sources, output_name

    folder = arguments.output
    # `wavec opt *.spv -o out.spv` is a slip, not the wish for a folder of that name.
    is_file = os.path.exists(folder) or folder.lower().endswith((".spv", ".spvasm"))
    if folder == STREAM or (is_file and not os.path.isdir(folder)):
        raise UsageError(f"with a folder or several inputs, -o must name a folder, not {folder}")
    sources = find_sources(arguments.inputs, folder)
    make_folder(folder)
    taken = {source.name for source in sources}
    status = FINE
    skipped: Counter[str] = Counter()
    for source in sources:
        if arguments.remarks or arguments.time_report or arguments.profile_memory or arguments.print_all:
            print(f"; {source.path}", file=sys.stderr)
        output = os.path.join(folder, output_name(source.name, taken))
        try:
            if source.problem is not None:
                raise source.problem
            spirv = _optimize(source.path, arguments, job)
            make_folder(os.path.dirname(output))
            write_file(output, spirv)
        except Exception as error:
            status = max(status, report_failure(source.path, error))
            skipped[short_cause(error)] += 1
    if skipped:
        print(f"wavec: {len(sources) - skipped.total()} written, {skipped.total()} skipped:", file=sys.stderr)
        for cause, count in skipped.most_common():
            print(f"{count:7}  {cause}", file=sys.stderr)
    return status


def _optimize(name: str, arguments: Namespace, job: Job) -> bytes:
    spirv = read_module(name, job.environment.canonical)
    with collector_paused():
        is_measured = arguments.time_report or arguments.profile_memory
        try:
            run = _run_measured(job, spirv, arguments.profile_memory) if is_measured else job.run(spirv)
        except NewerModuleError as newer:
            print(f"{display_name(name)}: warning: not optimised: {newer.reason}", file=sys.stderr)
            return spirv
    for remark in run.remarks:
        print(remark, file=sys.stderr)
    for entry_point in run.entry_points:
        if (size := entry_point.required_subgroup_size) is not None:
            note = f"the pipeline of {entry_point.stage} {entry_point.name!r} must set requiredSubgroupSize to {size}"
            print(f"{display_name(name)}: note: {note}", file=sys.stderr)
    return run.spirv


def _run_measured(job: Job, spirv: bytes, profile_memory: bool) -> Run:
    from wavec.cli.phase_table import phase_table
    from wavec.driver.phases import PhaseRecorder, tracing_allocations

    with tracing_allocations(profile_memory):
        recorder = PhaseRecorder(profile_memory, None)
        run = job.run(spirv, recorder)
        print(phase_table(recorder.phases, recorder.seconds()), file=sys.stderr)
    return run


def _print_module(pass_name: str, spirv: bytes) -> None:
    from wavec.text.disassembler import disassemble_module

    print(f"; After {pass_name}\n{disassemble_module(spirv)}", file=sys.stderr)
