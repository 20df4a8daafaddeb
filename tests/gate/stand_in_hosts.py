"""GitHub and GitLab on loopback, as far as posting goes, with the limits and the errors that they have."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "s3cret-t0ken"
HEAD, MERGE, NEWER = "a" * 40, "b" * 40, "c" * 40
BOT, STRANGER = 41, 42
DROP = "drop"
"""In place of an answer: the connection closes."""


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        length = int(self.headers.get("content-length", 0))
        body = json.loads(self.rfile.read(length)) if length else None
        if (answer := self.server.host.take(self.command, self.path, self.headers, body)) == DROP:
            return
        status, content, *headers = answer
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response_only(status)
        for name, value in {"Content-Length": len(data), **(headers[0] if headers else {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *_):
        pass


class StandIn:
    def __init__(self):
        self.comments, self.statuses, self.requests, self.faults = {}, [], [], []
        self.head, self.may_write, self._ids = HEAD, True, count(1)
        self._server = HTTPServer(("127.0.0.1", 0), _Handler)
        self._server.host = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, request, answer, times=1, *, carried_out=False):
        """The next requests that match get this answer, or what this function returns, unless that is None."""
        self.faults += [(request, answer, carried_out)] * times

    def add(self, author, body):
        number = next(self._ids)
        self.comments[number] = {"id": number, self.AUTHOR: {"id": author}, "body": body}
        return self.comments[number]

    def own(self):
        return [item["body"] for item in self.comments.values() if item[self.AUTHOR] == {"id": BOT}]

    def take(self, method, target, headers, body):
        path, query = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))
        self.requests.append(request := f"{method} {path}")
        if fault := next((fault for fault in self.faults if re.search(fault[0], request)), None):
            self.faults.remove(fault)
            if fault[2]:
                self.route(method, path, query, body)
            if answer := fault[1]() if callable(fault[1]) else fault[1]:
                return answer
        if headers["authorization"] != f"Bearer {TOKEN}" and query.get("job_token") != "job":
            return 401, {"message": f"Bad credentials: {headers['authorization']}"}
        if method != "GET" and not self.may_write and "graphql" not in path:
            return 403, self.READ_ONLY
        return self.route(method, path, query, body) or (404, {"message": "Not Found"})

    def page(self, path, query, items):
        size, page = min(int(query.get("per_page", 20)), 100), int(query.get("page", 1))
        link = f'<{self.origin}{path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        return 200, items[(page - 1) * size : page * size], {"Link": link} if page * size < len(items) else {}

    def write(self, method, number, body):
        if method == "DELETE":
            return self.comments.pop(int(number), None) and (204, b"")
        if len(body["body"]) > self.COMMENT_LENGTH:
            return self.INVALID, {"message": "Validation Failed", "errors": ["Body is too long"]}
        if method == "POST":
            return 201, self.add(BOT, body["body"])
        if method == self.UPDATE and int(number) in self.comments:
            self.comments[int(number)]["body"] = body["body"]
            return 200, self.comments[int(number)]
        return None


class GitHub(StandIn):
    """At the paths of GitHub Enterprise, and for a job's own token."""

    AUTHOR, UPDATE, COMMENT_LENGTH, INVALID, FAILED = "user", "PATCH", 65_536, 422, "failure"
    READ_ONLY = {"message": "Resource not accessible by integration"}  # noqa: RUF012
    TOKEN_VARIABLE = "GITHUB_TOKEN"

    def __init__(self):
        super().__init__()
        self.artifacts, self.pulls = [], {7: 2}  # Each pull request's number and the repository that it comes from.

    def variables(self, folder, name="pull_request", head=HEAD, merge=MERGE):
        event = {"repository": {"id": 1, "default_branch": "main"}}
        if name == "workflow_run":
            run = {
                "name": "Shaders",
                "event": "pull_request",
                "head_sha": head,
                "head_branch": "a&b",
                "html_url": "http://run",
            }
            fork = {"id": 2, "owner": {"login": "fork"}}
            event["workflow_run"] = run | {"pull_requests": [], "head_repository": fork, "repository": {"id": 1}}
        elif name != "push":
            event["pull_request"] = {"number": 7, "head": {"sha": head, "repo": {"id": 1}}}
        (folder / "event.json").write_text(json.dumps(event))
        branch = {"GITHUB_HEAD_REF": "topic", "GITHUB_BASE_REF": "main", "GITHUB_REF": "refs/pull/7/merge"}
        return {
            "GITHUB_API_URL": f"{self.origin}/api/v3",
            "GITHUB_SERVER_URL": self.origin,
            "GITHUB_RUN_ID": "5",
            "GITHUB_REPOSITORY": "studio/game",
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_SHA": head if name == "push" else merge,
            **(branch if "pull_request" in event else {"GITHUB_REF_NAME": "main"}),
        }

    def route(self, method, path, query, body):
        match method, path.removeprefix("/api/v3/").removeprefix("repos/studio/game/").split("/"):
            case "GET", ["user"]:
                return 403, self.READ_ONLY
            case "POST", ["", "api", "graphql"]:
                return 200, {"data": {"viewer": {"databaseId": BOT}}}
            case "GET", ["pulls"]:
                pulls = [{"number": n, "head": {"ref": "a&b", "repo": {"id": repo}}} for n, repo in self.pulls.items()]
                return self.page(path, query, pulls if query["head"] == "fork:a&b" else [])
            case "GET", ["pulls", "7"]:
                return 200, {"head": {"sha": self.head}}
            case "GET", ["issues", "7", "comments"]:
                return self.page(path, query, [*self.comments.values()])
            case ("POST", ["issues", "7" as number, "comments"]) | (_, ["issues", "comments", number]):
                return self.write(method, number, body)
            case "POST", ["statuses", commit]:
                text = body["description"]
                is_fit = len(text) <= 140 and len(body["context"]) <= 255 and max(text + body["context"]) <= "\uffff"
                if not is_fit or body["state"] not in ("error", "failure", "pending", "success"):
                    return 422, {"message": "Validation Failed"}
                self.statuses.append({"commit": commit, "name": body["context"], **body})
                return 201, body
            case "GET", ["actions", "artifacts"]:
                return 200, {"artifacts": [item for item in self.artifacts if item["name"] == query["name"]]}


