"""A server, reached through its HTTP API."""

import os
from collections.abc import Sequence
from typing import Any, TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from wavemill.api.messages import Digests, OutputFile, Problem, Upload
from wavemill.errors import ForbiddenError, NotFoundError, RequestError, TooLargeError, UnavailableError
from wavemill.gate.policy import AcceptRequest
from wavemill.gate.records import Comparison, ComparisonRequest, History
from wavemill.limits import MAX_PAGE_ITEMS, MAX_REQUEST_BYTES, MIB, JobLimits
from wavemill.records import (
    Finding,
    Job,
    JobStatus,
    Output,
    Page,
    RegisteredToolchain,
    Remark,
    Run,
    RunRequest,
    Summary,
)

Answer = TypeVar("Answer")

_TIMEOUT = httpx.Timeout(120, connect=10)
_ERRORS = {403: ForbiddenError, 404: NotFoundError, 413: TooLargeError, 422: RequestError}

_PROBLEM = TypeAdapter(Problem)
_DIGESTS = TypeAdapter(Digests)
_RUN = TypeAdapter(Run)
_RUNS = TypeAdapter(Page[Run])
_JOBS = TypeAdapter(Page[Job])
_FINDINGS = TypeAdapter(Page[Finding])
_REMARKS = TypeAdapter(Page[Remark])
_OUTPUTS = TypeAdapter(Page[OutputFile])
_SUMMARY = TypeAdapter(Summary)
_TOOLCHAIN = TypeAdapter(RegisteredToolchain)
_TOOLCHAINS = TypeAdapter(Page[RegisteredToolchain])
_COMPARISON = TypeAdapter(Comparison)
_HISTORY = TypeAdapter(History)


class RemoteBackend:
    poll_seconds = 0.1
    stall_hint: str | None = "the server's workers are busy, or no wavemill-worker is running"

    def __init__(self, server: str) -> None:
        try:
            url = httpx.URL(server)
        except (httpx.InvalidURL, UnicodeError):
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise RequestError(f"the server must be a URL such as http://127.0.0.1:8000, not {server!r}")
        self.server: str | None = str(url.copy_with(userinfo=b""))
        token = os.environ.get("WAVEMILL_TOKEN", "").strip()
        if not (token.isascii() and token.isprintable()):
            raise RequestError("WAVEMILL_TOKEN must be printable ASCII")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._http = httpx.Client(base_url=f"{server.rstrip('/')}/api/v1", timeout=_TIMEOUT, headers=headers)

    def missing_modules(self, digests: Sequence[str]) -> list[str]:
        return self._post("modules/missing", Digests(digests=list(digests)), _DIGESTS).digests

    def add_modules(self, modules: Sequence[bytes]) -> None:
        self._post("modules", Upload(modules=list(modules)), _DIGESTS)

    def create_run(self, request: RunRequest) -> Run:
        return self._post("runs", request, _RUN)

    def get_run(self, run_id: int) -> Run:
        return self._request("GET", f"runs/{run_id}", _RUN)

    def list_runs(self, project: str | None, commit: str, cursor: str | None) -> Page[Run]:
        return self._page("runs", _RUNS, project=project, commit=commit, cursor=cursor)

    def list_jobs(self, run_id: int, status: JobStatus | None, cursor: str | None) -> Page[Job]:
        return self._page(f"runs/{run_id}/jobs", _JOBS, status=status, cursor=cursor)

    def list_findings(self, run_id: int, cursor: str | None) -> Page[Finding]:
        return self._page(f"runs/{run_id}/findings", _FINDINGS, cursor=cursor)

    def list_remarks(self, run_id: int, cursor: str | None) -> Page[Remark]:
        return self._page(f"runs/{run_id}/remarks", _REMARKS, cursor=cursor)

    def list_outputs(self, run_id: int, target: str | None, cursor: str | None) -> Page[Output]:
        page = self._page(f"runs/{run_id}/outputs", _OUTPUTS, target=target, cursor=cursor)
        return Page(items=[Output(**dict(file)) for file in page.items], next_cursor=page.next_cursor)

    def summarize(self, run_id: int) -> Summary:
        return self._request("GET", f"runs/{run_id}/summary", _SUMMARY)

    def register_toolchain(self, archive: bytes, name: str, flags: Sequence[str]) -> RegisteredToolchain:
        return self._request("POST", "toolchains", _TOOLCHAIN, content=archive, params={"name": name, "flag": [*flags]})

    def get_toolchain(self, toolchain_id: str) -> RegisteredToolchain:
        return self._request("GET", f"toolchains/{toolchain_id}", _TOOLCHAIN)

    def get_archive(self, toolchain: RegisteredToolchain) -> bytes:
        return self._send("GET", f"toolchains/{toolchain.id}/archive").content

    def list_toolchains(self, cursor: str | None) -> Page[RegisteredToolchain]:
        return self._page("toolchains", _TOOLCHAINS, cursor=cursor)

    def create_comparison(self, request: ComparisonRequest, limits: JobLimits) -> Comparison:
        return self._post("comparisons", request, _COMPARISON)

    def get_comparison(self, comparison_id: int) -> Comparison:
        return self._request("GET", f"comparisons/{comparison_id}", _COMPARISON)

    def accept(self, comparison_id: int, request: AcceptRequest) -> Comparison:
        return self._post(f"comparisons/{comparison_id}/acceptances", request, _COMPARISON)

    def get_history(self, project: str, branch: str | None, limit: int) -> History:
        filters = {"project": project, "limit": limit} | ({} if branch is None else {"branch": branch})
        return self._request("GET", "history", _HISTORY, params=filters)

    def close(self) -> None:
        self._http.close()

    def _page(self, path: str, answer: TypeAdapter[Answer], **filters: str | None) -> Answer:
        given = {name: value for name, value in filters.items() if value is not None}
        return self._request("GET", path, answer, params={**given, "limit": MAX_PAGE_ITEMS})

    def _post(self, path: str, body: object, answer: TypeAdapter[Answer]) -> Answer:
        content = to_json(body)
        if len(content) > MAX_REQUEST_BYTES:
            raise TooLargeError(f"the request to {path} would be past the limit of {MAX_REQUEST_BYTES // MIB} MiB")
        return self._request("POST", path, answer, content=content, headers={"Content-Type": "application/json"})

    def _request(self, method: str, path: str, answer: TypeAdapter[Answer], **options: Any) -> Answer:
        return self._parse(self._send(method, path, **options), answer)

    def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            response = self._http.request(method, path, **options)
        except httpx.HTTPError as error:
            raise UnavailableError(f"cannot reach the server {self.server}: {error}") from error
        if response.is_success:
            return response
        detail = self._parse(response, _PROBLEM).detail
        kind = _ERRORS.get(response.status_code, UnavailableError)
        raise kind(f"the server {self.server} answered {response.status_code}: {detail}")

    def _parse(self, response: httpx.Response, answer: TypeAdapter[Answer]) -> Answer:
        try:
            return answer.validate_json(response.content)
        except ValidationError as error:
            raise UnavailableError(
                f"{self.server} did not answer as a Wavemill server does (HTTP {response.status_code})"
            ) from error
