"""`wavec sim`."""

import json
import re
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from wavec.backend import program as wave
from wavec.cli.failures import FINE
from wavec.cli.files import STREAM, display_name, read_file, write_file
from wavec.driver.job import Job
from wavec.driver.simulate import binding_name, build_executable, build_inputs, check_dispatch, group_counts
from wavec.driver.simulation_options import failure_of, final_buffers, user_options
from wavec.errors import SimulationError, UsageError
from wavec.simulator.engine.records import Options
from wavec.simulator.interface import Binding
from wavec.simulator.machine import Executable
from wavec.simulator.outcome import Outcome
from wavec.verifier.cases import case_in
from wavec.verifier.hints import Hints
from wavec.verifier.styles import STYLES

Value = TypeVar("Value")

_UNITS = {
    "valu": wave.VALU,
    "salu": wave.SALU,
    "smem": wave.SMEM,
    "vmem": wave.VMEM,
    "lds": wave.LDS,
    "branch": wave.BRANCH,
}
_TEXT = """\
{entry_point!r} on {target}, with {inputs} inputs
  invocations          {invocations}
  instructions         {instructions}: {valu} VALU, {salu} SALU, {smem} SMEM, {vmem} VMEM, {lds} LDS, {branch} branch
  cycles               {cycles}
  lane utilisation     {lane_utilisation:.1%}
  memory transactions  {memory_transactions}
  undefined bytes      {undefined_bytes}
"""


def simulate(arguments: Namespace, spirv: bytes, job: Job) -> int:
    options = user_options(arguments.max_steps, arguments.detect_races)
    groups = None if arguments.groups is None else _groups(arguments.groups)
    buffers = by_binding("--buffer", arguments.buffer, read_file)
    zeros = by_binding("--zeros", arguments.zeros, lambda size: bytes(_size(size)))
    if both := buffers.keys() & zeros.keys():
        raise UsageError(f"--buffer and --zeros both name {binding_name(min(both))}")
    buffers |= zeros
    addresses = by_binding("--address", arguments.address, lambda address: int(address, 0))
    saves = by_binding("--save", arguments.save, str)
    if unknown := saves.keys() - buffers.keys():
        raise UsageError(f"--save names {binding_name(min(unknown))}, which no --buffer or --zeros gives")
    push_constants = b"" if arguments.push_constants is None else read_file(arguments.push_constants)

    executable = build_executable(spirv, job, dict(map(specialization, arguments.spec)), arguments.entry_point, True)
    is_given = bool(buffers or push_constants or addresses)
    if is_given:
        inputs = build_inputs(executable, groups or (1, 1, 1), buffers, push_constants, addresses)
        outcome = executable.run(inputs, options)
    else:
        outcome = _run_on_made_up_inputs(executable, groups, options)
    final = final_buffers(outcome, buffers)
    for binding, name in saves.items():
        write_file(name, final[binding])
    if STREAM not in saves.values():
        record = {
            "file": display_name(arguments.input),
            "entry_point": executable.code.name,
            "target": executable.code.target_name,
            "inputs": "given" if is_given else "made-up",
            **_figures(outcome),
        }
        write_file(STREAM, (json.dumps(record, indent=2) + "\n" if arguments.json else _TEXT.format(**record)).encode())
    return FINE


def _figures(outcome: Outcome) -> dict[str, float]:
    instructions = {name: outcome.instructions(unit) for name, unit in _UNITS.items()}
    return {
        "invocations": outcome.invocations,
        "instructions": sum(instructions.values()),
        **instructions,
        "cycles": outcome.readings.cycles,
        "lane_utilisation": outcome.lane_utilisation([wave.VALU, wave.VMEM, wave.LDS]),
        "memory_transactions": outcome.readings.lines,
        "undefined_bytes": outcome.readings.undefined_bytes,
    }


def _run_on_made_up_inputs(executable: Executable, groups: tuple[int, int, int] | None, options: Options) -> Outcome:
    """On the first of the verifier's styles of input that the shader can take."""
    if groups is not None:
        check_dispatch(executable, groups)
    failure, hints = "", Hints(executable.code.tested).packed
    for seed, style in enumerate(STYLES):
        inputs = case_in(style, 2 * seed, hints).inputs(executable, {})
        outcome = executable.run(
            inputs if groups is None else replace(inputs, groups=groups, chosen_groups=None), options
        )
        if not (cause := failure_of(outcome)):
            return outcome
        failure = failure or cause
    raise SimulationError(f"on made-up inputs, {failure}")


def _groups(text: str) -> tuple[int, int, int]:
    try:
        counts = [int(count) for count in re.split("[,x]", text.lower())]
    except ValueError:
        raise UsageError(f"--groups takes one to three numbers, such as 8,8, not {text!r}") from None
    return group_counts(counts)


def _size(text: str) -> int:
    if not 0 <= (size := int(text)) < 1 << 32:
        raise ValueError("a size is from 0 to under 4 GiB")
    return size


def by_binding(flag: str, settings: list[str], convert: Callable[[str], Value]) -> dict[Binding, Value]:
    values = {}
    for setting in settings:
        match = re.fullmatch(r"\s*(?:(\d{1,10})[.:])?(\d{1,10})\s*=(.+)", setting)
        if match is None:
            raise UsageError(f"{flag} takes SET.BINDING=VALUE, not {setting!r}")
        binding = (int(match[1] or 0), int(match[2]))
        if binding in values:
            raise UsageError(f"{flag} names {binding_name(binding)} twice")
        try:
            values[binding] = convert(match[3])
        except ValueError as error:
            raise UsageError(f"{flag} {setting}: {error}") from None
    return values


def specialization(setting: str) -> tuple[int, float]:
    spec_id, _, text = setting.lower().partition("=")
    for convert in ({"true": 1, "false": 0}.__getitem__, lambda text: int(text, 0), float):
        try:
            return int(spec_id), convert(text.strip())
        except (KeyError, ValueError):
            continue
    raise UsageError(f"--spec takes ID=VALUE, with a number, true or false, not {setting!r}")
