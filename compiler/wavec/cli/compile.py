"""`wavec compile`."""

import json
import sys
from argparse import Namespace
from dataclasses import asdict

from wavec.backend.allocate import allocate
from wavec.backend.listing import listing
from wavec.backend.lower import lower
from wavec.cli.failures import BAD_SHADER, FINE
from wavec.cli.files import STREAM, display_name, write_file, write_module
from wavec.driver.job import collector_paused
from wavec.records.results import Compilation, EntryPoint
from wavec.targets.target import Target

_STATS_TEXT = """\
  registers     {vgprs} VGPRs, {sgprs} SGPRs
  spills        {spilled_vgprs} VGPRs, {spilled_sgprs} SGPRs
  memory        {scratch_bytes} bytes of scratch, {lds_bytes} bytes of LDS
  occupancy     {occupancy} of {max_waves} waves per SIMD
  instructions  {instructions}: {valu} VALU, {salu} SALU, {smem} SMEM, {vmem} VMEM, {lds} LDS, {branch} branch
  loops         {loops}
  branches      {uniform_branches} uniform, {divergent_branches} divergent
  cycles        about {cycles}
"""


def show_compilation(arguments: Namespace, compilation: Compilation, target: Target) -> int:
    entry_points = compilation.entry_points
    listings = _listings(compilation, target) if arguments.list else [None] * len(entry_points)
    if arguments.json:
        records = [
            asdict(entry_point, dict_factory=without_case) | {"verdict": entry_point.verdict, "listing": code}
            for entry_point, code in zip(entry_points, listings, strict=True)
        ]
        document = {
            "file": display_name(arguments.input),
            "target": compilation.target,
            "not_optimised": compilation.not_optimised,
            "entry_points": records,
        }
        text = json.dumps(document, indent=2) + "\n"
    else:
        parts = [_text(*pair, target) for pair in zip(entry_points, listings, strict=True)]
        text = "\n".join(parts) or "The module has no entry point.\n"
        if compilation.not_optimised:
            text = f"not optimised: {compilation.not_optimised}\n\n{text}"
    if arguments.output == STREAM:
        sys.stderr.write(text)
    else:
        write_file(STREAM, text.encode())
    if any(entry_point.verdict == "mismatch" for entry_point in entry_points):
        return BAD_SHADER
    if arguments.output is not None:
        write_module(arguments.output, compilation.spirv)
    return FINE if compilation.not_optimised or all(entry_point.stats for entry_point in entry_points) else BAD_SHADER


def without_case(fields: list[tuple[str, object]]) -> dict[str, object]:
    """A counterexample is for `--save-case`, not for reading."""
    return {name: value for name, value in fields if name != "counterexample"}


def _listings(compilation: Compilation, target: Target) -> list[str | None]:
    listings: list[str | None] = [None] * len(compilation.entry_points)
    if any(entry_point.stats for entry_point in compilation.entry_points):
        with collector_paused():
            for index, program in enumerate(lower(compilation.spirv, target)):
                if compilation.entry_points[index].stats is not None:
                    allocate(program)
                    listings[index] = listing(program)
    return listings


def _text(entry_point: EntryPoint, code: str | None, target: Target) -> str:
    text = "" if code is None else code + "\n"
    text += f"{entry_point.stage} {entry_point.name!r} on {target.name}\n"
    if entry_point.required_subgroup_size is not None:
        text += f"  pipeline      must set requiredSubgroupSize to {entry_point.required_subgroup_size}\n"
    if entry_point.stats is None:
        text += f"  no statistics: {entry_point.stats_error}\n"
    else:
        text += _STATS_TEXT.format(max_waves=target.max_waves_per_simd, **asdict(entry_point.stats))
    if entry_point.unknown_instructions:
        text += f"  unreliable    the model does not know {', '.join(entry_point.unknown_instructions)}\n"
    if (verification := entry_point.verification) is not None:
        text += f"  verdict       {verification.verdict}, {verification.coverage:.0%} of blocks run\n"
        if verification.reason:
            text += f"  reason        {verification.reason}\n"
        if verification.guilty_pass is not None:
            text += f"  guilty pass   {verification.guilty_pass}\n"
    return text
