"""Finds the modules under several paths, and gives each its place in the output folder."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavec.cli.files import STREAM
from wavec.errors import UsageError
from wavec.text.loading import is_assembly

_SUFFIXES = (".spv", ".spvasm")


class Source(NamedTuple):
    path: str
    name: str
    """Its path in the tree."""
    problem: OSError | None = None


def find_sources(paths: Sequence[str], output_folder: str) -> list[Source]:
    """A file in a folder is named by its path from that folder, and one given by itself by its base name.

    If two then share a name, all are named by their path from the folder that holds them all.
    """
    if STREAM in paths:
        raise UsageError("standard input has no name to give it in the output folder")
    found: dict[str, Source] = {}
    roots = []
    for path in paths:
        is_folder = os.path.isdir(path)
        roots.append(os.path.abspath(path if is_folder else os.path.dirname(path)))
        for source in _walk(path, output_folder) if is_folder else [Source(path, os.path.basename(path))]:
            found.setdefault(os.path.abspath(source.path), source)
    if not found:
        raise UsageError(f"there is no .spv or .spvasm file in {', '.join(paths)}")
    if len({source.name for source in found.values()}) == len(found):
        return list(found.values())
    common = os.path.commonpath(roots)
    return [source._replace(name=os.path.relpath(path, common)) for path, source in found.items()]


def output_name(name: str, taken: set[str]) -> str:
    """A binary keeps its name. `a.spvasm` takes `a.spv`, or `a.spvasm.spv` if that is taken."""
    if not is_assembly(name):
        return name
    output = name[: -len(".spvasm")] + ".spv"
    while output in taken:
        output = name = name + ".spv"
    taken.add(output)
    return output


def _walk(root: str, output_folder: str) -> Iterator[Source]:
    """Follows links, but not into the output folder or back to a folder that it is in."""
    pending = [(root, "", frozenset({os.path.realpath(root), os.path.realpath(output_folder)}))]
    while pending:
        folder, prefix, closed = pending.pop()
        try:
            names = sorted(os.listdir(folder))
        except OSError as error:
            yield Source(folder, prefix, OSError(error.errno, f"cannot list: {error.strerror}", folder))
            continue
        for name in names:
            path = os.path.join(folder, name)
            if os.path.isdir(path):
                if (real := os.path.realpath(path)) not in closed:
                    pending.append((path, os.path.join(prefix, name), closed | {real}))
            elif name.lower().endswith(_SUFFIXES):
                is_special = os.path.exists(path) and not os.path.isfile(path)  # Reading a pipe would never end.
                problem = OSError(0, "cannot read: not a regular file", path) if is_special else None
                yield Source(path, os.path.join(prefix, name), problem)
