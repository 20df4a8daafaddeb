"""The command that shows a mismatch or a regression again."""

import json
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from wavemill.model.commands import Shader
from wavemill.model.runs import TargetDefinition

INPUT_FOLDER = "wavemill-inputs"
CASE_FOLDER = "wavemill-case"


class Subject(NamedTuple):
    """The job that a command is about."""

    name: str
    env: str | None
    passes: list[str] | None
    has_input: bool
    has_own_values: bool
    """Whether it has `pipeline_constants` or buffers."""
    output_name: str
    source_path: str | None
    source: Shader | None
    """As a toolchain that compiles source got it."""


def reproduce_command(
    path: str, *, env: str | None, target: str | TargetDefinition | None, passes: Sequence[str] | None
) -> str:
    return compile_command(path, env=env, target=target, passes=passes, verify=True)


def replay_command(run_id: int, name: str, *, target: str | None, env: str | None) -> str:
    fetch = ["wavemill", "counterexample", str(run_id), f"--name={name}", *([f"--target={target}"] if target else [])]
    replay = ["wavec", "sim", "--case", CASE_FOLDER, *(["--env", env] if env else [])]
    return f"{shlex.join(fetch)} -o {CASE_FOLDER} && {shlex.join(replay)}"


def input_path(output_name: str) -> str:
    return f"{INPUT_FOLDER}/{output_name}"


def is_fetched(path: str) -> bool:
    return path.startswith(f"{INPUT_FOLDER}/")


def after_fetching_inputs(run_id: int, names: Sequence[str], command: str) -> str:
    """For jobs whose input is no file of the user's."""
    return f"{fetch_command(run_id, names)} && {command}"


def fetch_command(run_id: int, names: Sequence[str]) -> str:
    """With no `names` it fetches all inputs, each to its `input_path`."""
    only = "".join(f" {shlex.quote(f'--name={name}')}" for name in names)
    return f"wavemill inputs {run_id}{only} -o {INPUT_FOLDER}"


def compile_command(
    *paths: str,
    env: str | None,
    target: str | TargetDefinition | None,
    passes: Sequence[str] | None,
    verify: bool,
    program: Sequence[str] = ("wavec", "compile"),
) -> str:
    """Options that the job left at their default are left out: naming the default target is another compile."""
    set_up = ""
    words = [*program, *(shlex.quote(not_a_flag(path)) for path in paths)]
    if verify:
        words.append("--verify")
    if isinstance(target, dict):
        lines = [f"{key} = {json.dumps(value)}" for key, value in target.items()]  # TOML spells these as JSON does.
        set_up = f"""toml="$(mktemp -d)/target.toml" && printf '%s\\n' {shlex.join(lines)} > "$toml" && """
        words += ["--target", '"$toml"']
    elif target is not None:
        words += ["--target", shlex.quote(not_a_flag(target))]
    if env is not None:
        words += ["--env", shlex.quote(env)]
    if passes is not None:
        words += ["--passes", shlex.quote(",".join(passes))]
    return set_up + " ".join(words)


def not_a_flag(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path
