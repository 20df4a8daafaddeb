"""The gate's part of `wavemill.toml`."""

import os

from wavemill.inputs.config_file import load_config
from wavemill.inputs.disk import config_in
from wavemill.inputs.projects import folders_upwards
from wavemill.model.policy import Policy


def load_policy(given: str | None) -> Policy:
    """With no path given, the nearest file from the current folder up to the root of its repository."""
    path = next(filter(None, map(config_in, folders_upwards(os.getcwd()))), None) if given is None else given
    return Policy() if path is None else load_config(path).policy
