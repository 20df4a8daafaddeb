"""Parse a JSON body in memory proportional to its size, with a small factor.

Parsed, `{},` takes 24 times its size. So the punctuation is counted first, and a body that is far denser than any real
request is refused unparsed. `requests.Strict` keeps the validation that follows as cheap.
"""

import json
import re
from typing import Any

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from wavemill.model.errors import RequestError
from wavemill.model.limits import MAX_TABLE_KEYS, MAX_TEXT_LENGTH, MIB
from wavemill.web.http.context import Allowance

_FREE_BYTES = 16 * MIB
_MAX_GROWTH = 7
"""A list of modules grows 4.5 times by the estimate below, and one of sources 6 times."""
_PARSED_BYTES = {b"{": 190, b"{}": -120, b"[": 90, b"s": 60, b"s:": -20, b",": 8, b",,": 64}
"""What the marks of the outline cost in CPython. Equal keys share one string, and `,,` stands for two numbers."""
_MAX_NUMBERS = 2_000_000
"""As many values as the sources of a run may have."""
_FREE_KEYS = 100_000
_BYTES_FOR_A_KEY = 64
"""Only the paths of includes are many, and each comes with a digest."""
_SHORTEST_SOURCE = len('{"name":"a","digest":""}') + 64

_PIECE = 1 << 18
_NOT_PUNCTUATION = bytes(set(range(256)) - set(b'"{}[]:,'))
_INNERMOST_OBJECT = re.compile(rb"\{:{0,%d}+\}" % MAX_TABLE_KEYS)
_DEEPEST_REQUEST = 4


class JsonRequest(Request):
    async def json(self) -> Any:
        if not hasattr(self, "_json"):
            try:
                self._json = await run_in_threadpool(_parse, await self.body())
            except RequestError as error:
                raise HTTPException(422, str(error)) from None  # FastAPI hides the message of any other exception.
        return self._json


async def count_modules(request: Request, limits: Allowance) -> None:
    """For a request to start a run, before a record is made of each of its modules."""
    size = len(await request.body())
    if not (size and "json" in request.headers.get("content-type", "").lower()):
        return
    if isinstance(body := await request.json(), dict):
        lists = (body.get(name) for name in ("modules", "sources", "rejected"))
        modules, sources, rejected = (len(items) if isinstance(items, list) else 0 for items in lists)
        limits.check_run_size(modules + sources + rejected, 1)
        if sources * _SHORTEST_SOURCE > size + MIB:
            raise RequestError(f"the body is too short for its {sources:,} sources to have a name and a digest each")


def _parse(body: bytes) -> Any:
    keys: set[str] = set()
    max_keys = _FREE_KEYS + len(body) // _BYTES_FOR_A_KEY

    def note_keys(table: dict[str, Any]) -> dict[str, Any]:
        keys.update(table)
        if len(keys) > max_keys:
            raise RequestError("the body has more different keys than any request of its size")
        return table

    try:
        text = body.decode(json.detect_encoding(body), "surrogatepass")
        _check_outline(_outline(text), len(body))
        value = json.loads(text, object_hook=note_keys)
    except RecursionError:
        raise RequestError("the body's JSON is nested too deeply") from None
    except ValueError as error:
        raise RequestError(f"the body is not JSON: {error}") from None
    if max(map(len, keys), default=0) > MAX_TEXT_LENGTH:
        raise RequestError(f"the body has a key longer than the limit of {MAX_TEXT_LENGTH:,} characters")
    return value


def _outline(text: str) -> bytearray:
    """Its punctuation, with an `s` for each string. In pieces, since splitting it whole would take too much room."""
    outline = bytearray()
    is_in_string, escape = False, b""
    for start in range(0, len(text), _PIECE):
        piece = escape + text[start : start + _PIECE].encode("ascii", "replace")
        if b"\\" in piece:
            piece = piece.replace(b"\\\\", b"").replace(b'\\"', b"")
        escape = b"\\" if piece.endswith(b"\\") else b""
        # Nearly all strings hold no punctuation, which leaves little to split.
        parts = piece.translate(None, _NOT_PUNCTUATION).replace(b'""', b"s").split(b'"')
        if is_in_string and len(parts) > 1:
            outline += b"s"
        outline += b"s".join(parts[1::2] if is_in_string else parts[::2])
        is_in_string ^= len(parts) % 2 == 0
    return outline


def _check_outline(outline: bytearray, size: int) -> None:
    estimate = sum(outline.count(mark) * cost for mark, cost in _PARSED_BYTES.items())
    if estimate > _FREE_BYTES + _MAX_GROWTH * size or 2 * outline.count(b",,") > _MAX_NUMBERS:
        raise RequestError("the body has more objects, lists and values than any request of its size")
    objects = outline.translate(None, b"s[],")
    for _ in range(_DEEPEST_REQUEST + 1):
        if b":" * (MAX_TABLE_KEYS + 1) in objects:
            raise RequestError(f"an object in the body has more keys than the limit of {MAX_TABLE_KEYS:,}")
        objects = bytearray(_INNERMOST_OBJECT.sub(b"", objects))
