from contextvars import copy_context

from benchmarks import divergence
from support import corpus
from wavec.analysis.divergence.analysis import KNOWS_NOTHING


def test_it_misses_its_targets_when_nothing_is_known_either_way(monkeypatch):
    few = corpus.modules("real/sascha-willems/glsl/pbrbasic/", valid=True)
    monkeypatch.setattr(corpus, "modules", lambda prefix, valid: few)
    assert [check.met for check in divergence.run()] == [True] * 4
    context = copy_context()
    context.run(KNOWS_NOTHING.set, True)
    assert [check.met for check in context.run(divergence.run) if "information" in check.claim] == [False, False]
