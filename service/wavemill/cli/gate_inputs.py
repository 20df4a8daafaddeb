"""Leave the file that a failed gate's command needs beside the reports, unless it is one of the user's."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from wavemill.cli.fetch import input_files
from wavemill.cli.progress import note
from wavemill.client.backend import Backend
from wavemill.client.outputs import OutputFolder
from wavemill.model.comparisons import Comparison
from wavemill.model.errors import RequestError
from wavemill.model.reproduce import INPUT_FOLDER, input_path, is_fetched


def with_its_input(
    backend: Backend, comparison: Comparison, paths: Sequence[str], reports: Sequence[Path]
) -> Comparison:
    """`paths` were submitted. Only here is it known that a shader came out of an archive."""
    gate = comparison.gate
    if not (gate.reproduce and (needed := gate.reproduce_input)):
        return comparison
    if not is_fetched(needed.path):
        if not paths or any(_holds(given, needed.path) for given in paths):
            return comparison
        path = os.path.normpath(input_path(needed.path))
        command = f"{gate.reproduce} ".replace(f" {shlex.quote(needed.path)} ", f" {shlex.quote(path)} ").rstrip()
        gate = replace(gate, reproduce=command, reproduce_input=replace(needed, path=path))
    files = input_files(backend, comparison.head.id, backend.find_jobs(comparison.head.id, needed.name)[0])
    for folder in {Path.cwd(), *(report.absolute().parent for report in reports if report.parent != Path("/dev"))}:
        try:
            problems = OutputFolder(str(folder / INPUT_FOLDER)).write(files).problems
            (folder / INPUT_FOLDER / ".gitignore").write_text("*\n")
        except (RequestError, OSError) as error:  # The verdict matters more.
            problems = [str(error)]
        for problem in problems:
            note(problem)
    return replace(comparison, gate=gate)


def _holds(given: str, name: str) -> bool:
    return os.path.isfile(os.path.join(given, name)) or os.path.basename(given) == name.removeprefix("./")
