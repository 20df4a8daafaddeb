"""Comments and statuses, against stand-ins for the hosts. The commands run in this process, and nothing sleeps."""

import json
import re
import ssl
from types import SimpleNamespace
from xml.etree import ElementTree

import httpx
import pytest
from markdown_it import MarkdownIt

from tests.gate.helpers import in_process
from tests.gate.made_up import Project
from tests.gate.stand_in_hosts import BOT, DROP, HEAD, NEWER, STRANGER, TOKEN, GitHub, GitLab
from wavemill.client.hosts import api
from wavemill.store.schema import open_database

CREATE = "POST .*(comments|notes)"
both_hosts = pytest.mark.parametrize("host", [GitHub, GitLab], indirect=True)


@pytest.fixture(scope="module")
def gated(tmp_path_factory):
    """A store whose run 2 is worse than run 1, and the report of that."""
    home = tmp_path_factory.mktemp("home")
    project = Project(open_database(str(home / "wavemill.db")))
    base, head = project.run("a", {"a.spv": {}}), project.run("b", {"a.spv": {"occupancy": 8}})
    for options in ({"project": "tools"}, {"targets": ["gfx9"]}):
        project.run("c", {"a.spv": {}}, **options)
    yield home, project.compare(head, base, is_gate=True)
    project.database.close()


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr(api, "time", SimpleNamespace(sleep=(waits := []).append, time=lambda: 5000))
    return waits


@pytest.fixture
def host(request, gated, waits, workplace, monkeypatch):
    # Loading the authorities' certificates would take most of each test's time.
    monkeypatch.setattr(
        httpx._transports.default, "create_ssl_context", lambda **_: ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    )
    with getattr(request, "param", GitHub)() as host:

        def enter(*arguments, **options):
            for name, value in host.variables(workplace, *arguments, **options).items():
                monkeypatch.setenv(name, value)

        host.enter = enter
        enter()
        monkeypatch.setenv(host.TOKEN_VARIABLE, TOKEN)
        monkeypatch.setenv("WAVEMILL_HOME", str(gated[0]))
        yield host


@pytest.fixture
def post(host, gated, workplace, capsys, caplog):
    """Posts the failed report, with changes. Returns the messages."""

    def post(*arguments, status=1, gate=None, **changes):
        report = gated[1] | changes | {"gate": gated[1]["gate"] | (gate or {})}
        (workplace / "report.json").write_text(json.dumps(report))
        messages = in_process(capsys, "post", "report.json", *arguments, status=status)[1]
        assert TOKEN not in messages + caplog.text
        return messages

    return post


PASS = {"outcome": "pass", "headline": "All is well.", "reproduce": None}


@both_hosts
def test_later_pushes_update_one_comment_and_an_older_one_leaves_it(host, post):
    post()
    (first,) = host.own()
    assert "**FAIL:** Commit b worsens occupancy" in first and f"for commit {HEAD}" in first
    host.comments.clear()
    for number in range(230):  # Ours is on the second of three pages, among others that look like it.
        host.add(*((BOT, first) if number == 120 else (BOT, f"> {first}") if number == 7 else (STRANGER, first)))
    before = {number: item["body"] for number, item in host.comments.items()}
    host.head = NEWER
    host.enter(head=NEWER)
    post(gate=PASS, status=0)
    host.enter()
    assert "has moved on" in post()
    (changed,) = [item["body"] for number, item in host.comments.items() if item["body"] != before[number]]
    assert changed == host.own()[1] and "All is well" in changed and len(host.comments) == 230
    seen = [(status["commit"], status["state"], status["name"]) for status in host.statuses]
    assert seen == [(*each, "wavemill gate") for each in ((HEAD, host.FAILED), (NEWER, "success"), (HEAD, host.FAILED))]


