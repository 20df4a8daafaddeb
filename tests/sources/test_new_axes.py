"""The gate follows permutations across a change of axes."""

import pytest

from tests.sources.helpers import compute
from wavemill.operations.compare.exactly import renamed_permutations
from wavemill.store.reads.queries import get_run

SHADER = compute("value *= Q + 2;\n#if FOG + 0 == 1\nvalue = atomicAdd(value, 1);\n#endif\n")
LONG = SHADER.replace("value *=", "for (int i = 0; i < value; i++) value ^= atomicAdd(value, i) / (i + 7); value *=")


def run(service, table, shader=SHADER, commit="base"):
    files = {"a.comp": shader, "wavemill.toml": f'[[shader]]\npath = "a.comp"\n{table}'}
    answer = service.post(files, commit=commit)
    service.finish(answer)
    return get_run(service.database, answer.json()["id"])


@pytest.mark.parametrize(
    ("before", "after", "edited", "renamed"),
    [
        ("matrix = { Q = [0] }", "matrix = { Q = [0, 1], FOG = [true, false] }", True, {"@Q=0": "@FOG=false,Q=0"}),
        ("defines = { Q = 0, FOG = 1 }", "defines = { Q = 0 }\nmatrix = { FOG = [0, 1] }", True, {"": "@FOG=1"}),
        ("matrix = { Q = [0] }", "matrix = { Q = [0], FOG = [1, 0] }", False, {"@Q=0": "@FOG=0,Q=0"}),
        ("matrix = { Q = [0] }", "matrix = { Q = [0], FOG = [2, 0, 1] }", True, {"@Q=0": "@FOG=2,Q=0"}),
        ("matrix = { Q = [0], FOG = [1, 0] }", "matrix = { Q = [0] }", False, {"@FOG=0,Q=0": "@Q=0"}),
        ("matrix = { Q = [0] }", "matrix = { Q = [1], FOG = [0] }", False, {}),
        ("matrix = { Q = [0, 1] }", "matrix = { Q = [1, 2] }", False, {}),
    ],
    ids=["undefined", "was a define", "same SPIR-V", "first value", "axis removed", "other value", "same axes"],
)
def test_which_permutation_follows(service, before, after, edited, renamed):
    base, head = run(service, before), run(service, after, LONG if edited else SHADER)
    expected = {f"a.comp{old}": f"a.comp{new}" for old, new in renamed.items()}
    assert renamed_permutations(service.database, base, head) == expected


def test_a_new_axis_neither_fails_the_gate_nor_hides_a_regression(service):
    def compare(head):
        return service.http.post("comparisons", json={"base": base.id, "head": head.id}).json()

    base, table = run(service, "matrix = { Q = [0, 1] }"), "matrix = { Q = [0, 1], FOG = [false, true] }"
    same = compare(run(service, table, commit="axis"))
    assert same["gate"]["outcome"] == "pass"
    assert [same["shaders"][count] for count in ("shared", "added", "missing")] == [2, 2, 0]
    worse = compare(run(service, table, LONG, commit="worse"))
    assert {found["shader"] for found in worse["regressions"]} == {"a.comp@FOG=false,Q=0", "a.comp@FOG=false,Q=1"}
