"""`--post` and `wavemill post`: what a verdict looks like in a pull request."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError
from pydantic_core import SchemaValidator

from wavemill.cli import EXIT_CANNOT_RUN
from wavemill.cli.gate import exit_status
from wavemill.cli.progress import note
from wavemill.client.hosts.host import Host, State
from wavemill.client.hosts.posting import Post, publish, this_host
from wavemill.client.repository.ci_hosts import github_event
from wavemill.model.comparisons import Comparison
from wavemill.model.errors import RequestError, TooLargeError
from wavemill.model.limits import MIB
from wavemill.model.requests import fail_fast
from wavemill.model.runs import DEFAULT_PROJECT, Run
from wavemill.model.text import check_label, clipped
from wavemill.reports.documents import as_markdown, escaped

_REPORT_MIB = 64
_TEXT_LENGTH = 2000
_STATES: tuple[State, ...] = ("success", "failure", "error")
"""By exit status."""
_OF_THE_BASE = ("pull_request_target", "workflow_run")
"""GitHub's events whose jobs check out the base branch."""
_FROM_A_FORK = "\nThis report was made by a fork's job, which could have written anything in it.\n"


class Poster:
    def __init__(self, host: Host, name: str | None, *, is_gate: bool) -> None:
        self._host, self._name, self._is_gate = host, name, is_gate

    def check_commit(self, head: Run) -> None:
        if (event := os.environ.get("GITHUB_EVENT_NAME")) in _OF_THE_BASE and head.commit != self._host.commit:
            raise RequestError(
                f"the event {event} is about commit {self._host.commit}, but the run is of {head.commit}"
            )

    def report(self, comparison: Comparison, status: int, *, is_own: bool = True) -> int:
        """Takes the command's exit status and returns it, unless a pass could not be posted."""
        gate = replace(comparison.gate, headline=clipped(comparison.gate.headline, _TEXT_LENGTH))
        if is_a_forks := self._host.is_fork and not is_own:
            gate = replace(gate, reproduce=None)  # Whoever reviews it might paste the command into a shell.
        first, *rest = as_markdown(replace(comparison, gate=gate), store_is_kept=comparison.url is not None)
        markdown = [first + (_FROM_A_FORK if is_a_forks else ""), *rest]
        sentence = f"{gate.outcome.upper()}: {gate.headline}"
        return self._publish(comparison.head, status, sentence, markdown, comparison.url)

    def no_report(self, head: Run, cause: Exception, status: int) -> int:
        """So that an earlier push's verdict does not stay up."""
        sentence = f"Nothing was compared: {clipped(str(cause), _TEXT_LENGTH)}."
        return self._publish(head, status, sentence, [f"{escaped(sentence)}\n"], None)

    def _publish(self, head: Run, status: int, sentence: str, markdown: list[str], url: str | None) -> int:
        post = Post(self._name or self._default_name(head), _STATES[status], sentence, markdown, url)
        return status if publish(self._host, post, note) else status or EXIT_CANNOT_RUN

    def _default_name(self, head: Run) -> str:
        """Only what stays the same from push to push, which a toolchain's hash does not."""
        kinds = [
            tool.rpartition("-")[0]
            for tool in (head.toolchain, head.driver_toolchain, head.front_end_toolchain)
            if tool
        ]
        project = [] if head.project == DEFAULT_PROJECT else [head.project]
        words = [
            "wavemill",
            "gate" if self._is_gate else "compare",
            *project,
            *sorted(head.targets),
            *sorted(head.gpus),
        ]
        return " ".join([*words, *kinds])


@contextmanager
def poster_for(name: str | None, *, is_gate: bool) -> Iterator[Poster]:
    if name is not None:
        check_label("name of the post", name)
    host = this_host()
    with closing(host.api):
        yield Poster(host, name, is_gate=is_gate)


def post_file(path: str, name: str | None, *, is_strict: bool | None) -> int:
    """The file may be a stranger's, so it decides neither where the post goes nor any link in it."""
    comparison = replace(_read_report(path), url=None)
    if name is None and (run := github_event().get("workflow_run")):
        name = f"wavemill {run['name']}"
    with poster_for(name, is_gate=comparison.is_gate) as poster:
        try:
            return poster.report(comparison, exit_status(comparison, is_strict), is_own=False)
        except (ArithmeticError, ValueError, LookupError) as error:
            raise RequestError(f"{path} is no report of a gate: its figures make no sense ({error})") from error


def _read_report(path: str) -> Comparison:
    with open(path, "rb") as file:
        data = file.read(_REPORT_MIB * MIB + 1)
    if len(data) > _REPORT_MIB * MIB:
        raise TooLargeError(f"{path} is past the limit of {_REPORT_MIB} MiB for a report")
    try:
        validator = SchemaValidator(fail_fast(TypeAdapter(Comparison).core_schema))
        comparison: Comparison = validator.validate_json(data.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        place = ".".join(map(str, fault["loc"]))[:200]
        raise RequestError(f"{path} is no JSON report of a gate: {place}{place and ': '}{fault['msg']}") from error
    if comparison.gate.outcome == "pending":
        raise RequestError(f"{path} has no verdict yet")
    return comparison
