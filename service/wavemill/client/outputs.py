"""Write a run's optimised modules under a folder."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import product

from wavemill.client.reading import InputFile
from wavemill.errors import RequestError
from wavemill.naming import output_names
from wavemill.records import Output
from wavemill.text import check_module_name


@dataclass
class Written:
    count: int = 0
    problems: list[str] = field(default_factory=list)


class OutputFolder:
    def __init__(self, path: str, inputs: Sequence[InputFile] = (), targets: Sequence[str] = ()) -> None:
        """Fails now, before any work is done, if the folder is unusable or an output would replace an input.

        With several `targets`, each gets a subfolder.
        """
        self.path = path
        self._subfolders: dict[str | None, str] = {name: name for name in targets if len(targets) > 1}
        by_name = output_names([file.name for file in inputs])
        by_spelling = output_names([file.relative for file in inputs])
        self._spelling = {by_name[file.name]: by_spelling[file.relative] for file in inputs}
        self._refuse_to_replace(inputs)
        try:
            os.makedirs(path, exist_ok=True)
        except OSError as error:
            cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
            raise RequestError(f"cannot write to {path}: {cause}") from error

    def write(self, outputs: Iterable[Output]) -> Written:
        """One output that cannot be written does not stop the rest."""
        written = Written()
        folders: set[str] = set()
        # A fixed short name, since the output's own may be as long as the file system allows.
        scratch_name = f".wavemill-{os.urandom(8).hex()}.tmp"
        for output in outputs:
            subfolder = self._subfolders.get(output.target, "")
            target = os.path.join(self.path, subfolder, self._spelling.get(output.name, output.name))
            try:
                check_module_name(output.name)
                if subfolder:
                    check_module_name(subfolder)
                if (folder := os.path.dirname(target)) not in folders:
                    os.makedirs(folder, exist_ok=True)
                    folders.add(folder)
                _replace(target, os.path.join(folder, scratch_name), output.data)
                written.count += 1
            except RequestError as error:
                written.problems.append(str(error))
            except OSError as error:
                written.problems.append(f"cannot write {target}: {error.strerror}")
        return written

    def _refuse_to_replace(self, inputs: Sequence[InputFile]) -> None:
        if not os.path.isdir(self.path):
            return
        real_folder = cache(os.path.realpath)

        def place(path: str) -> str:
            return os.path.join(real_folder(os.path.dirname(path)), os.path.basename(path))

        sources = {place(file.path) for file in inputs}
        sources.update([os.path.realpath(path) for path in sources if os.path.islink(path)])
        for subfolder, relative in product(self._subfolders.values() or [""], self._spelling.values()):
            if (target := place(os.path.join(self.path, subfolder, relative))) in sources:
                raise RequestError(f"writing to {self.path} would replace the input {target}; choose another folder")


def _replace(target: str, scratch: str, data: bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    try:
        with open(scratch, "xb") as stream:
            stream.write(data)
        os.replace(scratch, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(scratch)
        raise
