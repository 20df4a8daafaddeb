"""The targets of a command line. Their files are read here, since a server never opens one."""

import os
from collections.abc import Iterable

from wavec import UsageError
from wavec.serve.interface import read_target, target_table
from wavemill.inputs.disk import note_input
from wavemill.model.errors import RequestError
from wavemill.model.options import canonical_targets
from wavemill.model.runs import TargetDefinition


class Targets:
    def __init__(self, options: Iterable[str]) -> None:
        """Each option is a name, a TOML file, or several with commas between."""
        self.for_request: list[str | TargetDefinition] = []
        self.files: dict[str, str] = {}
        for spelling in _spellings(options):
            if spelling.lower().endswith(".toml"):
                note_input(spelling)
                try:
                    target = read_target(spelling)
                except UsageError as error:
                    raise RequestError(str(error)) from error
                self.for_request.append(target_table(target))
                self.files[target.name] = spelling
            else:
                self.for_request.append(spelling)
        self.names = list(canonical_targets(self.for_request))


def target_names(options: Iterable[str]) -> list[str]:
    """For choosing among a run's targets, where the name of one that a file defined will do."""
    return list(
        dict.fromkeys(
            Targets([spelling]).names[0] if spelling.lower().endswith(".toml") else spelling.lower()
            for spelling in _spellings(options)
        )
    )


def _spellings(options: Iterable[str]) -> list[str]:
    spellings = []
    for option in options:
        parts = [option] if os.path.isfile(option) else [part.strip() for part in option.split(",") if part.strip()]
        if not parts:
            raise RequestError("the target is empty")
        spellings += parts
    return spellings
