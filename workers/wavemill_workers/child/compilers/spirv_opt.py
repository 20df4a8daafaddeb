"""What is known of spirv-opt: the flags that a job's environment needs, and the times of its passes."""

import re
from collections.abc import Sequence

from wavemill.config.programs import Program, empty_module

TIME_REPORT = "--time-report"

_REPORT_LINE = re.compile(r"^ *(\S+) +(\d+\.\d+)(?: +\S+){5} *$", re.MULTILINE)
_REPORT_HEADING = re.compile(r"^ *PASS name .*", re.MULTILINE)
_REFUSED_FLAG = re.compile(r"(?:Unknown flag '|Invalid value passed to )(--[a-z-]+)")

_taken: dict[tuple[object, ...], list[str]] = {}


def with_flags(program: Program, flags: Sequence[str]) -> Program:
    """Without those that this build does not know: an old one has no `--target-env`, or lacks the newest Vulkan."""
    first, *own = program.words

    def flagged(given: Sequence[str]) -> Program:
        return program._replace(words=[first, *given, *own])

    key = program.folder, *flags
    if key not in _taken:
        taken = list(flags)
        while set(taken) - {TIME_REPORT} and (
            refused := _REFUSED_FLAG.search(flagged(taken).try_on(empty_module()).log)
        ):
            others = [flag for flag in taken if flag.partition("=")[0] != refused[1]]
            if others == taken:
                break
            taken = others
        _taken[key] = taken
    return flagged(_taken[key])


def passes_in(log: str) -> list[tuple[str, float]]:
    return [(name, float(seconds)) for name, seconds in _REPORT_LINE.findall(log)]


def without_report(log: str) -> str:
    return _REPORT_HEADING.sub("", _REPORT_LINE.sub("", log))
