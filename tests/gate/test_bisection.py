"""The search, on made-up comparisons."""

import random
from dataclasses import replace
from types import SimpleNamespace

import pytest

from wavemill.client.bisecting.commits import narrowed
from wavemill.gate.bisection import MOST_SKIPS, Search
from wavemill.gate.trail import Trail
from wavemill.gate.verdict import in_order
from wavemill.inputs.sources.permutations import permutations
from wavemill.model.comparisons import Regression
from wavemill.model.errors import RequestError
from wavemill.model.policy import Policy, RegressionFilter
from wavemill.model.requests import ModuleRef, PipelineRef, RunRequest, SourceRef

A, B = ("instructions", None, "a"), ("instructions", None, "b")
ADCE, SSA = ("time", "adce", "a"), ("time", "ssa", "a")
HEAP = "peak_bytes", None, "a"
WHOLE, COUNTED = ("time", None, "a"), ("executed_instructions", "AggressiveDCE", "a")


class Bench:
    """A commit is its figures by metric, pass and shader, which are otherwise 100. None does not build."""

    def __init__(self, commits, stored=(), accepted=(), doubtful=(), merges=None):
        self.commits, self.stored, self.accepted, self.doubtful = commits, stored, accepted, doubtful
        self.merges, self.asked = merges or {}, []

    def compare(self, base, head, trail, is_final=False):
        self.asked.append(int(head))
        before, after = self.commits[int(base)], self.commits[int(head)]
        if None in (before, after):
            raise RequestError("it does not build")
        regressions = []
        for key, new in after.items():
            (metric, phase, shader), old = key, before.get(key, 100)
            found = Regression(metric=metric, phase=phase, shader=shader, change=str(new))
            if isinstance(new, str):
                regressions.append(replace(found, also_in_base=key in before))
            elif new > old * 1.1 and int(head) not in self.doubtful:
                regressions.append(replace(found, base=old, head=new, accepted="yes" if key in self.accepted else None))
        return SimpleNamespace(
            id=100 * int(base) + int(head),
            regressions=in_order(regressions),
            doubts=["noise"] if int(head) in self.doubtful else [],
            times=[SimpleNamespace(phase=phase, base_seconds=100, high=1.2) for _, phase, _ in after],
            measurement=SimpleNamespace(untimed=[]),
            counts=SimpleNamespace(shaders=1, changes=[]) if COUNTED in after else None,
            shaders=SimpleNamespace(shared=2, still_failing=0),
        )

    def is_stored(self, commit):
        return int(commit) in self.stored

    def merged_lines(self, parent, commit):
        return self.merges.get(commit, [])

    def note(self, step):
        pass

    def search(self, line=None, **wanted):
        return Search(self).run([*(line or map(str, range(len(self.commits))))], RegressionFilter(**wanted))


