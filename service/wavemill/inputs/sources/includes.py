"""Follow `#include` and `import` through a set of paths: on the client's disk, or among the files uploaded.

Conditions are not evaluated. An include that cannot be followed is an error only if the preprocessor reaches it.
"""

import posixpath
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

MAX_INCLUDE_DEPTH = 32
MAX_INCLUDES = 1000
MAX_INCLUDE_FOLDERS = 100
MAX_SOURCE_MIB = 64
"""Of a source and its includes together."""

DIRECTIVE = re.compile(
    r'^(?P<lead>(?:\*/)?)[ \t]*#[ \t]*include[ \t]*(?P<spelling>"[^"\n]{1,1000}"|<[^>\n]{1,1000}>)', re.MULTILINE
)
_IMPORT = re.compile(
    r'\b(?:import|__import|__include|implementing)\b\s*+(?:"(?P<path>[^"\n]{1,1000})"|(?P<name>\w[\w.\s]{0,1000}+))\s*+;'
)
_ABSOLUTE = re.compile("/|[A-Za-z]:")


class Unresolved(NamedTuple):
    reason: str


TOO_DEEP = Unresolved(f"includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}")
TOO_MANY = Unresolved(f"one shader may include at most {MAX_INCLUDES:,} files")


class Reached(NamedTuple):
    depth: int
    targets: dict[str, str | Unresolved]
    """By the directive's spelling, with its quotes or brackets."""


def spellings_in(text: str) -> list[str]:
    """`text` has been through `clean`."""
    spellings = [match["spelling"] for match in DIRECTIVE.finditer(text)]
    if "import" in text or "__include" in text or "implementing" in text:
        spellings += [spelling for match in _IMPORT.finditer(text) for spelling in _files_of_module(match)]
    return list(dict.fromkeys(spellings))[:MAX_INCLUDES]


def _files_of_module(match: re.Match[str]) -> list[str]:
    """For `import a.b_c`, Slang looks for `a/b_c.slang` and then for `a/b-c.slang`, as it would for an include."""
    name = match["path"] or "".join(match["name"].split()).replace(".", "/")
    if name.lower().endswith(".slang"):
        return [f'"{name}"']
    return [f'"{name}.slang"', f'"{name.replace("_", "-")}.slang"']


def follow_includes(
    root: str,
    folders: Sequence[str],
    first_present: Callable[[list[str]], str | None],
    spellings_of: Callable[[str], Sequence[str]],
) -> dict[str, Reached]:
    """Every file that `root` may include, and itself, nearest first."""
    reached = {root: Reached(0, {})}
    pending = [root]
    for path in pending:
        depth, targets = reached[path]
        for spelling in spellings_of(path):
            target = resolve_include(spelling, path, folders, first_present)
            # A client sends nothing from past a limit, so there the limit is the cause of a missing file too.
            if target not in reached:
                if depth == MAX_INCLUDE_DEPTH:
                    target = TOO_DEEP
                elif len(reached) > MAX_INCLUDES:
                    target = TOO_MANY
                elif isinstance(target, str):
                    reached[target] = Reached(depth + 1, {})
                    pending.append(target)
            targets[spelling] = target
    return reached


def resolve_include(
    spelling: str, includer: str, folders: Sequence[str], first_present: Callable[[list[str]], str | None]
) -> str | Unresolved:
    wanted = spelling[1:-1].replace("\\", "/")
    if _ABSOLUTE.match(wanted):
        return Unresolved("an absolute path is outside the submission")
    beside = [posixpath.dirname(includer)]
    places = [*beside, *folders] if spelling.startswith('"') else [*folders, *beside]
    found = first_present([posixpath.normpath(posixpath.join(place, wanted)) for place in places])
    return found or Unresolved("the submission has no such file; check the name, or add its folder with -I")
