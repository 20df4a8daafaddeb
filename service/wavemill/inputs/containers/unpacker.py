"""Write a container's members into a folder. Zip and tar go to a child, whose limits bound what their libraries do."""

import os
import signal
from dataclasses import replace

from wavec.serve.interface import Failure, is_lfs_pointer
from wavemill.config.children import Child
from wavemill.inputs.containers import suffix_for
from wavemill.inputs.containers.destination import Destination, Unpack, Unpacked
from wavemill.model.errors import RequestError, TooLargeError
from wavemill.model.limits import MIB

_MEMORY_MIB = 512
_FREE_SECONDS = 60
_LEAST_BYTES_A_SECOND = 4 * MIB


class Unpacker:
    """One child serves all the archives of a submission."""

    def __init__(self) -> None:
        self._child: Child | None = None

    def unpack(self, request: Unpack) -> Unpacked:
        """After an exception, what is in the folder is only fit to delete. Messages do not name the file."""
        try:
            with open(request.path, "rb") as file:
                head = file.read(512)
                if not head:
                    raise RequestError("the file is empty")
                if is_lfs_pointer(head):
                    raise RequestError("this is a Git LFS pointer, not the file itself: run `git lfs pull`")
                # The content decides, since browsers decompress downloads and keep the name.
                if (suffix_for(head) or request.path.lower()).endswith(".foz"):
                    from wavemill.inputs.containers.fossilize import unpack_fossilize  # Brings in NumPy.

                    file.seek(0)
                    unpack_fossilize(file, destination := Destination(request))
                    return destination.unpacked()
        except OSError as error:
            raise RequestError(f"cannot unpack it: {error.strerror}") from error
        return self._ask(replace(request, path=os.path.abspath(request.path), folder=os.path.abspath(request.folder)))

    def _ask(self, request: Unpack) -> Unpacked:
        if self._child is None or self._child.has_ended():
            self.close()
            self._child = Child("wavemill.inputs.containers.child", "the unpacker", _MEMORY_MIB)
        seconds = _FREE_SECONDS + request.max_total_bytes // _LEAST_BYTES_A_SECOND
        reply = self._child.ask(request, b"", Unpacked, seconds).record
        if isinstance(reply, Failure):
            if f"by signal {signal.SIGVTALRM:d} " in reply.message:
                raise TooLargeError("a member's headers take more than the limit of a second to read")
            is_past_a_limit = reply.kind in ("rejected", "out_of_memory", "timeout")
            raise TooLargeError(reply.message) if is_past_a_limit else RequestError(reply.message)
        return reply

    def close(self) -> None:
        if self._child:
            self._child.close()