@both_hosts
def test_gates_of_one_pull_request_keep_apart(host, capsys):
    def run(command, head, *arguments, base=None, status=0):
        in_process(capsys, command, f"--head=run:{head}", f"--base=run:{base or head}", *arguments, status=status)

    for _ in range(2):
        run("gate", 2, "--post", base=1, status=1)
        run("compare", 2, "--post", base=1)
        run("gate", 3, "--post")
        run("gate", 4, "--post")
        for ending in "12":
            run("gate", 1, "--post-name", "🙂" * 60 + ending)
    states = {status["name"]: status["state"] for status in host.statuses}
    assert len(host.own()) == len(states) == 6
    assert [*states.items()][:4] == [
        ("wavemill gate", host.FAILED),
        ("wavemill compare", "success"),
        ("wavemill gate tools", "success"),
        ("wavemill gate gfx9", "success"),
    ]
    assert "add an accept rule to wavemill.toml" in host.own()[0]


def test_a_gate_that_compares_nothing_takes_the_last_verdict_down(host, post, capsys):
    post(gate=PASS, status=0)
    for flags, status, state in (([], 2, "error"), (["--allow-missing-baseline"], 0, "success")):
        in_process(capsys, "gate", "--head", "run:2", "--post", *flags, status=status)
        assert host.statuses[-1]["state"] == state
        assert len(host.own()) == 1 and "Nothing was compared: commit b has no baseline" in host.own()[0]


@pytest.mark.parametrize(("flags", "status", "state"), [([], 2, "error"), (["--no-strict"], 0, "success")])
def test_an_inconclusive_status_follows_the_exit_status(host, post, flags, status, state):
    post(*flags, gate={"outcome": "inconclusive"}, status=status)
    assert host.statuses[0]["state"] == state and host.statuses[0]["description"].startswith("INCONCLUSIVE")


@both_hosts
def test_a_push_gets_only_a_status(host, post, monkeypatch):
    monkeypatch.delenv("CI_MERGE_REQUEST_IID", raising=False)
    monkeypatch.delenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", raising=False)
    host.enter("push")
    post()
    assert [status["commit"] for status in host.statuses] == [HEAD] and not host.comments
    assert host.statuses[0]["target_url"].startswith(host.origin)


@both_hosts
def test_a_long_report_is_cut_between_rows(host, post):
    note = "é🙂" * 90
    post(gate={"headline": "🙂" * 70_000}, notes=[note] * 2500)
    (body,) = host.own()
    assert 0.99 * host.COMMENT_LENGTH < len(body.encode()) <= host.COMMENT_LENGTH
    assert f"- {note}\n\n**The report is cut here**" in body and body.endswith(f"{HEAD}.\n")
    assert host.statuses[0]["description"].endswith("...")


@pytest.mark.parametrize("host", [GitLab], indirect=True)
def test_names_and_reasons_stay_text(host, post, gated):
    names = ["/merge", "a\n/merge\r\n/close", "@all #1 !2 %3 ~bug &4 $5 GH-6 AB-7 epic:8", "ns::x::f<T>(a|b) `c` *d*"]
    names += [
        "<img src=x> <!-- [a](b) ![c](d)",
        "www.a.org http://b.org {+c+} [-d-] [[e]]",
        "    x",
        "1. y",
        "---",
        "# z",
    ]
    found = gated[1]["regressions"][0]
    regressions = [found | {"shader": name, "entry_point": None, "phase": name, "accepted": name} for name in names]
    post(
        "--post-name",
        "\n".join(names[:3]),
        gate={"headline": names[1], "reproduce": names[1]},
        regressions=regressions,
        notes=names,
    )
    body = host.own()[0].partition("\n")[2]
    assert not re.search("^/", body, re.MULTILINE)
    page = ElementTree.fromstring(f"<div>{MarkdownIt().enable('table').render(body)}</div>")
    plain = "div p strong pre code h3 table thead tbody tr th td ul li hr".split()
    assert {node.tag for node in page.iter()} <= set(plain) and len(page.findall(".//ul")) == 1
    shown = [ascii(name)[1:-1] for name in names]
    for tag in ("td", "li"):
        assert set(shown) <= {node.text.replace("\u200b", "") for node in page.iter(tag) if node.text}
    live = r"[@#!%~&$]\w|[A-Z]-\d|:\d|:\w+:|://|www\.\w|[{\[][-+\[]"
    assert not re.search(live, " ".join(page.itertext()))


