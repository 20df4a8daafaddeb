"""The command that shows a gate's first regression again: where it can be, the compiler's own, on one file."""

import posixpath
import shlex
from dataclasses import replace
from functools import partial

from wavec.serve.interface import is_assembly
from wavemill.model.commands import IN, OUT, SPIRV_OPT, Shader, command_of, filled_in, mentions, spirv_opt_flags
from wavemill.model.comparisons import Regression, ReproduceInput
from wavemill.model.memory_metrics import PEAK_BYTES
from wavemill.model.policy import FAULTS, REQUIREMENTS, STATISTICS
from wavemill.model.reproduce import (
    INPUT_FOLDER,
    Subject,
    after_fetching_inputs,
    compile_command,
    input_path,
    not_a_flag,
)
from wavemill.model.runs import BUILT_IN_TOOLCHAIN, RegisteredToolchain, Run, TargetDefinition
from wavemill.model.toolchain_ids import is_native

_ASSEMBLED, _OUTPUT = "in.spv", "out.spv"
_BACK_END_PHASES = ("select", "allocate")


def both_runs(base: Run, head: Run) -> str:
    return f"wavemill gate --base run:{base.id} --head run:{head.id}"


def reproduce(
    base: Run, head: Run, lead: Regression, subject: Subject, toolchain: RegisteredToolchain | None
) -> tuple[str, ReproduceInput | None]:
    """`subject` is the worst shader of `lead`, and `toolchain` the head's."""
    # One command line can show neither what is gone, nor a captured pipeline, nor a project's constants and buffers.
    if lead.metric in ("missing", *REQUIREMENTS) or lead.pipeline or (subject.has_own_values and not _is_cost(lead)):
        return both_runs(base, head), None
    if base.front_end_toolchain != head.front_end_toolchain:  # The inputs that could be fetched come after it.
        return both_runs(base, head), None
    if subject.source_path and not subject.has_input:  # It failed before there was any SPIR-V.
        words = ["wavemill", "run", "--project", "reproduce", "--no-verify"]
        return compile_command(
            subject.source_path, env=subject.env, target=None, passes=None, verify=False, program=words
        ), None
    path = input_path(subject.output_name) if subject.source_path else subject.name
    if lead.gpu and subject.source:
        return both_runs(base, head), None
    if lead.gpu or (_is_cost(lead) and base.driver_toolchain != head.driver_toolchain):
        command = _with_a_driver(base, head, lead, subject, path)
        return after_fetching_inputs(head.id, [subject.name], command) if subject.source_path else command, None
    if toolchain and is_native(toolchain.id):
        shader = _where_to_find(subject, path, toolchain)
        command, path = _of_a_program(head, lead, subject, shader, toolchain), shader.path
    else:
        command = _of_wavec(head, lead, subject, not_a_flag(path))
    return command, ReproduceInput(name=subject.name, path=not_a_flag(path)) if subject.has_input else None


def _is_cost(lead: Regression) -> bool:
    """Whether it is about the compiler's own time or memory."""
    return lead.gpu is None and lead.metric not in (*FAULTS, *STATISTICS)


def _target(head: Run, lead: Regression) -> str | TargetDefinition | None:
    name = lead.target or next(iter(head.targets), None)
    return head.target_definitions.get(name or "", name)


def _of_wavec(head: Run, lead: Regression, subject: Subject, path: str) -> str:
    command = partial(compile_command, path, env=subject.env, target=_target(head, lead), passes=subject.passes)
    if not _is_cost(lead) or lead.phase in _BACK_END_PHASES:
        return command(verify=lead.metric == "mismatch")
    report = "--profile-memory" if lead.metric == PEAK_BYTES else "--time-report"
    return f"{command(verify=False, program=('wavec', 'opt'))} {report} -o /dev/null"


def _where_to_find(subject: Subject, path: str, toolchain: RegisteredToolchain) -> Shader:
    """A command with files of its own is for the folder that has those, which need not be the one submitted."""
    has_files = toolchain.kind == "command" and any(map(_may_be_a_file, toolchain.flags))
    if subject.source:
        return subject.source.under(INPUT_FOLDER) if has_files or subject.source.include_folders else subject.source
    return Shader(input_path(path) if has_files and not subject.source_path else path, {})


def _may_be_a_file(word: str) -> bool:
    name = word.rpartition("=")[2]
    return "{" not in word and ("/" in name or posixpath.splitext(name)[1][1:].isalpha())


def _of_a_program(head: Run, lead: Regression, subject: Subject, shader: Shader, toolchain: RegisteredToolchain) -> str:
    env = ["--env", subject.env] if subject.env else []
    module, steps = not_a_flag(shader.path), []
    if lead.phase in ("assemble", "validate") and lead.metric == "failed":
        return shlex.join(["wavec", "val", module, *env])
    if is_assembly(module) and not toolchain.takes_source:
        steps.append(shlex.join(["wavec", "as", module, *env, "-o", _ASSEMBLED]))
        module = _ASSEMBLED
    program, *words = command_of(toolchain.kind, toolchain.flags)
    if not mentions(words, IN):
        words[-3:] = [IN, "-o", OUT]
    if toolchain.kind == SPIRV_OPT and not _is_cost(lead):  # They change what it accepts, and an old build lacks them.
        words[:0] = spirv_opt_flags(subject.env)
    program = posixpath.basename(program) if posixpath.isabs(program) else program
    # Another program may move its output into place, which must not befall /dev/null.
    output = "/dev/null" if toolchain.kind == SPIRV_OPT and _is_cost(lead) else _OUTPUT
    steps.append(shlex.join(filled_in([program, *words], replace(shader, path=module), output)))
    if lead.metric == "mismatch":
        steps.append(shlex.join(["wavec", "verify", module, _OUTPUT, *env]))
    elif lead.metric in STATISTICS or (lead.metric == "failed" and "output of" in lead.change):
        steps.append(compile_command(_OUTPUT, env=subject.env, target=_target(head, lead), passes=[], verify=False))
    return " && ".join(steps)


def _with_a_driver(base: Run, head: Run, lead: Regression, subject: Subject, path: str) -> str:
    """A driver has no command line, so only Wavemill can show its figures or its time."""
    before, after = (run.toolchain or run.driver_toolchain for run in (base, head))
    if before == after or base.passes != head.passes:
        words = ["run"]
    else:
        words = ["gate", "--server=", "--base-toolchain", before or BUILT_IN_TOOLCHAIN]
    words += ["--toolchain", after or BUILT_IN_TOOLCHAIN, "--project", "reproduce"]
    words += ["--gpu", lead.gpu or ",".join(head.gpus)] if lead.gpu or head.gpus else []
    if lead.gpu and words[0] == "run":  # The summary has only a few of a driver's figures.
        words.append("--json")
    registered = dict.fromkeys(filter(None, (before, after)))
    pull = f"wavemill toolchain pull {shlex.join(registered)} && " if registered else ""
    program = ["wavemill", *words, "--no-verify"]
    return pull + compile_command(
        path, env=subject.env, target=_target(head, lead), passes=subject.passes, verify=False, program=program
    )
