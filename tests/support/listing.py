"""A module as spirv-dis writes it, to read and edit without help from the compiler under test."""

from collections.abc import Iterator, Mapping, Sequence

from support import tools


class Listing:
    def __init__(self, spirv: bytes) -> None:
        self._version = f"spv{spirv[6]}.{spirv[5]}"
        self._lines = tools.disassemble(spirv, raw_ids=True).split("\n")
        self.words = [line.split() for line in self._lines]
        self.definitions = {words[0]: words[2:] for words in self.words if words[1:2] == ["="]}
        """By id, the opcode's name and what follows it."""
        self.first_function = next(
            (line for line, words in enumerate(self.words) if words[1:3] == ["=", "OpFunction"]), len(self.words)
        )
        self._decorations: dict[tuple[str, int | None], dict[str, str]] = {}
        for _, (_, target, name, *values) in self.find("OpDecorate"):
            self._decorations.setdefault((target, None), {})[name] = " ".join(values)
        for _, (_, target, member, name, *values) in self.find("OpMemberDecorate"):
            self._decorations.setdefault((target, int(member)), {})[name] = " ".join(values)

    def find(self, opcode: str) -> Iterator[tuple[int, list[str]]]:
        """The line and the words of each such instruction."""
        for line, words in enumerate(self.words):
            if opcode in words[:3] and words[2 if words[1:2] == ["="] else 0] == opcode:
                yield line, words

    def decorations(self, target: str, member: int | None = None) -> dict[str, str]:
        return self._decorations.get((target, member), {})

    def assembled(self, replaced: Mapping[int, str], inserted: Mapping[int, Sequence[str]]) -> bytes:
        """Both are by line. What is inserted goes before it."""
        lines = [*self._lines]
        for line, text in replaced.items():
            lines[line] = text
        for line, texts in inserted.items():
            lines[line] = "\n".join([*texts, lines[line]])
        return tools.assemble("\n".join(lines), self._version, preserve_ids=True)
