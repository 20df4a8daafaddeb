"""A define is said to change nothing only when every permutation of its source has told."""

import pytest

from tests.sources.helpers import compute
from wavemill.reports.run_summary import permutation_lines
from wavemill.store.queue.cancelling import cancel_run
from wavemill.store.queue.leases import claim
from wavemill.store.queue.results import Outcome
from wavemill.store.queue.settling import settle, waiting_jobs
from wavemill.store.reads.source_reports import list_permutations
from wavemill_workers.work.chunks import run_chunk


def files(heavy, body="if (HEAVY > 0) value = TAPS;"):
    matrix = f'[[shader]]\npath = "a.comp"\nmatrix = {{ HEAVY = {heavy}, TAPS = [1, 2] }}'
    return {"wavemill.toml": matrix, "a.comp": compute(body)}


def is_called_idle(service):
    run_id = service.accepted["id"]
    in_api = any(axis["changes_nothing"] for axis in service.get("/permutations")["items"][0]["axes"])
    on_page = "changes nothing" in service.http.get(service.http.base_url.join(f"/runs/{run_id}/permutations")).text
    lines = permutation_lines(list_permutations(service.database, run_id).items, has_several=False)
    assert in_api == on_page == any("change nothing" in line for line in lines)
    return in_api


@pytest.mark.parametrize("end", ["running", "cancelled", "timeout"])
def test_permutations_without_a_result_may_be_those_in_which_it_matters(service, end):
    service.run(files([0]))
    assert is_called_idle(service)
    service.accepted = service.post(files([0, 1])).json()
    assert service.get("")["counts"]["ok"] == 2
    if end == "cancelled":
        cancel_run(service.database, service.accepted["id"])
    while end == "timeout" and (lease := claim(service.database, "worker", 60)):
        waiting = waiting_jobs(lease)
        if all(work.digest for work in waiting):
            settle(lease, waiting, {}, dict.fromkeys(waiting, Outcome.failed("timeout", "it took too long")))
        else:
            run_chunk(lease, service.supervisor)
    assert not is_called_idle(service)


def test_a_define_that_changes_the_error_changes_something(service):
    service.run(files([0, 1], "\n#if HEAVY && TAPS == 1\none;\n#elif HEAVY\nother;\n#endif\n"))
    assert not is_called_idle(service)
