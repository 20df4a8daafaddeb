"""A barrier, a fence, a coherent access or a wait that an optimiser loses."""

import pytest

from support.simulation import extensions
from verify.pairs import mismatch, verification, versions

TILE = """shared uint tile[gl_WorkGroupSize.x];
    #define me gl_LocalInvocationIndex
    #define other (gl_WorkGroupSize.x - 1u - me)"""
BARRIERS = {
    "a read after a write": "tile[me] = data[id]; «barrier();|» data[id] = tile[other];",
    "a write after a read": "tile[me] = data[id]; barrier(); data[id] = tile[other]; «barrier();|» tile[me] = 99u;",
    "a write after a write": "tile[me] = 99u; «barrier();|» tile[other] = data[id]; barrier(); data[id] = tile[me];",
    "atomics after a write": """if (me == 0u) tile[0] = 7u; «barrier();|»
        atomicAdd(tile[0], data[id]); barrier(); data[id] = tile[0];""",
    "a fence in its place": "tile[me] = data[id]; «barrier|memoryBarrierShared»(); data[id] = tile[other];",
}


@pytest.mark.parametrize("size", [16, 128], ids=["one wave", "four waves"])
@pytest.mark.parametrize("case", BARRIERS)
def test_a_lost_barrier(case, size):
    assert "races" in mismatch(BARRIERS[case], TILE, size=size)


def test_a_barrier_of_too_small_a_scope():
    assert "races" in mismatch(
        "tile[me] = data[id]; «barrier|subgroupBarrier»(); data[id] = tile[other];", TILE, size=64
    )


def test_a_barrier_that_orders_nothing_may_go():
    assert (
        verification(*versions("tile[me] = data[id]; «barrier();|» data[id] = tile[me] + 1u;", TILE)).verdict
        == "verified"
    )


def test_a_barrier_that_no_longer_makes_shared_memory_visible():
    body = """tile[me] = data[id];
        controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup,
            «gl_StorageSemanticsShared, gl_SemanticsAcquireRelease|0, 0»);
        data[id] = tile[other];"""
    assert "races" in mismatch(body, extensions("KHR_memory_scope_semantics") + TILE, size=64)


@pytest.mark.parametrize(
    ("qualifier", "fence"), [("«coherent|»", "memoryBarrierBuffer();"), ("coherent", "«memoryBarrierBuffer();|»")]
)
def test_a_write_to_a_buffer_needs_coherence_and_a_fence_to_be_seen(qualifier, fence):
    body = f"passed[id] = data[id] + 100u; {fence} barrier(); data[id] = passed[id ^ 63u];"
    assert "races" in mismatch(body, f"layout(binding = 1) {qualifier} buffer P {{ uint passed[]; }};", size=64)


def test_a_lost_wait_is_never_verified():
    body = "«while (flag == 0u) {}|» data[id] = 1u;"
    right, wrong = versions(body, "layout(binding = 1) coherent buffer F { uint flag; };")
    assert verification(right, right).verdict == "verified"
    lost = verification(right, wrong)
    assert lost.verdict == "inconclusive" and "perhaps to wait" in lost.reason
