"""The command that shows a mismatch again."""

import shlex
from collections.abc import Sequence


def reproduce_command(path: str, *, env: str | None, target: str | None, passes: Sequence[str] | None) -> str:
    """Options that the job left at their default are left out: naming the default target is another compile."""
    words = ["wavec", "compile", f"./{path}" if path.startswith("-") else path, "--verify"]
    options = {"--target": target, "--env": env, "--passes": None if passes is None else ",".join(passes)}
    for flag, value in options.items():
        if value is not None:
            words += [flag, value]
    return shlex.join(words)
