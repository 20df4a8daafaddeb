"""Rules for text that comes from users: names, labels and messages."""

from wavemill.model.errors import RequestError
from wavemill.model.limits import MAX_LABEL_BYTES, MAX_NAME_BYTES

_UNSAFE_PARTS = frozenset(("", ".", ".."))


def storable(text: str) -> str:
    """Escape what Postgres and UTF-8 cannot hold: NUL and lone surrogates."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def printable(text: str) -> str:
    """Escape what a terminal would act on, line breaks included."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."


def check_label(what: str, text: str, max_bytes: int = MAX_LABEL_BYTES) -> None:
    if not text:
        raise RequestError(f"the {what} is empty")
    if storable(text) != text:
        raise RequestError(f"the {what} {text[:80]!r} holds a NUL or is not valid Unicode")
    if len(text.encode()) > max_bytes:
        raise RequestError(f"the {what} {text[:80]!r}... is longer than the limit of {max_bytes} bytes")


def check_module_name(name: str) -> None:
    """Names become paths under an output folder, so none may lead out of one."""
    check_label("module name", name, MAX_NAME_BYTES)
    if not _UNSAFE_PARTS.isdisjoint(name.split("/")):
        raise RequestError(f"the module name {name!r} must be a relative path with no empty, '.' or '..' part")
