"""`wavemill-tuning.toml`: the passes that `wavemill tune` chose, by the path of each shader from the file's folder."""

import json
import os
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from wavemill.inputs import disk
from wavemill.inputs.disk import TUNING_NAME
from wavemill.inputs.projects import folders_upwards
from wavemill.inputs.reading import InputFile, UnusableFileError, as_name, read_file
from wavemill.inputs.toml_text import parse_toml
from wavemill.model.compile_options import pass_list
from wavemill.model.errors import RequestError, TooLargeError
from wavemill.model.jobs import Job
from wavemill.model.options import check_pass_list
from wavemill.model.requests import TunedJob

DIGEST_DIGITS = 12
_MAX_MIB = 16
_HEADING = """\
# Written by `wavemill tune`. `run`, `submit` and `gate` give these shaders these passes in place of -O.
# `input` is the start of the digest of the SPIR-V that they were chosen for. Delete a line to undo a choice.
"""


class Choice(NamedTuple):
    path: str
    """With the `@` of its entry point, variant or permutation."""
    target: str = ""
    passes: str = ""
    input: str = ""
    note: str = ""


class TunedJobs:
    """The choices for the jobs of a run."""

    def __init__(self) -> None:
        self.by_job: dict[tuple[str, str | None], Choice] = {}
        """By name and target."""

    def edited(self, jobs: Iterable[Job]) -> list[str]:
        """The names of those whose SPIR-V is no longer the one that was tuned."""
        chosen = ((job, self.by_job.get((job.name, job.target))) for job in jobs)
        return [
            job.name
            for job, choice in chosen
            if choice and not (job.input_digest or choice.input).startswith(choice.input)
        ]

    def for_request(self) -> list[TunedJob]:
        return [
            TunedJob(name=name, target=target, passes=pass_list(choice.passes) or [])
            for (name, target), choice in self.by_job.items()
        ]


def find_choices(files: Iterable[InputFile], given: str | None, *, is_local: bool) -> TunedJobs:
    """`given` takes the place of the nearest file. That of an archive gives way to one that lies outside."""
    found, nearest, indexed = TunedJobs(), cache(nearest_tuning_file), cache(_by_file)
    for file in {file.name: file for file in files}.values():
        places = []
        if file.archive and not given:
            places.append((nearest(os.path.dirname(file.path), file.archive.folder), file.path))
        if is_local:
            places.append((given or nearest(folder_on_disk(file), None), file.origin))
        for path, shader in places:
            if path:
                own = path_from(path, shader)
                for choice in indexed(path).get(own, ()):
                    found.by_job[file.name + choice.path[len(own) :], choice.target or None] = choice
    return found


def folder_on_disk(file: InputFile) -> str:
    return os.path.dirname(file.archive.origin if file.archive else file.path)


def nearest_tuning_file(folder: str, top: str | None) -> str | None:
    return next(filter(disk.is_file, (os.path.join(each, TUNING_NAME) for each in folders_upwards(folder, top))), None)


def path_from(tuning_file: str, shader: str) -> str:
    return as_name(os.path.relpath(shader, os.path.dirname(os.path.abspath(tuning_file))))


def read_choices(path: str) -> list[Choice]:
    try:
        document = parse_toml(read_file(path, _MAX_MIB))
        rows = document.pop("shaders", [])
        if document or not isinstance(rows, list):
            raise RequestError("it may hold only the list `shaders`")
        choices = list(map(_as_choice, rows))
        for passes in {choice.passes for choice in choices}:
            check_pass_list(pass_list(passes))
    except (UnusableFileError, RequestError, TooLargeError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise RequestError(f"{as_name(path)}: {error}") from error
    return choices


def tuning_text(choices: Iterable[Choice]) -> str:
    return "".join([_HEADING, "shaders = [\n", *map(_line, sorted(choices)), "]\n"])


def _as_choice(row: object) -> Choice:
    if isinstance(row, dict) and {"path", "passes"} <= row.keys() <= {*Choice._fields}:
        if all(isinstance(value, str) for value in row.values()):
            return Choice(**row)
    raise RequestError(f"a shader needs `path` and `passes`, and may have `target`, `input` and `note`: {row!r:.200}")


def _line(choice: Choice) -> str:
    fields = ((key, value) for key, value in choice._asdict().items() if value or key == "passes")
    # A string of JSON is one of TOML, but for that one character.
    pairs = ", ".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in fields)
    return f"    {{ {pairs} }},\n".replace("\x7f", "\\u007f")


def _by_file(path: str) -> dict[str, list[Choice]]:
    index = defaultdict(list)
    for choice in read_choices(path):
        for file in _possible_files(choice.path):
            index[file].append(choice)
    return index


def _possible_files(path: str) -> Iterator[str]:
    """A file's own name may have an `@` too."""
    while path:
        yield path
        path = path.rpartition("@")[0]
