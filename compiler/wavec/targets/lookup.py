"""The target that a user means by a name or a path."""

import os

from wavec.targets.built_in import DEFAULT_TARGET, built_in_target
from wavec.targets.definitions import read_target
from wavec.targets.target import Target

TargetSpec = str | os.PathLike[str] | Target
"""A built-in name, the path of a TOML file, or the target itself."""


def named_target(spec: TargetSpec | None) -> Target | None:
    """The target that passes go by: None, for portable output, unless one is named."""
    return None if spec is None else find_target(spec)


def find_target(spec: TargetSpec | None) -> Target:
    """May read a file, so a name from across the network goes to `built_in_target` instead."""
    if spec is None:
        return DEFAULT_TARGET
    if isinstance(spec, Target):
        return spec
    if isinstance(spec, os.PathLike) or (isinstance(spec, str) and spec.lower().endswith(".toml")):
        return read_target(os.fspath(spec))
    return built_in_target(spec)
