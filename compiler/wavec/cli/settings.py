"""What the flags that several subcommands share stand for."""

from argparse import Namespace

from wavec.passes.pipeline import PIPELINE_NAME
from wavec.targets.environment import Environment, parse_environment


def environment_of(arguments: Namespace) -> Environment:
    return parse_environment(" ".join([arguments.env or "", *arguments.env_flags]))


def passes_of(arguments: Namespace) -> list[str]:
    lists = [PIPELINE_NAME] if arguments.passes is None else arguments.passes
    names = [name.strip() for names in lists for name in names.split(",") if name.strip()]
    return ["strip-debug", *names] if arguments.strip_debug else names
