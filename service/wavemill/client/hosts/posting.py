"""Set a gate's status on a commit, and keep its one comment in the pull request up to date."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from wavemill.client.hosts.api import HostError, PassingError
from wavemill.client.hosts.github import GitHub
from wavemill.client.hosts.gitlab import GitLab
from wavemill.client.hosts.host import Host, State
from wavemill.model.digests import digest_of
from wavemill.model.errors import RequestError
from wavemill.model.text import clipped, printable
from wavemill.reports.comments import comment_body

_NAME_LENGTH = 100
_ODD_SHAPES = (ValueError, KeyError, TypeError, AttributeError)


class Post(NamedTuple):
    name: str
    """Posts of one name replace each other."""
    state: State
    sentence: str
    markdown: Sequence[str]
    url: str | None = None


def this_host() -> Host:
    """There is no default address, so a token for a company's own host can never go to the public one."""
    try:
        if os.environ.get("GITHUB_API_URL"):
            return GitHub()
        if os.environ.get("CI_API_V4_URL"):
            return GitLab()
    except _ODD_SHAPES as error:
        raise RequestError(f"cannot tell from this job's event and variables where to post: {error!r}") from error
    raise RequestError(
        "posting works in a job of GitHub Actions or GitLab CI, which set GITHUB_API_URL or CI_API_V4_URL"
    )


def publish(host: Host, post: Post, note: Callable[[str], None]) -> bool:
    """Whether all went well. The status and the comment are each tried, whatever came of the other."""
    post = post._replace(name=_fit_name(post.name))
    is_done = True
    for what, step in (("status", _set_status), ("comment", _keep_comment)):
        try:
            note(step(host, post))
        except (HostError, *_ODD_SHAPES) as error:
            cause = (
                error if isinstance(error, HostError) else f"the host's answer is not as documented ({error!r:.200})"
            )
            note(f"error: the {what} was not posted: {cause}")
            is_done = False
    return is_done


def _fit_name(name: str) -> str:
    """Long names stay apart."""
    short = clipped(_plain(name), _NAME_LENGTH)
    return short if short == name else f"{short} {digest_of(ascii(name).encode())[:8]}"


def _plain(text: str) -> str:
    """GitHub refuses characters of four bytes in a status."""
    return "".join(char if char <= "\uffff" else "\ufffd" for char in printable(text[:1000]))


def _set_status(host: Host, post: Post) -> str:
    host.set_status(post.name, post.state, _plain(post.sentence), post.url or host.job_url)
    return f"set the status {post.name!r} of commit {host.commit[:10]} to {post.state}"


def _keep_comment(host: Host, post: Post) -> str:
    if (number := host.pull_request()) is None:
        return "there is no open pull request to comment on"
    marker = f"<!-- wavemill {digest_of(post.name.encode())[:16]} -->"
    body = {"body": comment_body(marker, post.name, host.commit, post.markdown, host.comment_bytes)}
    author = host.own_id()

    def own_comments() -> list[int]:
        return sorted({c.id for c in host.comments(number) if c.author == author and c.body.startswith(marker)})

    def attempt() -> list[int] | None:
        """Each looks again, since a request that failed may have made the comment, and a wait may outlast a push."""
        found = own_comments()
        if host.head_of(number) != host.commit:
            return None
        try:
            host.api.send(
                host.update_method if found else "POST", host.comment_path(number, max(found, default=None)), body
            )
        except HostError as error:
            if found and error.status == 404:  # It was deleted just now.
                raise PassingError(str(error)) from error
            raise
        return found

    if (earlier := host.api.patiently(attempt)) is None:
        return f"left the comment alone, since pull request {number} has moved on from commit {host.commit[:10]}"
    try:
        # A request that timed out may have been carried out later, and another job may have posted meanwhile.
        for double in (earlier or own_comments())[:-1]:
            host.api.patiently(partial(host.api.send, "DELETE", host.comment_path(number, double)))
    except HostError as error:
        return f"posted the report in pull request {number}, but it may be there twice: {error}"
    return f"posted the report in pull request {number}"
