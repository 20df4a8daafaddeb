"""`wavec val`."""

import json
from argparse import Namespace

from wavec.cli.failure_records import failure_records
from wavec.cli.failures import FINE, exit_status, report_failure
from wavec.cli.files import STREAM, display_name, read_module, write_file
from wavec.driver.job import collector_paused, find_faults
from wavec.errors import InvalidModuleError
from wavec.targets.environment import Environment


def validate_files(arguments: Namespace, environment: Environment) -> int:
    status = FINE
    verdicts = []
    for name in arguments.inputs:
        failure = _failure(name, environment)
        if failure is not None:
            status = max(status, exit_status(failure))
        if arguments.json:
            diagnostics = [] if failure is None else failure_records(failure)
            verdicts.append({"file": display_name(name), "valid": failure is None, "diagnostics": diagnostics})
        elif failure is not None:
            report_failure(name, failure)
    if arguments.json:
        write_file(STREAM, json.dumps(verdicts, indent=2).encode() + b"\n")
    return status


def _failure(name: str, environment: Environment) -> Exception | None:
    """Whatever goes wrong with one file, the others are still checked."""
    try:
        with collector_paused():
            diagnostics = find_faults(read_module(name, environment.canonical), environment)
    except Exception as error:
        return error
    return InvalidModuleError(diagnostics) if diagnostics else None