class GitLab(StandIn):
    """Under a path, as a self-hosted one may be."""

    AUTHOR, UPDATE, COMMENT_LENGTH, INVALID, FAILED = "author", "PUT", 1_000_000, 400, "failed"
    READ_ONLY = {"error": "insufficient_scope"}  # noqa: RUF012
    TOKEN_VARIABLE = "GITLAB_TOKEN"

    def __init__(self):
        super().__init__()
        self.artifacts, self.pipeline_commit = {}, None

    def variables(self, _folder, name="pull_request", head=HEAD, merge=MERGE):
        """With a `merge`, those of a pipeline of merged results."""
        self.pipeline_commit = head if name == "push" else merge or head
        request = {"IID": "7", "PROJECT_ID": "1", "SOURCE_PROJECT_ID": "1", "SOURCE_BRANCH_NAME": "topic"}
        request |= {"TARGET_BRANCH_NAME": "main", "SOURCE_BRANCH_SHA": head if merge else ""}
        return {
            "CI_API_V4_URL": f"{self.origin}/gitlab/api/v4",
            "CI_PROJECT_ID": "1",
            "CI_PIPELINE_ID": "5",
            "CI_JOB_URL": f"{self.origin}/job",
            "CI_DEFAULT_BRANCH": "main",
            "CI_COMMIT_REF_NAME": "main" if name == "push" else "topic",
            "CI_COMMIT_SHA": self.pipeline_commit,
            **({} if name == "push" else {f"CI_MERGE_REQUEST_{key}": value for key, value in request.items()}),
        }

    def route(self, method, path, query, body):
        match method, path.removeprefix("/gitlab/api/v4/").removeprefix("projects/1/").split("/"):
            case "GET", ["user"]:
                return 200, {"id": BOT}
            case "GET", ["merge_requests", "7"]:
                return 200, {"sha": self.head}
            case "GET", ["merge_requests", "7", "notes"]:
                return self.page(path, query, [*self.comments.values()][:: 1 if query.get("sort") == "asc" else -1])
            case ("POST", ["merge_requests", "7" as number, "notes"]) | (_, ["merge_requests", "7", "notes", number]):
                return self.write(method, number, body)
            case "POST", ["statuses", commit]:
                if "pipeline_id" in body and (body["pipeline_id"], commit) != (5, self.pipeline_commit):
                    return 404, {"message": "404 Pipeline for pipeline_id, sha and ref Not Found"}
                if max(len(str(value)) for value in body.values()) > 255 or body["state"] not in ("success", "failed"):
                    return 400, {"error": "state does not have a valid value, or a field is too long"}
                self.statuses.append({"commit": commit, "status": body["state"], **body})
                return 201, body
            case "GET", ["repository", "commits", _, "statuses"]:
                return self.page(path, query, [item for item in self.statuses if item["name"] == query["name"]][-1:])
            case "GET", ["jobs", "artifacts", "main", "raw", *file]:
                data = self.artifacts.get((query["job"], "/".join(file)))
                return data and (200, data)
