"""How every file that a user wrote becomes text."""

import codecs

UNDECODED = "\udcff"
"""Stands for bytes that are not text, which only a comment may hold. No file can spell it, as one can U+FFFD."""
NOT_TEXT = "a byte that is not UTF-8 stands outside a comment; save the file as UTF-8"

codecs.register_error("wavec", lambda error: (UNDECODED, error.end))


def decode_text(data: bytes) -> str:
    """UTF-8, or what a byte order mark says: `>` writes UTF-16 in Windows PowerShell."""
    import webencodings  # A command that reads only binaries starts without it.

    return str(webencodings.decode(data, webencodings.UTF8, "wavec")[0])
