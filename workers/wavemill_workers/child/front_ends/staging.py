"""In the compile child: write a source and its includes into a folder, in a form that can include nothing else.

The front end opens a file only for a directive whose name is spelled `include`. Each that we can follow is rewritten
to name a file written here, and that word is renamed everywhere else. So no name that a user wrote is ever opened.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from wavemill.inputs.sources.includes import DIRECTIVE, TOO_MANY, Reached, Unresolved, follow_includes, spellings_in
from wavemill.inputs.sources.text import clean

RENAMED_INCLUDE = "wavemill_not_include"

_INCLUDE_WORD = re.compile(r"(?<![A-Za-z0-9_])" + r"(?:\\\n)*+".join("include") + r"(?![A-Za-z0-9_])")
_PRAGMA_ONCE = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+once[ \t]*$", re.MULTILINE)
_PRAGMA_STAGE = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+shader_stage[ \t]*\([ \t]*\w+[ \t]*\)", re.MULTILINE)
_STAGED_NAME = re.compile(r"(?:[^\s'\"]*/)?\bwm(\d+)\.(?:src|guard(?::\d+)?)")

# With include guards a file is entered at most twice at once, and the second time it is empty.
_CYCLE_CHECK = """\
#if defined(WAVEMILL_TWICE_{number})
#error this file includes itself and has no guard
#elif defined(WAVEMILL_IN_{number})
#define WAVEMILL_TWICE_{number}
#include "wm{number}.src"
#undef WAVEMILL_TWICE_{number}
#else
#define WAVEMILL_IN_{number}
#include "wm{number}.src"
#undef WAVEMILL_IN_{number}
#endif
"""
# glslang has no `#pragma once`.
_ONCE = """\
#ifndef WAVEMILL_ONCE_{digest}
#define WAVEMILL_ONCE_{digest}
#include "wm{number}.src"
#endif
"""


def without_includes(text: str) -> str:
    return _INCLUDE_WORD.sub(RENAMED_INCLUDE, text)


class Staged:
    main = "wm0.src"

    def __init__(
        self, folder: Path, root: str, folders: Sequence[str], digests: Mapping[str, str], blobs: Mapping[str, bytes]
    ) -> None:
        """`digests` has the files by path, and `blobs` their contents by digest."""
        text_of = cache(lambda digest: clean(blobs[digest]))
        reached = follow_includes(
            root,
            folders,
            lambda paths: next((path for path in paths if path in digests), None),
            lambda path: spellings_in(text_of(digests[path])),
        )
        self.root_text = text_of(digests[root])
        self.has_includes = len(reached[root].targets) > 0
        self._paths = list(reached)
        # Every cycle has a step that leads no deeper.
        on_cycles = {
            target
            for depth, targets in reached.values()
            for target in targets.values()
            if isinstance(target, str) and reached[target].depth <= depth
        }
        self._entries = {}
        for number, path in enumerate(reached):
            guard = _CYCLE_CHECK if path in on_cycles else ""
            if _PRAGMA_ONCE.search(text_of(digests[path])):
                guard = _ONCE
            self._entries[path] = f"wm{number}.{'guard' if guard else 'src'}"
            if guard:
                (folder / self._entries[path]).write_text(guard.format(number=number, digest=digests[path]))
        for number, path in enumerate(reached):
            (folder / f"wm{number}.src").write_bytes(self._rewrite(text_of(digests[path]), reached[path]).encode())

    def with_real_names(self, message: str) -> str:
        def real(match: re.Match[str]) -> str:
            return self._paths[int(match[1])] if int(match[1]) < len(self._paths) else match[0]

        return _STAGED_NAME.sub(real, message)

    def _rewrite(self, text: str, reached: Reached) -> str:
        pieces = []
        position = 0
        text = _PRAGMA_STAGE.sub("", _PRAGMA_ONCE.sub("", text))
        for directive in DIRECTIVE.finditer(text):
            pieces += [without_includes(text[position : directive.start()]), directive["lead"]]
            spelling = directive["spelling"]
            target = reached.targets.get(spelling, TOO_MANY)
            if isinstance(target, Unresolved):
                shown = spelling[1:-1].replace("\\", "/").replace('"', "'")[-300:]
                pieces.append(without_includes(f'#error "cannot read {shown}: {target.reason}"'))
            else:
                pieces.append(f'#include "{self._entries[target]}"')
            position = directive.end()
        return "".join([*pieces, without_includes(text[position:])])
