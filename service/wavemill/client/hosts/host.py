"""What posting needs of a host, for the commit and the pull request of this CI job."""

import os
from collections.abc import Iterator
from typing import Literal, NamedTuple, Protocol

from wavemill.client.hosts.api import Api
from wavemill.model.errors import RequestError

State = Literal["success", "failure", "error"]


class Comment(NamedTuple):
    id: int
    author: int | None
    body: str


class Host(Protocol):
    api: Api
    commit: str
    """The head of the pull request, never a trial merge. Without a pull request, the commit that was pushed."""
    job_url: str | None
    is_fork: bool
    comment_bytes: int
    update_method: str

    def set_status(self, name: str, state: State, description: str, url: str | None) -> None: ...

    def pull_request(self) -> str | None:
        """Its number, if there is one."""

    def head_of(self, number: str) -> str:
        """As it is now."""

    def own_id(self) -> int:
        """Of the token's account."""

    def comments(self, number: str) -> Iterator[Comment]: ...

    def comment_path(self, number: str, comment_id: int | None) -> str:
        """With no id, where a new one is posted."""


def required(variable: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise RequestError(f"posting needs {variable}, which the CI host sets")
    return value
