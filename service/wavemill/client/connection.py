"""Requests to a server's API, repeated while it or its database is away. Every request is safe to repeat."""

import logging
import os
import time
from typing import Any, TypeVar

import httpx
import tenacity
from pydantic import TypeAdapter, ValidationError

from wavemill.model.errors import (
    ForbiddenError,
    NotFoundError,
    QueueFullError,
    RequestError,
    TooLargeError,
    UnauthorizedError,
    UnavailableError,
)
from wavemill.model.messages import Problem
from wavemill.model.text import printable

Answer = TypeVar("Answer")

_TIMEOUT = httpx.Timeout(300, connect=10)
_RETRY_SECONDS = 300.0
_FIRST_CONTACT_SECONDS = 2.0
"""A server that has never answered is more likely misspelt than restarting."""
_PASSING_STATUSES = (502, 503, 504)
_ERRORS = {
    401: UnauthorizedError,
    403: ForbiddenError,
    404: NotFoundError,
    413: TooLargeError,
    422: RequestError,
    429: QueueFullError,
}
NEVER_BY_PROXY = dict.fromkeys(("all://127.0.0.1", "all://localhost", "all://[::1]"))
"""The token and the shaders for a server on this machine must not leave it because HTTP_PROXY is set."""
_PROBLEM = TypeAdapter(Problem)

log = logging.getLogger(__name__)


class _PassingError(UnavailableError):
    pass


class Connection:
    def __init__(self, server: str, token: str | None = None) -> None:
        """With no `token`, it is that in WAVEMILL_TOKEN."""
        try:
            url = httpx.URL(server)
        except (httpx.InvalidURL, UnicodeError):
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host:
            shown = server.rpartition("@")[2]  # Without any password.
            raise RequestError(f"the server must be a URL such as http://127.0.0.1:8000, not {shown!r}")
        self.server = str(url.copy_with(userinfo=b""))
        token = (os.environ.get("WAVEMILL_TOKEN", "") if token is None else token).strip()
        if not (token.isascii() and token.isprintable()):
            raise RequestError("WAVEMILL_TOKEN must be printable ASCII")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._patience = patience(_FIRST_CONTACT_SECONDS)
        api = f"{server.rstrip('/')}/api/v1"
        self._http = httpx.Client(base_url=api, timeout=_TIMEOUT, headers=headers, mounts=NEVER_BY_PROXY)

    def request(self, method: str, path: str, answer: TypeAdapter[Answer], **options: Any) -> Answer:
        return self._parse(self.send(method, path, **options), answer)

    def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        started = time.monotonic()
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_PassingError),
            stop=lambda _: time.monotonic() - started >= self._patience,
            wait=tenacity.wait_exponential_jitter(multiplier=0.1, max=3, jitter=0.2),
            before_sleep=self._report,
            reraise=True,
        )
        return retrying(self._send_once, method, path, **options)

    def close(self) -> None:
        self._http.close()

    def _report(self, state: tenacity.RetryCallState) -> None:
        if state.attempt_number == 1 and state.outcome:
            log.warning(
                "wavemill: %s; trying for up to %g s", printable(str(state.outcome.exception())), self._patience
            )

    def _send_once(self, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            response = self._http.request(method, path, **options)
        except httpx.HTTPError as error:
            raise _PassingError(f"cannot reach the server {self.server}: {error}") from error
        self._patience = patience(_RETRY_SECONDS)
        if response.is_success:
            return response
        is_passing = response.status_code in _PASSING_STATUSES
        if is_passing and "json" not in response.headers.get("content-type", ""):
            detail = response.reason_phrase  # From a proxy.
        else:
            detail = self._parse(response, _PROBLEM).detail
        kind = _PassingError if is_passing else _ERRORS.get(response.status_code, UnavailableError)
        raise kind(f"the server {self.server} answered {response.status_code}: {detail}")

    def _parse(self, response: httpx.Response, answer: TypeAdapter[Answer]) -> Answer:
        try:
            return answer.validate_json(response.content)
        except ValidationError as error:
            raise UnavailableError(
                f"{self.server} did not answer as a Wavemill server does (HTTP {response.status_code})"
            ) from error


def patience(default: float) -> float:
    try:
        return float(os.environ.get("WAVEMILL_RETRY_SECONDS") or default)
    except ValueError:
        raise RequestError("WAVEMILL_RETRY_SECONDS must be a number") from None
