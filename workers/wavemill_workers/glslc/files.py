"""The command's files. `-` is a standard stream."""

from wavemill.model.errors import RequestError

STREAM = "-"


def read(path: str) -> bytes:
    try:
        with open(0 if path == STREAM else path, "rb", closefd=path != STREAM) as file:
            return file.read()
    except OSError as error:
        raise RequestError(f"cannot open input file: '{path}': {error.strerror}") from error


def write(path: str, data: bytes) -> None:
    """Even if it is the same, since Make goes by its time."""
    try:
        with open(1 if path == STREAM else path, "wb", closefd=path != STREAM) as file:
            file.write(data)
    except OSError as error:
        raise RequestError(f"cannot write output file: '{path}': {error.strerror}") from error
