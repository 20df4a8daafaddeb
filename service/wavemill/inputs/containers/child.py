"""The child process that unpacks zip and tar archives."""

from wavec.serve.interface import EnterPhase, FailedError, serve
from wavemill.inputs.containers import suffix_for
from wavemill.inputs.containers.destination import Destination, Unpack, Unpacked
from wavemill.inputs.containers.tar_archive import unpack_tar
from wavemill.inputs.containers.zip_archive import unpack_zip
from wavemill.model.errors import RequestError, TooLargeError


def _answer(request: Unpack, _payload: bytes, _enter_phase: EnterPhase) -> tuple[Unpacked, bytes]:
    destination = Destination(request)
    try:
        with open(request.path, "rb") as file:
            suffix = suffix_for(file.peek(512)) or request.path[-4:].lower()
            if suffix == ".zip":
                unpack_zip(file, destination)
            else:
                unpack_tar(file, suffix, destination)
    except RequestError as error:
        raise FailedError("rejected" if isinstance(error, TooLargeError) else "invalid", str(error)) from None
    except OSError as error:
        raise FailedError("invalid", f"cannot unpack it: {error.strerror}") from None
    return destination.unpacked(), b""


if __name__ == "__main__":
    serve([Unpack], _answer)
