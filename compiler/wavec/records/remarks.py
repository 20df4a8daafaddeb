"""What a pass says about its work."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Remark:
    pass_name: str
    applied: bool
    """Whether the pass made the change. If not, the message says why it declined."""
    message: str
    subject: str | None = None
    """The loop header or value that is meant, by its name or its id in the input."""
    source_file: str | None = None
    source_line: int | None = None
    offset: int | None = None
    """If the input gives no line, the word at which the instruction starts that the subject stems from."""

    def __str__(self) -> str:
        place = "" if self.source_line is None else f"{self.source_file or '<source>'}:{self.source_line}: "
        subject = "" if self.subject is None else f"{self.subject}: "
        return f"{place}{self.pass_name}: {subject}{self.message}"
