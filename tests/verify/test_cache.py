"""The input's runs are searched for once."""

import pytest

import wavec
from support.simulation import shader
from verify.pairs import verification, versions
from wavec.verifier import cache, originals

BODY = "if (data[id] > 40u) data[id] = «1u|2u»;"


@pytest.fixture
def searches(monkeypatch):
    """The wave size of each. Clearing `cache._recent` stands for a new process."""
    sizes, study = [], originals.study
    monkeypatch.setattr(cache, "_recent", {})
    monkeypatch.setattr(cache, "_LEAST_WORK_PER_BYTE", 0)  # Or shaders this small would not be worth a file.
    monkeypatch.setattr(originals, "study", lambda *arguments: sizes.append(arguments[2]) or study(*arguments))
    return sizes


def checked(spirv, **options):
    return wavec.compile(spirv, verify=True, lint=True, **options).entry_points[0].verification


def test_the_lint_other_targets_and_other_outputs_share_one_search(searches):
    right, wrong = versions(BODY)
    assert {checked(right, target=target).verdict for target in ("gfx10-wave32", "gfx9", "wave4")} == {"verified"}
    assert (verification(right, wrong).verdict, searches) == ("mismatch", [32])


def test_a_shader_that_sees_its_wave_is_searched_for_each_size(searches):
    for target in "gfx10-wave32", "gfx9", "simd32", "gfx10-wave64":
        assert checked(shader("data[id] = subgroupAdd(data[id]);"), target=target).verdict == "verified"
    assert sorted(searches) == [32, 64]


def test_other_constants_or_buffers_need_another_search(searches):
    spirv = shader("data[id] += N;", "layout(constant_id = 0) const uint N = 1;")
    for options in 2 * [
        {},
        {"pipeline_constants": {"0": 2}},
        *({"buffers": {(0, 0): fill * 64}} for fill in (b"a", b"b")),
    ]:
        checked(spirv, **options)
    assert len(searches) == 4


def test_another_process_reads_the_folder(searches, tmp_path):
    first = checked(versions(BODY)[0], cache=tmp_path / "new folder")
    cache._recent.clear()
    assert (checked(versions(BODY)[0], cache=tmp_path / "new folder"), len(searches)) == (first, 1)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: data.replace(b'"work": ', b'"work": 1'),
        lambda data: b"\xff\n" + data,
    ],
    ids=["empty", "cut short", "changed", "no text"],
)
def test_a_damaged_file_is_ignored_and_replaced(searches, tmp_path, damage):
    first = checked(versions(BODY)[0], cache=tmp_path)
    (path,) = tmp_path.iterdir()
    path.write_bytes(damage(whole := path.read_bytes()))
    cache._recent.clear()
    assert (checked(versions(BODY)[0], cache=tmp_path), len(searches), path.read_bytes()) == (first, 2, whole)


def test_a_folder_that_cannot_be_made_costs_no_verdict(searches, tmp_path):
    (tmp_path / "file").touch()
    assert checked(versions(BODY)[0], cache=tmp_path / "file/folder").verdict == "verified"
