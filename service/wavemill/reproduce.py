"""The command that shows a mismatch again."""

import json
import shlex
from collections.abc import Sequence

from wavemill.records import TargetDefinition


def reproduce_command(
    path: str, *, env: str | None, target: str | TargetDefinition | None, passes: Sequence[str] | None
) -> str:
    """Options that the job left at their default are left out: naming the default target is another compile."""
    set_up = ""
    words = ["wavec", "compile", shlex.quote(_not_a_flag(path)), "--verify"]
    if isinstance(target, dict):
        lines = [f"{key} = {json.dumps(value)}" for key, value in target.items()]  # TOML spells these as JSON does.
        set_up = f"""toml="$(mktemp -d)/target.toml" && printf '%s\\n' {shlex.join(lines)} > "$toml" && """
        words += ["--target", '"$toml"']
    elif target is not None:
        words += ["--target", shlex.quote(_not_a_flag(target))]
    if env is not None:
        words += ["--env", shlex.quote(env)]
    if passes is not None:
        words += ["--passes", shlex.quote(",".join(passes))]
    return set_up + " ".join(words)


def _not_a_flag(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path
