"""A report as a comment of limited size."""

from collections.abc import Sequence

from wavemill.reports.documents import escaped

_CUT = "\n**The report is cut here**, since a comment holds no more. The job's output has all of it.\n"


def comment_body(marker: str, name: str, commit: str, pieces: Sequence[str], most_bytes: int) -> str:
    """It is cut only between `pieces`, such as the rows of a table, and never just after a heading."""
    start, end = f"{marker}\n\n", f"\n---\nFrom {escaped(name)}, for commit {escaped(commit)}.\n"
    room = most_bytes - len(f"{start}{end}".encode())
    kept, size = list(pieces), sum(len(piece.encode()) for piece in pieces)
    if size > room:
        while kept and (size + len(_CUT) > room or kept[-1].startswith("\n#")):
            size -= len(kept.pop().encode())
        kept.append(_CUT)
    return "".join((start, *kept, end))
