"""GitLab, hosted or not, from a job of GitLab CI."""

import os
from collections.abc import Iterator
from urllib.parse import urlencode

from wavemill.client.hosts.api import Api, HostError
from wavemill.client.hosts.host import Comment, State, required
from wavemill.model.text import clipped

_NEEDS = "the scope `api` and the role Developer, or Maintainer for a protected branch"
_FIELD_LENGTH = 255


class GitLab:
    comment_bytes = 1_000_000
    update_method = "PUT"

    def __init__(self) -> None:
        variable = os.environ.get
        self._number = variable("CI_MERGE_REQUEST_IID") or None
        own = required("CI_PROJECT_ID")
        target, source = (variable(f"CI_MERGE_REQUEST_{side}PROJECT_ID") or own for side in ("", "SOURCE_"))
        self._requests = f"projects/{target}/merge_requests"
        self.is_fork = source != target
        self.job_url = variable("CI_JOB_URL")
        # A status joins a pipeline of its commit. That of a trial merge is none, so there it goes to the branch's.
        self._place: dict[str, object]
        if head := variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"):
            self.commit, self._project = head, f"projects/{source}"
            self._place = {"ref": required("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")}
        else:
            self.commit, self._project = required("CI_COMMIT_SHA"), f"projects/{own}"
            self._place = {"pipeline_id": int(required("CI_PIPELINE_ID"))}
        self.api = Api(required("CI_API_V4_URL"), "GITLAB_TOKEN", _NEEDS)

    def set_status(self, name: str, state: State, description: str, url: str | None) -> None:
        wanted = "success" if state == "success" else "failed"
        body = {"name": name, "state": wanted, "description": clipped(description, _FIELD_LENGTH), **self._place}
        if url and len(url) <= _FIELD_LENGTH:
            body["target_url"] = url
        try:
            self.api.call("POST", f"{self._project}/statuses/{self.commit}", body)
        except HostError as error:
            if "Cannot transition status" not in str(error) or self._states(name) != {wanted}:
                raise

    def _states(self, name: str) -> set[str]:
        path = f"{self._project}/repository/commits/{self.commit}/statuses?{urlencode({'name': name, **self._place})}"
        return {status["status"] for status in self.api.items(path)}

    def pull_request(self) -> str | None:
        return self._number

    def head_of(self, number: str) -> str:
        return str(self.api.call("GET", f"{self._requests}/{number}")["sha"])

    def own_id(self) -> int:
        return int(self.api.call("GET", "user")["id"])

    def comments(self, number: str) -> Iterator[Comment]:
        for item in self.api.items(f"{self.comment_path(number, None)}?sort=asc&per_page=100"):
            yield Comment(item["id"], item["author"]["id"], item["body"] or "")

    def comment_path(self, number: str, comment_id: int | None) -> str:
        return f"{self._requests}/{number}/notes{f'/{comment_id}' if comment_id else ''}"
