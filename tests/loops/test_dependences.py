"""Dependences in real loops. The source of each is the load, which comes first, and the sink is the store."""

import pytest

from loops.reports import loops_of

MEMORY = """shared uint a[64], grid[16][16];
layout(binding = 1) buffer Other { uint other[]; };
layout(binding = 2) restrict buffer Apart { uint apart[]; };
layout(binding = 3) buffer Many { uint words[]; } many[2];"""
ONE = "for (int i = 0; i < 10; i++)"
TO_N = "for (int i = 0; i < n; i++)"
TWO = f"{ONE} for (int j = 0; j < 10; j++)"

CASES = [
    (f"{ONE} a[1] = a[2];", None),
    (f"{ONE} a[n] = a[n + 1];", None),
    (f"{ONE} a[n] = a[n];", ["irrelevant"]),
    (f"{ONE} a[i] = a[i + 3];", ["< 3"]),
    (f"{ONE} a[i + 3] = a[i];", ["> -3"]),
    (f"{ONE} a[i + n] = a[i + n];", ["= 0"]),
    (f"{ONE} a[i] = a[i + 10];", None),
    (f"{ONE} a[2 * i] = a[2 * i + 1];", None),
    ("for (int i = 20; i > 0; i -= 2) a[i] = a[i + 4];", ["> -2"]),
    (f"{ONE} a[0] = a[i];", ["<="]),
    (f"{ONE} a[9] = a[i];", [">="]),
    (f"{ONE} a[10] = a[i];", None),
    (f"{ONE} a[9 - i] = a[i];", ["<>"]),
    (f"{ONE} a[20 - i] = a[i];", None),
    (f"{TO_N} a[i + n] = a[i];", None),
    (f"{TO_N} a[i + n - 1] = a[i];", ["*"]),
    (f"{TO_N} a[n] = a[i];", None),
    (f"{TO_N} a[2 * n - i] = a[i];", None),
    ("for (int i = 0; i <= n; i++) a[i + n] = a[i];", ["*"]),
    ("for (uint i = 0u; i < uint(n); i++) a[i + uint(n)] = a[i];", None),
    ("for (uint i = 0u; i < uint(n); i++) a[i + 2u] = a[i];", ["> -2"]),
    (f"{ONE} if (i % 4 == 0) a[i << 30] = a[i << 30];", ["*"]),
    (f"{ONE} a[i * i] = a[i];", ["*"]),
    (f"{TWO} a[2 * i + 4 * j] = a[2 * i + 2 * j + 1];", None),
    (f"{TWO} data[10 * i + j] = data[10 * i + j];", ["= 0", "= 0"]),
    (f"{TWO} grid[i][j + 1] = grid[i + 2][j];", ["< 2", "> -1"]),
    (f"{TWO} grid[i + 1][i + 2] = grid[i][i];", None),
    (f"{TWO} grid[i][i + j] = grid[i + 1][i + j];", ["< 1", "> -1"]),
    (f"{TWO} a[j] = a[j];", ["irrelevant", "= 0"]),
    (f"{ONE} data[i] = other[i];", ["*"]),
    (f"{ONE} data[i] = apart[i];", None),
    (f"{ONE} many[0].words[i] = many[1].words[i];", ["*"]),
    (f"{ONE} many[1].words[i] = many[1].words[i];", ["= 0"]),
]


@pytest.mark.parametrize(("loop", "expected"), CASES, ids=[case[0] for case in CASES])
def test_vectors(loop, expected):
    outermost = loops_of(f"int n = int(id); {loop}", MEMORY)[0]
    found = [each for each in outermost.dependences if each.source.startswith("the load")]
    vectors = [[entry.partition(" ")[2] for entry in str(each).partition(": ")[2].split(", ")] for each in found]
    assert vectors == ([] if expected is None else [expected])
