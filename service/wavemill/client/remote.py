"""A server, reached through its HTTP API."""

from collections.abc import Sequence
from typing import Any, TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from wavemill.api.messages import Digests, OutputFile, Problem, Upload
from wavemill.errors import NotFoundError, RequestError, TooLargeError, UnavailableError
from wavemill.limits import MAX_PAGE_ITEMS, MAX_REQUEST_BYTES, MIB
from wavemill.records import Finding, Job, JobStatus, Output, Page, Remark, Run, RunRequest, Summary

Answer = TypeVar("Answer")

_TIMEOUT = httpx.Timeout(120, connect=10)
_ERRORS = {404: NotFoundError, 413: TooLargeError, 422: RequestError}

_DIGESTS = TypeAdapter(Digests)
_RUN = TypeAdapter(Run)
_RUNS = TypeAdapter(Page[Run])
_JOBS = TypeAdapter(Page[Job])
_FINDINGS = TypeAdapter(Page[Finding])
_REMARKS = TypeAdapter(Page[Remark])
_OUTPUTS = TypeAdapter(Page[OutputFile])
_SUMMARY = TypeAdapter(Summary)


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
        self._http = httpx.Client(base_url=f"{server.rstrip('/')}/api/v1", timeout=_TIMEOUT)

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
        try:
            response = self._http.request(method, path, **options)
        except httpx.HTTPError as error:
            raise UnavailableError(f"cannot reach the server {self.server}: {error}") from error
        try:
            if response.is_success:
                return answer.validate_json(response.content)
            detail = Problem.model_validate_json(response.content).detail
        except ValidationError as error:
            raise UnavailableError(
                f"{self.server} did not answer as a Wavemill server does (HTTP {response.status_code})"
            ) from error
        kind = _ERRORS.get(response.status_code, UnavailableError)
        raise kind(f"the server {self.server} answered {response.status_code}: {detail}")
