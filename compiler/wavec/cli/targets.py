"""TODO: not written yet."""

from argparse import Namespace


def show_targets(arguments: Namespace) -> int:
    return 2
