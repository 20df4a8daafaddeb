"""Lay a submission out for dxc, which is a program and opens whatever path it reads in a source.

Files get names of our own in one folder, and no directive is left that could name another. With debug information dxc
preprocesses twice, so that macros could spell a directive for the second time. It is therefore given only text that has
been preprocessed already, and checked.
"""

import re
from array import array

from wavec.serve.vocabulary import op
from wavemill.inputs.sources.includes import Unresolved
from wavemill.inputs.sources.text import joined_lines
from wavemill.model.errors import RequestError
from wavemill_workers.child.front_ends.protocol import Source
from wavemill_workers.child.front_ends.words import HEADER_WORDS, instructions, text_of

_ALIAS = re.compile(r"(?:\.[/\\]+)*file\.(\d+)\.hlsl")
# All that clang could take for a directive, wherever it stands. Blanks may be Unicode's, or be spelled as escapes.
_INCLUDE = re.compile(
    r"(?P<lead>#|%:|\*/)(?:[^!-~\n]|\\[uU][0-9a-fA-F]{4,8})*+(?:include|import|__include_macros)(?:_next)?(?![A-Za-z0-9_])"
    r'(?:[ \t]*+(?:/\*[^*\n]{0,200}\*/[ \t]*+)?(?P<spelling>"[^"\n]{1,1000}"|<[^>\n]{1,1000}>))?'
)
_HAS_INCLUDE = re.compile(r'\b__has_include[ \t]*\([ \t]*("[^"\n]{1,1000}"|<[^>\n]{1,1000}>)[ \t]*\)')
_OWN_HEADER = re.compile(r'["<](vk|dx)(/\w+)+\.h[">]')
"""Newer releases hold these within them."""
_PRELUDE = "#undef __has_include\n#undef __has_include_next\n#define __has_include(answer) answer\n"
_LINE_MARKER = re.compile(r'#(?:line)? (\d+) "(.*)"[ 0-9]*')
_PRAGMA = re.compile(r"[ \t]*#pragma [^#\\]*")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_COULD_BE_A_DIRECTIVE = re.compile(r"#|%:|\?\?[=/]|\\|_Pragma|__pragma")


class Staging:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._names = list(source.files)
        self._numbers = {name: number for number, name in enumerate(self._names)}

    def alias(self, name: str) -> str:
        if name not in self._numbers:
            self._numbers[name] = len(self._names)
            self._names.append(name)
        return f"file.{self._numbers[name]}.hlsl"

    def with_real_names(self, text: str) -> str:
        return _ALIAS.sub(lambda alias: self._names[int(alias[1])] if int(alias[1]) < len(self._names) else "", text)

    def confined(self, path: str) -> bytes:
        """The text of a file, whose includes reach only others that are staged. Its lines keep their numbers."""
        text = self._source.files[path].decode(errors="replace").replace("\0", " ")
        text = joined_lines(re.sub(r"\\[ \t\f\v]+\n", "\\\\\n", text))
        text = re.sub(r"\?(?=\?[=/])", "? ", text)  # Trigraphs.
        text = _INCLUDE.sub(lambda directive: self._include(directive, path), text)
        text = _HAS_INCLUDE.sub(
            lambda test: f"__has_include({isinstance(self._source.resolve(test[1], path), str):d})", text
        )
        # The first line also keeps dxc from taking the text for another encoding than was checked here.
        return f"{_PRELUDE if path == self._source.path else ''}#line 1\n{text}\n".encode()

    def _include(self, directive: re.Match[str], includer: str) -> str:
        lead, spelling = directive["lead"], directive["spelling"]
        if not spelling:
            if lead == "*/":  # More likely a name after a comment, which may go on as another.
                return f"{directive[0]}_"
            return f"{lead}error an include must name its file in quotes or brackets:"
        target = self._source.resolve(spelling, includer)
        if not isinstance(target, Unresolved):
            return f'{lead}include "{self.alias(target)}"'
        if _OWN_HEADER.fullmatch(spelling):
            return f"{lead}include {spelling}"
        shown = re.sub(r"[^\w ./+-]", "?", spelling[1:-1][-300:].replace("\\", "/")).replace("??", "?")
        return f'{lead}error "cannot read {shown}: {target.reason}"'

    def checked(self, preprocessed: bytes) -> bytes:
        """With only pragmas, and line markers that name no path but ours."""
        lines = []
        for line in re.split("\r\n?|\n", preprocessed.decode(errors="replace")):
            if marker := _LINE_MARKER.fullmatch(line):
                line = f'#line {marker[1]} "{self.alias(self.with_real_names(marker[2]))}"'
            elif line.lstrip().startswith("#pragma"):
                line = line if _PRAGMA.fullmatch(line) and not _COULD_BE_A_DIRECTIVE.search(line.lstrip()[1:]) else ""
            elif _COULD_BE_A_DIRECTIVE.search(_STRING.sub("", line) if _has_plain_strings(line) else line):
                raise RequestError(f"a stray # or backslash is left after preprocessing, in {line.strip()[:80]!r}")
            lines.append(line)
        return "\n".join(["#line 1", *lines]).encode()

    def module_with_real_names(self, spirv: bytes) -> bytes:
        words = array("I", spirv)
        renamed = words[:HEADER_WORDS]
        for position, opcode, operands in instructions(words):
            if opcode == op.String and _ALIAS.fullmatch(text := text_of(operands[1:])):
                name = self.with_real_names(text).encode()[:4096]
                literal = array("I", name + bytes(4 - len(name) % 4))
                renamed.extend([len(literal) + 2 << 16 | opcode, operands[0], *literal])
            else:
                renamed += words[position : position + 1 + len(operands)]
        return renamed.tobytes()


def _has_plain_strings(line: str) -> bool:
    """Whether nothing on the line could make clang see its strings start or end elsewhere than `_STRING` does."""
    return "'" not in _STRING.sub("", line) and not re.search(r'/\*|\*/|\?\?|R"', line)