LIMITS = {
    "primary": (
        (
            403,
            {"message": "API rate limit exceeded"},
            {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 90, "Date": "Thu, 01 Jan 1970 00:01:00 GMT"},
        ),
        [31, 31],
    ),
    "secondary": ((403, {"message": "You have exceeded a secondary rate limit"}), [60, 120]),
    "stated": ((403, {}, {"Retry-After": 7}), [7, 7]),
    "gitlab": ((429, b"Retry later", {"RateLimit-Remaining": 0, "RateLimit-Reset": 5019}), [20, 20]),
    "conflict": ((409, {"message": "Another update to this commit status is in progress"}), [1, 2]),
    "proxy": ((502, b"<html>"), [1, 2]),
}


@pytest.mark.parametrize(("answer", "wanted"), LIMITS.values(), ids=LIMITS)
def test_it_waits_as_long_as_it_is_told(host, post, waits, answer, wanted):
    host.fail("POST .*statuses", answer, times=2)
    post(gate=PASS, status=0)
    assert (waits, len(host.statuses), len(host.own())) == (wanted, 1, 1)


def test_it_waits_after_the_last_request_that_the_limit_allows(host, post, waits):
    host.fail("statuses", (201, {}, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 5009}))
    post()
    assert waits == [10] and host.own()


def test_a_limit_past_the_bound_ends_all_requests(host, post, waits):
    host.fail("", (429, {"message": "rate limit"}, {"Retry-After": 3600}))
    assert post(gate=PASS, status=2).count("another 3,600 s") == 2
    assert len(host.requests) == 1 and not waits


@both_hosts
@pytest.mark.parametrize("answer", [DROP, (502, b"")])
def test_a_repeated_request_makes_no_second_comment(host, post, answer):
    host.fail(CREATE, answer, carried_out=True)
    post()
    assert len(host.own()) == 1 == sum(bool(re.match(CREATE, request)) for request in host.requests)


@both_hosts
def test_a_comment_that_turns_up_late_is_removed_and_a_deleted_one_is_made_again(host, post):
    post()
    (body,) = host.own()
    host.fail("PUT|PATCH", host.comments.clear)
    host.fail(CREATE, (504, b""))
    host.fail(CREATE, lambda: host.add(BOT, body) and None)
    post(gate=PASS, status=0)
    assert not host.faults and len(host.own()) == 1 and "All is well" in host.own()[0]


def test_a_push_during_a_wait_is_noticed(host, post):
    host.fail(CREATE, lambda: setattr(host, "head", NEWER) or (429, {}))
    assert "has moved on" in post() and not host.comments


@both_hosts
@pytest.mark.parametrize(("gate", "status"), [(None, 1), (PASS, 2)])
def test_a_refusal_is_explained_and_is_never_a_pass(host, post, waits, monkeypatch, gate, status):
    host.may_write = False
    assert post(gate=gate, status=status).count(f"{host.TOKEN_VARIABLE} needs") == 2
    monkeypatch.setenv(host.TOKEN_VARIABLE, f"{TOKEN}2")
    assert "401: Bad credentials: Bearer ***; " in post(gate=gate, status=status)
    assert not waits


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((404, {"message": "Not Found"}), "may not see it"),
        ((422, {"message": "Validation Failed", "errors": ["too many statuses"]}), "too many statuses"),
        ((500, b""), "500: Internal Server Error, in 6 attempts"),
        ((200, b"<html>Sign in"), "not as documented"),
    ],
)
def test_the_comment_is_posted_even_if_the_status_fails(host, post, answer, words):
    host.fail("statuses", answer, times=9)
    assert words in post(gate=PASS, status=2) and host.own()


