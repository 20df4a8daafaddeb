"""A wrong request is refused in memory proportional to its size, and a right one is not mistaken for it."""

import json
import random

import pytest
from fastapi.testclient import TestClient
from pydantic_core import to_json

from support.caps import MIB, capped
from support.containers import zip_of
from tests.service.helpers import IdleDispatcher
from wavemill.inputs.toml_text import parse_toml
from wavemill.model.requests import ModuleRef, RejectedFile, SourceRef
from wavemill.store.schema import open_database
from wavemill.web.app import create_app
from wavemill.web.http import json_body

SIZE = 2 * MIB
SOURCE = '{"modules":[],"sources":[{"name":"a","digest":"b",%s}]}'
POLICY = '{"head":1,"policy":%s}'


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    database = open_database(str(tmp_path_factory.mktemp("bodies") / "store.db"))
    headers = {"Content-Type": "application/json"}
    api = TestClient(create_app(database, IdleDispatcher()), base_url="http://testserver/api/v1", headers=headers)
    # These load what the routes need.
    api.post("archives", content=zip_of([("wavemill.toml", b"a = 1"), ("a.comp", b"")]))
    api.post("http://testserver/sign-in")
    yield api
    database.close()


def many(item, size=SIZE, between=","):
    """`item` may have `#` for a number that differs each time."""
    count = size // (len(item) + 1 + 5 * ("#" in item))
    return between.join(item.replace("#", f"{number:06}") for number in range(count))


@pytest.mark.parametrize(
    ("route", "frame", "item", "words"),
    [
        ("runs", '{"modules":[%s]}', "{}", "more objects"),
        ("runs", '{"modules":[%s]}', "0", "more objects"),
        ("runs", '{"modules":[%s]}', '{"a":"a fault that is not so dense"}', "modules.0.name"),
        ("runs", '{"modules":[],"targets":[%s]}', "null     ", "targets.0"),
        ("runs", '{"modules":[],"targets":[{"a":[%s]}]}', "[[]]", "more objects"),
        ("runs", '{"modules":[],"sources":[%s]}', '{"name":"","digest":""}     ', "too short"),
        ("runs", "{%s}", '"#":0', "4,096"),
        ("runs", '{"modules":[{%s}]}', '"a long key, number #":{"a":{}}', "4,096"),
        ("runs", SOURCE % '"defines":{%s}', '"#":[]    ', "4,096"),
        ("runs", SOURCE % '"matrix":{"A":[%s]}', "null     ", "matrix.A.0"),
        ("runs", SOURCE % '"exclude":[%s]', '{"A":[null,null,null]}' + " " * 20, "exclude.0.A"),
        ("runs", '{"modules":[],"project":"%s"}', "a", "65536 characters"),
        ("runs", '{"%s":0}', "a", "key longer"),
        ("runs", "%s", "[" + " " * 20 + "0", "nested too deeply"),
        ("modules", '{"modules":[%s]}', "null     ", "modules.0"),
        ("modules", "{%s}", '"#":0', "4,096"),
        ("modules/missing", '{"digests":[%s]}', "null     ", "digests.0"),
        ("comparisons", POLICY % '{"accept":[%s]}', "{}       ", "accept.0.reason"),
        ("comparisons", POLICY % '{"thresholds":{%s}}', '"#":1', "4,096"),
        ("comparisons/1/acceptances", "{%s}", '"#":0', "4,096"),
    ],
)
def test_json(api, route, frame, item, words):
    body = (frame % many(item)).encode()
    with capped(12 * SIZE):
        answer = api.post(route, content=body)
    assert (answer.status_code, words in answer.text, len(answer.text) < 5000) == (422, True, True), answer.text[:200]


def test_keys_that_all_differ(api):
    tables = ("{" + ",".join(f'"{table}.{key}":0' for key in range(1000)) + "}" for table in range(200))
    answer = api.post("runs", content='{"modules":[],"targets":[' + ",".join(tables) + "]}")
    assert "different keys" in answer.text


def test_forms_and_queries(api):
    part = '--b\r\nContent-Disposition: form-data; name="#"\r\n\r\n'
    forms = {
        "application/x-www-form-urlencoded": many("#=", between="&"),
        "multipart/form-data; boundary=b": many(part),
    }
    query = many("#", 60_000, "&")
    with capped(4 * SIZE):
        for kind, body in forms.items():
            assert (
                api.post("http://testserver/sign-in", content=body, headers={"Content-Type": kind}).status_code == 413
            )
        assert "2,000" in api.post(f"archives?{query}").text


@pytest.mark.parametrize(
    ("frame", "item", "between", "size", "words"),
    [
        ("%s = 1", "a", ".", 20_000, "dotted key"),
        ("[%s]", "'a' ", ". ", 20_000, "dotted key"),
        ("%s", "[#]", "\n", SIZE, "more tables"),
        ("shader = [%s]", "1", ",", SIZE, "more values"),
        ("shader = [%s]", "1", ",", 30_000, "shader.0"),
        ("%s", "# = 1", "\n", 100_000, "4,096 keys"),
        ("a = 1.%s", "1", "1", 200_000, "longer than"),
    ],
)
def test_the_configuration_in_an_archive(api, frame, item, between, size, words):
    archive = zip_of([("wavemill.toml", (frame % many(item, size, between)).encode()), ("a.comp", b"")])
    with capped(4 * MIB + 4 * size, 20):
        answer = api.post("archives", content=archive)
    assert (answer.status_code, "wavemill.toml" in answer.text, words in answer.text) == (422, True, True), answer.text


def test_many_configurations_in_an_archive(api):
    files = {"wavemill.toml": b"#" * (3 * MIB), "a.comp": b""}
    archive = zip_of((f"{folder}/{name}", data) for folder in "ab" for name, data in files.items())
    assert "together past the limit" in api.post("archives", content=archive).text


def test_strings_and_comments_do_not_count_in_toml():
    dots = "a." * 20
    text = f"# {dots}'\na = \"\\\"{dots}\"\nb = '''\n'{dots}''''\nc = \"\"\"\"\n{dots}\"\"\"\nd = ['\\', '{dots}']"
    assert parse_toml(text.encode()).keys() == {*"abcd"}


def test_the_densest_real_requests_are_parsed(monkeypatch):
    monkeypatch.setattr(json_body, "_FREE_BYTES", 0)
    digest = "0" * 64
    for item in (
        ModuleRef(name="a", digest=digest),
        RejectedFile(name="materials/stone.frag", reason="the file is empty"),
        SourceRef(name="a", digest=digest),
        SourceRef(
            name="a", digest=digest, includes={"a.h": digest}, defines=dict.fromkeys(map(str, range(100, 200)), 1)
        ),
        SourceRef(name="a.frag", digest=digest, path="a.frag", stage="frag", matrix={"FOG": [False, True]}),
    ):
        assert len(json_body._parse(to_json([item] * 100))) == 100


def test_the_outline_leaves_out_all_that_is_in_strings(monkeypatch):
    generator = random.Random(0)
    for _ in range(500):
        monkeypatch.setattr(json_body, "_PIECE", generator.randint(1, 9))
        a, b, c = ("".join(generator.choices('\\"{[,:é\n', k=generator.randrange(6))) for _ in range(3))
        text = json.dumps({a: [b, 1, {}, c]}, ensure_ascii=generator.random() < 0.5)
        assert json_body._outline(text) == b"{s:[s,,{},s]}", text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_saves_it(api, encoding):
    assert api.post("modules/missing", content='{"digests": []}'.encode(encoding)).json() == {"digests": []}
