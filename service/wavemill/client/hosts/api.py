"""Requests to a code host, within its rate limits. The token goes to the origin of its API and nowhere else."""

import logging
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any, TypeVar

import httpx
import tenacity

from wavemill.client.connection import NEVER_BY_PROXY, patience
from wavemill.model.errors import RequestError, UnavailableError
from wavemill.model.text import printable

Answer = TypeVar("Answer")

_TIMEOUT = httpx.Timeout(30, connect=10)
_WAITING_SECONDS = 300.0
_ATTEMPTS = 6
_UNSTATED_LIMIT_SECONDS = 60
_REDIRECTS = 5
_PAGES = 200
_DETAIL_LENGTH = 300

log = logging.getLogger(__name__)


class HostError(UnavailableError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class PassingError(HostError):
    """Worth another try. The request may have taken effect all the same."""


class Api:
    def __init__(self, url: str, token_variable: str, needs: str) -> None:
        """`needs` is what the token must be allowed, in the host's words."""
        self._token = os.environ.get(token_variable, "").strip()
        if not re.fullmatch("[!-~]+", self._token):
            raise RequestError(f"posting needs a token in {token_variable}, with {needs}")
        try:
            self._url = httpx.URL(f"{url.rstrip('/')}/")
        except (httpx.InvalidURL, UnicodeError):
            self._url = httpx.URL()
        if self._url.scheme not in ("http", "https") or not self._url.host or self._url.userinfo:
            raise RequestError(f"the host's API must be a plain http or https URL, not {url.rpartition('@')[2]!r}")
        self._advice = {
            401: f"{token_variable} is wrong or has expired",
            403: f"{token_variable} needs {needs}",
            404: f"it is gone, or {token_variable} may not see it",
        }
        self._seconds_left = patience(_WAITING_SECONDS)
        self._pause = 0.0
        self._unstated_limit = _UNSTATED_LIMIT_SECONDS
        headers = {"Authorization": f"Bearer {self._token}", "Accept": "application/json", "User-Agent": "wavemill"}
        self._http = httpx.Client(timeout=_TIMEOUT, headers=headers, mounts=NEVER_BY_PROXY)

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, body: object = None) -> Any:
        """For a request that is safe to repeat."""
        return self.patiently(partial(self.send, method, path, body)).json()

    def items(self, path: str) -> Iterator[Any]:
        """Of all pages."""
        for _ in range(_PAGES):
            page = self.patiently(partial(self.send, "GET", path))
            yield from page.json()
            if not (path := page.links.get("next", {}).get("url", "")):
                return
        raise HostError(f"{self._url.host} lists more than {_PAGES} pages")

    def patiently(self, attempt: Callable[[], Answer]) -> Answer:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(PassingError),
            stop=tenacity.stop_after_attempt(_ATTEMPTS),
            sleep=lambda _: None,
            before_sleep=self._back_off,
        )
        try:
            return retrying(attempt)
        except tenacity.RetryError as error:
            raise HostError(f"{error.last_attempt.exception()}, in {_ATTEMPTS} attempts") from error

    def send(self, method: str, path: str, body: object = None) -> httpx.Response:
        """Once. A redirect keeps the method, which httpx would turn into a GET that seems to succeed."""
        url = self._url
        for _ in range(_REDIRECTS):
            self._wait("its rate limit is used up")
            try:
                url = url.join(path)
                if (url.scheme, url.netloc) != (self._url.scheme, self._url.netloc):
                    raise HostError(f"{self._url.host} points to {url.scheme}://{url.netloc.decode()}, another host")
                response = self._http.request(method, url, json=body)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise PassingError(f"cannot reach {self._url.host}: {self._shown(str(error)).rstrip('.')}") from error
            self._pause = _stated_pause(response)
            if response.is_success:
                return response
            if not response.has_redirect_location:
                raise self._error(f"{method} {self._shown(url.path)}", response)
            path = response.headers["location"]
        raise HostError(f"{self._url.host} redirects without end")

    def _error(self, request: str, response: httpx.Response) -> HostError:
        status, detail = response.status_code, response.reason_phrase
        with suppress(ValueError, AttributeError):
            said = map(response.json().get, ("message", "errors", "error", "error_description"))
            detail = self._shown(" ".join(str(part) for part in said if part)) or detail
        message = f"{self._url.host} answered {request} with {status}: {detail}"
        if status == 429 or (status == 403 and ("retry-after" in response.headers or "rate limit" in detail.lower())):
            if not self._pause:
                self._pause, self._unstated_limit = self._unstated_limit, 2 * self._unstated_limit
        elif status < 500 and status not in (408, 409):
            return HostError("; ".join(filter(None, (message, self._advice.get(status)))), status)
        return PassingError(message, status)

    def _back_off(self, state: tenacity.RetryCallState) -> None:
        assert state.outcome
        self._pause = max(self._pause, 2 ** (state.attempt_number - 1))
        self._wait(str(state.outcome.exception()))

    def _wait(self, cause: str) -> None:
        """A pause that is too long stands, so that no later request breaks the limit either."""
        if self._pause > self._seconds_left:
            raise HostError(f"{cause}; another {self._pause:,.0f} s would be past WAVEMILL_RETRY_SECONDS")
        if self._pause:
            log.warning("wavemill: waiting %.0f s for the host: %s", self._pause, printable(cause))
            time.sleep(self._pause)
            self._seconds_left, self._pause = self._seconds_left - self._pause, 0

    def _shown(self, text: str) -> str:
        return text.replace(self._token, "***")[:_DETAIL_LENGTH]


def _stated_pause(response: httpx.Response) -> float:
    """GitHub's headers start with `x-`, and GitLab's do not. The reset is a time by the host's own clock."""
    headers = response.headers
    if headers.get("retry-after", "").isdecimal():
        return max(1, float(headers["retry-after"]))
    for name in ("x-ratelimit", "ratelimit"):
        if headers.get(f"{name}-remaining") == "0" and headers.get(f"{name}-reset", "").isdecimal():
            now = parsedate_to_datetime(headers["date"]).timestamp() if "date" in headers else time.time()
            return max(0, float(headers[f"{name}-reset"]) - now) + 1
    return 0