@pytest.mark.parametrize("seed", range(40))
def test_the_answer_is_the_smallest_set_that_holds_the_culprit(seed):
    draw = random.Random(seed)
    count = draw.randrange(2, 40)
    culprit = draw.randrange(1, count)
    broken = {place for place in range(1, count - 1) if draw.random() < seed % 4 / 10}
    commits = [
        None if n in broken else {A: 300 if n >= culprit else 100, B: draw.choice([100, 150])} for n in range(count)
    ]
    answer = Bench(commits, stored=draw.sample(range(count), count // 4)).search()
    low = max(n for n in range(culprit) if n not in broken)
    high = min(n for n in range(culprit, count) if n not in broken)
    assert answer.candidates == [str(n) for n in range(low + 1, high + 1)]
    assert answer.outcome == ("found" if high == low + 1 else "several")


def test_stored_commits_come_first_and_steps_are_few():
    bench = Bench([{A: 100 + 100 * (n >= 700)} for n in range(1024)], stored={5, 690, 706, 1000})
    assert bench.search().commit == "700"
    assert bench.asked[2:4] == [706, 690] and len(bench.asked) <= 10


def test_it_gives_up_in_a_long_stretch_that_does_not_build():
    bench = Bench([{}, *[None] * 500, {A: 200}])
    answer = bench.search()
    assert (answer.outcome, len(answer.candidates)) == ("several", 501)
    assert len(set(bench.asked)) == MOST_SKIPS + 1


@pytest.mark.parametrize(
    ("commits", "wanted", "culprit"),
    [
        ([{}, {SSA: 150}, {SSA: 150}, {SSA: 150, ADCE: 900}], {}, "3"),
        ([{}, {SSA: 150}, {SSA: 150}, {SSA: 150, ADCE: 900}], {"phase": "ssa"}, "1"),
        ([{}, {B: 150}, {B: 150, A: 900}, {B: 150, A: 900}], {"shader": "b*"}, "1"),
        ([{}, {A: 150}, {A: 150, ADCE: 120}, {A: 150, ADCE: 120}], {"metric": "instructions"}, "1"),
        ([{}, {ADCE: 130}, {ADCE: 130}, {ADCE: 9000}], {}, "3"),
        ([{}, {WHOLE: 300, ADCE: 100}, {WHOLE: 300, ADCE: 900}], {}, "2"),
        ([{}, {WHOLE: 900}, {ADCE: 900}], {}, "1"),
        ([{}, {}, {ADCE: 900}, {COUNTED: 900}, {COUNTED: 900}], {"metric": "time"}, "2"),
        ([{}, {}, {SSA: 900, COUNTED: 100}, {COUNTED: 900}, {COUNTED: 900}], {}, "3"),
        ([{}, {HEAP: 200}, {HEAP: 200, ADCE: 900}], {}, "2"),
        ([{}, {HEAP: 200}, {HEAP: 200, ADCE: 900}], {"metric": "peak_bytes"}, "1"),
        ([{}, {A: 109}, {A: 118}, {A: 127}, {A: 136}, {A: 300}], {}, "5"),
    ],
)
def test_it_follows_one_regression(commits, wanted, culprit):
    answer = Bench(commits).search(**wanted)
    assert (answer.outcome, answer.commit) == ("found", culprit)


def test_an_accepted_regression_is_followed_only_if_there_is_no_other():
    commits = [{}, {A: 900}, {A: 900}, {A: 900, B: 150}]
    assert Bench(commits, accepted=[A]).search().commit == "3"
    assert Bench(commits, accepted=[A, B]).search().commit == "1"


def test_the_first_of_two_steps_says_that_it_is_not_all():
    answer = Bench([{}, {}, {A: 200}, {A: 200}, {A: 500}]).search()
    assert (answer.commit, answer.share) == ("2", 0.25) and "25% of the regression" in answer.headline


def test_a_creep_blames_no_commit():
    answer = Bench([{A: 100 + 4 * n} for n in range(12)]).search()
    assert (answer.outcome, answer.commit, answer.candidates) == ("creep", "3", [])
    assert answer.headline.startswith("No single commit")


def test_what_hides_the_regression_is_skipped_and_not_good():
    failure = ("failed", None, "a")
    assert Bench([{}, {}, {failure: "typo"}, {A: 200}, {A: 200}]).search().candidates == ["2", "3"]
    assert Bench([{}, {}, {A: 200}, {A: 200}, {A: 200}], doubtful=[2]).search().candidates == ["2", "3"]
    commits = [{}, {}, {failure: "typo"}, {}, {failure: "line 3: no x"}, {failure: "line 9: no x"}]
    assert Bench(commits).search().candidates == ["4"]


def test_noise_is_no_cause_to_skip_if_it_could_not_hide_the_slowdown():
    for slow, candidates in ((9000, ["3"]), (150, ["2", "3"])):
        commits = [{}, {}, {WHOLE: 100}, {ADCE: slow}, {ADCE: slow}]
        assert Bench(commits, doubtful=[2]).search().candidates == candidates


def test_with_nothing_to_follow_it_says_so():
    old_failure = {("failed", None, "b"): "typo"}
    assert Bench([old_failure, {A: 200}, old_failure]).search().outcome == "none"
    assert "no such regression" in Bench([{}, {A: 200}]).search(metric="time").headline
    assert Bench([{}, {A: 200}], doubtful=[1]).search().outcome == "inconclusive"


def test_it_enters_a_merged_branch_only_if_that_has_the_regression():
    for branch, culprit in (([{}, {A: 200}, {A: 200}], "4"), ([{}, {}, {}], "2")):
        bench = Bench([{}, {}, {A: 200}, *branch], merges={"2": ["0345"]})
        answer = bench.search("012")
        assert (answer.commit, answer.good, answer.bad) == (culprit, "0", "2")


def test_a_glaring_slowdown_whose_counts_name_no_pass_is_followed_on_the_clock():
    total = "executed_instructions", None, "a"

    class BothWays(Bench):
        def compare(self, base, head, trail, is_final=False):
            counted = trail is None or trail.policy(Policy()).counts_instructions
            slow = {HEAP: 200, total: 6000, COUNTED: 180} if counted else {ADCE: 9000, SSA: 130}
            self.commits = [{}, {}, {SSA: 130}, slow, slow]
            return super().compare(base, head, trail)

    answer = BothWays([{}] * 5).search()
    assert (answer.outcome, answer.commit, answer.regression.phase) == ("found", "3", "adce")


def test_a_step_measures_only_what_is_followed():
    def measured(metric):
        policy = Trail(Regression(metric=metric, change="")).policy(Policy())
        return policy.time.enabled, policy.counts_instructions, bool(policy.threshold("peak_bytes"))

    assert measured("executed_instructions") == (True, True, False) and measured("time") == (True, False, False)
    assert measured("peak_bytes") == (False, False, True) and measured("cycles") == (False, False, False)


def test_a_narrowed_request_keeps_names_and_whole_pipelines():
    source = SourceRef(name="v", digest="", variant="v", matrix={"N": [1, 2, 3], "FOG": [True, False]})
    request = RunRequest(
        modules=[ModuleRef(name=name, digest="") for name in "abc"],
        sources=[source, SourceRef(name="w", digest="")],
        pipelines=[
            PipelineRef(name="ab", digest="", modules=["a", "b"]),
            PipelineRef(name="c", digest="", modules=["c"]),
        ],
    )
    few = narrowed(request, ["a", "v@FOG=true,N=2"])
    assert [module.name for module in few.modules] == ["a", "b"] and len(few.pipelines) == 1
    assert [name for kept in few.sources for name, _ in permutations(kept)] == ["v@FOG=true,N=2"]
    with pytest.raises(RequestError, match="it has no d"):
        narrowed(request, ["d"])
