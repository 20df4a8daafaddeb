"""One request that makes a run of an archive, and what the summary says of the files that it skipped."""

import tarfile
from base64 import b64encode

import pytest

import wavec
from support.caps import capped, capped_with_imports
from support.containers import foz_entry, foz_of, foz_payload, tar_member, zip_of
from tests.service.helpers import assembly, wavemill
from tests.sources.helpers import Service, compute, failures
from wavemill.model.limits import MIB, Limits
from wavemill.store.tokens import create_token

SPIRV = wavec.assemble(assembly().decode())
CAPTURE = foz_of([foz_entry(1, foz_payload(1, SPIRV)), foz_entry(2, foz_payload(2, SPIRV))[:-3]])
MIXED = b"".join(
    [
        tar_member("good.spv", SPIRV),
        tar_member("game.foz", CAPTURE),
        tar_member("../escape.spv", SPIRV),
        tar_member("link.spv", kind=tarfile.SYMTYPE),
        tar_member("other link.spv", kind=tarfile.LNKTYPE),
        tar_member("empty.frag"),
        tar_member("lfs.spv", b"version https://git-lfs.github.com/spec/v1\n"),
        tar_member("inner.zip", zip_of([("a.spv", SPIRV)])),
        bytes(1024),
    ]
)


@capped_with_imports()
def test_rejected_files_stop_nothing_and_are_counted(service):
    jobs = service.run(MIXED)
    assert jobs.keys() - failures(jobs).keys() == {"good.spv", "game.foz/0000000000000001.spv"}
    summary = service.get("/summary")
    skipped = [(files["count"], files["failed"], files["reason"]) for files in summary["skipped"]]
    for count, failed, words in [
        (2, True, "it is a link"),
        (1, True, "'../escape.spv' is refused"),
        (1, True, "the file is empty"),
        (1, True, "Git LFS"),
        (1, False, "an archive in an archive"),
    ]:
        assert [found[:2] for found in skipped if words in found[2]] == [(count, failed)]
    assert len(skipped) == 5 and summary["notes"][0].startswith("game.foz: the last entry is truncated")


def test_the_command_says_so_too(workplace, store):
    (workplace / "mixed.tar").write_bytes(MIXED)
    stdout, stderr = wavemill("run", "mixed.tar", "--no-verify", "-j1", "-o", "out", status=1)
    assert "Skipped 6 files, 5 of them as failures" in stdout and "  2  failed: the member 'link.spv'" in stdout
    assert "the last entry is truncated" in stderr
    assert (workplace / "out/game.foz/0000000000000001.spv").read_bytes() == wavec.optimize(SPIRV)


def config(text):
    return {"wavemill.toml": text, **{f"{number}.comp": compute() for number in range(20)}}


def binary_axes(count):
    return "[[shader]]\npath = '*.comp'\n[shader.matrix]\n" + "".join(f"A{n} = [0, 1]\n" for n in range(count))


@pytest.mark.parametrize(
    ("archive", "status", "words"),
    [
        (b"", 422, "--data-binary"),
        (b"PK\3\4 and no more", 422, "not a zip"),
        ({"readme.txt": "x"}, 422, "readme.txt is skipped"),
        ({f"{number}.spv": bytes(MIB) for number in range(5)}, 413, "expands to more than"),
        ({f"{number}.spv": "" for number in range(1001)}, 413, "limit of 1,000 files"),
        (config(binary_axes(50)), 413, "limit of 65,536"),
        (config(binary_axes(16)), 413, "limit of 1,000 in one run"),
        (config("a = " + "[" * 100_000), 422, "wavemill.toml"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_are_quick_and_small(service, archive, status, words):
    limited = Service(service.database, service.supervisor, Limits(unpacked_mib=4, modules_per_run=1000))
    limited.post({"wavemill.toml": "", "a.frag": ""})  # So that imports are not measured.
    body = archive if isinstance(archive, bytes) else zip_of(archive.items())
    with capped():
        answer = limited.post(body)
    assert (answer.status_code, words in answer.text) == (status, True), answer.text


def test_the_databases_in_an_archive_share_its_limit(service):
    large = foz_of([foz_entry(1, foz_payload(1, SPIRV + bytes(MIB), True), crc=0, raw_size=1)])
    limited = Service(service.database, service.supervisor, Limits(unpacked_mib=2))
    jobs = limited.run({f"{number}.foz": large for number in range(4)})
    assert sum("expands to more than" in message for message in failures(jobs).values()) == 3


def test_an_archive_is_safe_to_send_again(service):
    key = {"Idempotency-Key": "once"}
    assert service.post(CAPTURE, key).json()["id"] == service.post(CAPTURE, key).json()["id"]
    assert "another request" in service.post(CAPTURE, key, commit="other").text
    assert "another request" in service.post(MIXED, key).text


def test_a_token_can_include_only_what_it_has_uploaded(service):
    def token(project):
        return {"Authorization": f"Bearer {create_token(service.database, project, 'submit', [project])[1]}"}

    def upload(text, headers):
        answer = service.http.post("modules", json={"modules": [b64encode(text.encode()).decode()]}, headers=headers)
        return answer.json()["digests"][0]

    ours, theirs = token("ours"), token("theirs")
    source = {"name": "a.comp", "digest": upload(compute(), ours), "includes": {"a.h": upload("secret", theirs)}}
    request = {"project": "ours", "modules": [], "sources": [source]}
    assert "'a.h' has not been uploaded" in service.http.post("runs", json=request, headers=ours).text
    assert service.post(CAPTURE, ours, project="theirs").status_code == 403
    upload("secret", ours)
    assert service.http.post("runs", json=request, headers=ours).status_code == 201