@pytest.mark.parametrize("host", [GitLab], indirect=True)
def test_a_refused_transition_is_fine_only_if_the_status_is_right(host, post):
    host.enter(merge=None)
    post(gate=PASS, status=0)
    assert host.statuses[0]["pipeline_id"] == 5
    host.fail("POST .*statuses", (400, {"message": "Cannot transition status via :drop from :success"}), times=2)
    post(gate=PASS, status=0)
    assert "the status was not posted" in post()


def test_the_token_follows_links_only_to_its_own_host(host, post):
    host.fail("POST .*statuses", (301, {}, {"Location": f"{host.origin}/api/v3/repos/studio/game/statuses/{NEWER}"}))
    post(gate=PASS, status=0)
    assert host.statuses[0]["commit"] == NEWER
    with GitHub() as other:
        host.fail("POST .*statuses", (307, {}, {"Location": other.origin}))
        host.fail("GET .*comments", (200, [], {"Link": f'<{other.origin}/page>; rel="next"'}))
        assert post(gate=PASS, status=2).count("another host") == 2
        assert not other.requests


def test_a_forks_report_decides_only_the_text(host, post, gated, monkeypatch):
    for name in ("GITHUB_HEAD_REF", "GITHUB_BASE_REF"):
        monkeypatch.delenv(name)
    host.enter("workflow_run")
    host.pulls = {6: 3, 7: 2}
    head = gated[1]["head"] | {"commit": NEWER, "project": "another"}
    post(head=head, url="http://bait.invalid", gate={"reproduce": "run bait"}, newer_field=1)
    assert [(s["commit"], s["name"], s["target_url"]) for s in host.statuses] == [
        (HEAD, "wavemill Shaders", "http://run")
    ]
    assert "bait" not in host.own()[0] and "made by a fork's job" in host.own()[0]
    host.pulls = {7: 2, 8: 2}
    assert "any of the pull requests 7, 8" in post()


@pytest.mark.parametrize("event", ["workflow_run", "pull_request_target"])
def test_a_gate_of_the_base_branch_is_not_posted_as_the_pull_requests(host, capsys, event):
    host.enter(event)
    assert "but the run is of a" in in_process(capsys, "gate", "--head=run:1", "--base=run:1", "--post", status=2)[1]
    assert not host.requests


def test_a_file_that_is_no_report_posts_nothing(host, post, gated, workplace, capsys):
    assert "gate.outcome: Input should be" in post(gate={"outcome": "<b>"}, status=2)
    assert "no verdict yet" in post(gate={"outcome": "pending"}, status=2)
    assert "regressions.0: " in post(regressions=[0] * 300_000, status=2)
    metric = gated[1]["metrics"][0] | {"shared_head": 10**400, "hurt": 1}
    assert "report.json is no" in post(metrics=[metric], status=2)
    for data in (b"", b"[" * 100_000, b"\xff"):
        (workplace / "report.json").write_bytes(data)
        assert "no JSON report" in in_process(capsys, "post", "report.json", status=2)[1]
    with open(workplace / "report.json", "wb") as file:
        file.truncate(65 << 20)
    assert "limit of 64 MiB" in in_process(capsys, "post", "report.json", status=2)[1]
    assert not host.requests


@pytest.mark.parametrize("variable", ["GITHUB_TOKEN", "GITHUB_API_URL", "GITHUB_REPOSITORY"])
def test_what_the_job_lacks_is_named_before_any_work(host, capsys, monkeypatch, variable):
    monkeypatch.delenv(variable)
    assert variable in in_process(capsys, "gate", "no-such-folder", "--post", status=2)[1]
