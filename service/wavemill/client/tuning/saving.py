"""Writes the choices to their files, and keeps those of the shaders and targets that were not tuned this time."""

import os
from collections.abc import Collection, Sequence
from functools import cache

from wavemill.client.outputs import write_if_changed
from wavemill.inputs.discovery import Inputs
from wavemill.inputs.disk import TUNING_NAME, config_in
from wavemill.inputs.projects import folders_upwards
from wavemill.inputs.reading import InputFile, is_within
from wavemill.inputs.tuning_file import (
    DIGEST_DIGITS,
    Choice,
    folder_on_disk,
    nearest_tuning_file,
    path_from,
    read_choices,
    tuning_text,
)
from wavemill.model.compile_options import PIPELINE
from wavemill.model.tuning import TunedShader
from wavemill.model.wording import percent


class TuningFiles:
    def __init__(self, inputs: Inputs, given: str | None, output: str) -> None:
        """Fails before any work on a file that cannot be read. One that cannot be written goes to `output`."""
        self._inputs = inputs
        self._files = {file.name: file for file in (*inputs.files, *(source.file for source in inputs.sources))}
        self.spare = os.path.abspath(os.path.join(output, TUNING_NAME))
        path_for = cache(lambda folder: os.path.abspath(given) if given else self._path_for(folder))
        self._paths = {name: path_for(folder_on_disk(file)) for name, file in self._files.items()}
        self._earlier = {path: read_choices(path) if os.path.exists(path) else [] for path in {*self._paths.values()}}

    def save(self, shaders: Sequence[TunedShader], failed: Collection[tuple[str, str | None]]) -> list[str]:
        """A shader that does not compile today keeps the choice that it had. Gives the paths."""
        targets = {shader.target or "" for shader in shaders}
        choices: dict[str, list[Choice]] = {path: [] for path in self._earlier}
        kept = set()
        for shader in shaders:
            file = self._file_of(shader.name)
            path = self._paths[file.name]
            choice = Choice(path_from(path, file.origin) + shader.name[len(file.name) :], shader.target or "")
            if (shader.name, shader.target) in failed:
                kept.add((path, choice.path, choice.target))
            elif shader.passes not in (None, [PIPELINE]):
                digest, passes = (shader.input_digest or "")[:DIGEST_DIGITS], ",".join(shader.passes or ())
                choices[path].append(choice._replace(passes=passes, input=digest, note=_note(shader)))
        for path, earlier in self._earlier.items():
            roots = [path_from(path, root) for root in self._inputs.given]
            tuned = {(choice.path, choice.target) for choice in choices[path]}
            for choice in earlier:
                is_covered = choice.target in targets and any(_is_under(choice.path, root) for root in roots)
                if choice[:2] not in tuned and (not is_covered or (path, *choice[:2]) in kept):
                    choices[path].append(choice)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            write_if_changed(path, tuning_text(choices[path]).encode())
        return sorted(choices)

    def _path_for(self, folder: str) -> str:
        """Where runs will find it: the nearest one, or beside `wavemill.toml`, or in the folder that was given."""
        root = min((root for root in self._inputs.given if is_within(folder, root)), key=len, default=folder)
        home = next((each for each in folders_upwards(folder) if config_in(each)), root)
        path = nearest_tuning_file(folder, None) or os.path.join(home, TUNING_NAME)
        return path if os.access(os.path.dirname(path), os.W_OK) else self.spare

    def _file_of(self, job: str) -> InputFile:
        while job and job not in self._files:
            job = job.rpartition("@")[0]
        return self._files[job]


def _is_under(path: str, root: str) -> bool:
    if set(root.split("/")) <= {".", ".."}:  # It holds the file's own folder.
        return not path.startswith(f"{root}/../".removeprefix("./"))
    return path == root or path.startswith((f"{root}/", f"{root}@"))


def _note(shader: TunedShader) -> str:
    if shader.simulated_cycles and shader.simulated_cycles_without:
        return f"simulated {percent(shader.simulated_cycles_without, shader.simulated_cycles)}"
    if not shader.passes:
        return "no candidate is verified" if shader.reason else "no candidate is as good"
    gains = [f"{gain.gpu} {percent(gain.input_cycles, gain.cycles)}" for gain in shader.gains]
    return ", ".join(gains + ["loops changed"] * shader.loops_changed)
