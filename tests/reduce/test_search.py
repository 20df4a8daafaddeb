"""The search goes by quick guesses where it can, but its result is always one that was confirmed."""

from types import SimpleNamespace

import pytest

from support.counting import instructions
from support.simulation import shader
from wavec.reducer import search
from wavec.spirv import op
from wavec.targets.environment import parse_environment


def has(spirv, wanted):
    return any(opcode == wanted for opcode, _ in instructions(spirv))


@pytest.mark.parametrize("needed", [op.Name, op.BitwiseXor])
def test_a_wrong_guess_is_taken_back(monkeypatch, needed):
    monkeypatch.setattr(search, "_LARGE", 0)
    behaviour = SimpleNamespace(
        description="",
        is_dear_to_confirm=True,
        trusted_passes=[],
        suspects=lambda spirv: True,
        confirms=lambda spirv: has(spirv, needed),
    )
    written = set()
    spirv = shader("data[id] = data[id] ^ 5u; data[id + 9u] = id * 3u;")
    reduction = search.Reduction(spirv, behaviour, parse_environment(None), lambda each: written.add(each.best.spirv))
    reduction.run()
    assert reduction.best.size.total < 15 and all(has(each, needed) for each in written)
