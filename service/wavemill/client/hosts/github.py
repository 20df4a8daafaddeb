"""GitHub and GitHub Enterprise, from a job of GitHub Actions."""

import os
from collections.abc import Iterator
from urllib.parse import urlencode

from wavemill.client.hosts.api import Api, HostError
from wavemill.client.hosts.host import Comment, State, required
from wavemill.client.repository.ci_hosts import github_event
from wavemill.model.text import clipped

_NEEDS = "`pull-requests: write` and `statuses: write`, which the job of a fork's pull request never has"
_DESCRIPTION_LENGTH = 140


class GitHub:
    comment_bytes = 65_536
    update_method = "PATCH"

    def __init__(self) -> None:
        event, url = github_event(), required("GITHUB_API_URL").rstrip("/")
        self._repository = f"repos/{required('GITHUB_REPOSITORY')}"
        self._graphql = f"{url.removesuffix('/v3')}/graphql"
        self._request, self._run = event.get("pull_request"), event.get("workflow_run")
        self.is_fork = False
        self.job_url: str | None = None
        if server := os.environ.get("GITHUB_SERVER_URL"):
            self.job_url = f"{server}/{required('GITHUB_REPOSITORY')}/actions/runs/{required('GITHUB_RUN_ID')}"
        if self._run:
            self.commit: str = self._run["head_sha"]
            self.job_url = self._run["html_url"]
            self.is_fork = self._run["head_repository"]["id"] != self._run["repository"]["id"]
        elif self._request:
            self.commit = self._request["head"]["sha"]
            self.is_fork = (self._request["head"].get("repo") or {}).get("id") != event.get("repository", {}).get("id")
        else:
            self.commit = required("GITHUB_SHA")
        self.api = Api(url, "GITHUB_TOKEN", _NEEDS)

    def set_status(self, name: str, state: State, description: str, url: str | None) -> None:
        body = {"context": name, "state": state, "description": clipped(description, _DESCRIPTION_LENGTH)}
        self.api.call("POST", f"{self._repository}/statuses/{self.commit}", body | {"target_url": url})

    def pull_request(self) -> str | None:
        """The event of a fork's finished run names none, so that is found by its branch."""
        if not self._run or self._run["event"] != "pull_request":
            return str(self._request["number"]) if self._request else None
        source = self._run["head_repository"]
        query = urlencode({"head": f"{source['owner']['login']}:{self._run['head_branch']}", "per_page": 100})
        found = [
            str(request["number"])
            for request in self.api.items(f"{self._repository}/pulls?{query}")
            if ((request["head"]["repo"] or {}).get("id"), request["head"]["ref"])
            == (source["id"], self._run["head_branch"])
        ]
        if len(found) > 1:
            raise HostError(f"the run may be of any of the pull requests {', '.join(found)}, which share its branch")
        return next(iter(found), None)

    def head_of(self, number: str) -> str:
        return str(self.api.call("GET", f"{self._repository}/pulls/{number}")["head"]["sha"])

    def own_id(self) -> int:
        try:
            return int(self.api.call("GET", "user")["id"])
        except HostError as error:
            if error.status != 403:
                raise
        # A job's own token is an app's, and only GraphQL tells that who it is.
        answer = self.api.call("POST", self._graphql, {"query": "{ viewer { databaseId } }"})
        return int(answer["data"]["viewer"]["databaseId"])

    def comments(self, number: str) -> Iterator[Comment]:
        for item in self.api.items(f"{self.comment_path(number, None)}?per_page=100"):
            yield Comment(item["id"], (item["user"] or {}).get("id"), item.get("body") or "")

    def comment_path(self, number: str, comment_id: int | None) -> str:
        return f"{self._repository}/issues/{f'comments/{comment_id}' if comment_id else f'{number}/comments'}"
