"""Compile and measure one module in a sandbox."""

from typing import Any

from wavemill.store.cache import Work
from wavemill.store.results import Outcome
from wavemill.store.toolchains import Toolchain
from wavemill_workers.sandbox import Sandbox

_PROFILE_SLOWDOWN = 10


def toolchain_of(hello: dict[str, Any]) -> Toolchain:
    return Toolchain(hello["build"], hello["version"], hello["compiled"])


def run_job(sandbox: Sandbox, work: Work, data: bytes) -> Outcome:
    """Tracing allocations slows a compile several times over, so peaks come from a second compile with no timings."""
    reply, output = _compile(sandbox, work, data, profile_memory=False)
    failure = reply.get("failure")
    if work.profile_memory and not failure:
        profile, _ = _compile(sandbox, work, data, profile_memory=True)
        if failure := profile.get("failure"):
            failure["message"] = f"while profiling memory, {failure['message']}"
        else:
            reply["phases"]["peak_bytes"] = profile["phases"]["peak_bytes"]
    toolchain = toolchain_of(reply["compiler"])
    if failure:
        return Outcome(toolchain=toolchain, failure=failure, peak_resident_bytes=reply.get("peak_resident_bytes"))
    return Outcome(
        toolchain=toolchain,
        output=output,
        entry_points=reply["entry_points"],
        seconds=reply["seconds"],
        peak_resident_bytes=reply["peak_resident_bytes"],
        phases=reply["phases"],
    )


def _compile(sandbox: Sandbox, work: Work, data: bytes, *, profile_memory: bool) -> tuple[dict[str, Any], bytes]:
    header = {"format": work.format, "env": work.env, "passes": work.passes, "profile_memory": profile_memory}
    seconds = sandbox.limits.seconds * (_PROFILE_SLOWDOWN if profile_memory else 1)
    reply, output = sandbox.request(header, data, seconds)
    if "failure" in reply and reply["failure"]["kind"] == "crashed":
        # The child may have been killed from outside. Only a module that ends a fresh one too takes the blame.
        return sandbox.request(header, data, seconds)
    return reply, output
