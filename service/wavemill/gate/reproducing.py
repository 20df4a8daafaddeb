"""The command that shows a gate's first regression again."""

import shlex
from collections.abc import Mapping
from functools import partial

from wavemill.model.comparisons import Regression
from wavemill.model.policy import PEAK_BYTES, REQUIREMENTS, SPEEDS
from wavemill.model.reproduce import INPUT_FOLDER, Origin, after_fetching_inputs, compile_command, input_path
from wavemill.model.runs import BUILT_IN_TOOLCHAIN, Run

SHADERS_TO_REPRODUCE = 5


def both_runs(base: Run, head: Run) -> str:
    return f"wavemill gate --base run:{base.id} --head run:{head.id}"


def command_to_reproduce(
    base: Run, head: Run, lead: Regression, names: list[str], envs: Mapping[str, str], known: Mapping[str, Origin]
) -> str:
    is_measured = lead.metric in (*SPEEDS, PEAK_BYTES)
    # One command line has one list of passes, and can show neither a shader that is gone nor a captured pipeline.
    if lead.metric in ("missing", *REQUIREMENTS) or lead.pipeline or (is_measured and base.passes != head.passes):
        return both_runs(base, head)
    if base.front_end_toolchain != head.front_end_toolchain:  # The inputs that could be fetched come after it.
        return both_runs(base, head)
    if lead.scope:
        paths, env, target_name = ["."], head.env, next(iter(head.targets), None)
    else:
        env, target_name = envs.get(names[0], head.env), lead.target
        paths = [name for name in names[:SHADERS_TO_REPRODUCE] if envs.get(name, head.env) == env]
    origins = {name: known.get(name) for name in (names[:SHADERS_TO_REPRODUCE] if lead.scope else paths)}
    if not any(origins.values()):
        return _command(base, head, lead, paths, env, target_name)
    if (first := origins[names[0]]) and not first.input_path:  # It failed before there was any SPIR-V.
        words = ["wavemill", "run", "--project", "reproduce", "--no-verify"]
        return compile_command(first.path, env=env, target=None, passes=None, verify=False, program=words)
    inputs = {name: origin.input_path if origin else input_path(name) for name, origin in origins.items()}
    fetched = {} if lead.scope else {name: path for name, path in inputs.items() if path}
    command = _command(base, head, lead, [*fetched.values()] or [INPUT_FOLDER], env, target_name)
    return after_fetching_inputs(head.id, [*fetched], command)


def _command(base: Run, head: Run, lead: Regression, paths: list[str], env: str | None, target_name: str | None) -> str:
    target = head.target_definitions.get(target_name or "", target_name)
    command = partial(compile_command, env=env, target=target, passes=head.passes, verify=lead.metric == "mismatch")
    before, after = (run.toolchain or run.driver_toolchain for run in (base, head))
    if lead.metric not in (*SPEEDS, PEAK_BYTES) and head.toolchain is None and lead.gpu is None:
        return command(paths[0])
    if before == after or base.passes != head.passes:
        words = ["run", "--profile-memory"] if lead.metric == PEAK_BYTES else ["run"]
    else:
        words = ["gate", "--server=", "--base-toolchain", before or BUILT_IN_TOOLCHAIN]
    words += ["--toolchain", after or BUILT_IN_TOOLCHAIN, "--project", "reproduce"]
    if gpus := [lead.gpu] if lead.gpu else head.gpus if head.driver_toolchain else []:
        words += ["--gpu", ",".join(gpus)]
    if lead.gpu and words[0] == "run":  # The summary has only a few of a driver's figures.
        words.append("--json")
    if lead.metric != "mismatch":
        words.append("--no-verify")
    registered = dict.fromkeys(filter(None, (before, after)))
    pull = f"wavemill toolchain pull {shlex.join(registered)} && " if registered else ""
    return pull + command(*paths, program=["wavemill", *words])
