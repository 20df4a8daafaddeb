"""Compile, measure, verify and lint one module in a sandbox."""

import json
from typing import Any

from wavemill.model.errors import MachineError
from wavemill.model.limits import JobLimits
from wavemill.store.builds import Toolchain
from wavemill.store.queue.cache import Work
from wavemill.store.queue.results import Outcome
from wavemill_workers.child.protocol import LINT_PHASE, VERIFY_PHASE, Role
from wavemill_workers.processes.installing import ToolchainError
from wavemill_workers.processes.supervisor import Sandbox, StartError

_PROFILE_SLOWDOWN = 10


def toolchain_of(hello: dict[str, Any]) -> Toolchain:
    return Toolchain(hello["build"], hello["version"], hello["compiled"])


def greet(sandbox: Sandbox) -> dict[str, Any]:
    """A registered toolchain that cannot start is its run's problem. The worker's own is the worker's."""
    try:
        return sandbox.hello()
    except StartError as error:
        if sandbox.toolchain is None:
            raise
        raise ToolchainError(f"toolchain {sandbox.toolchain.id}: {error}") from error


def check_build(expected: str | None, build: str) -> None:
    """Each new child loads what is installed at that moment."""
    if expected not in (None, build):
        raise MachineError("the compiler has changed on disk since the worker started; start it again")


def run_job(sandbox: Sandbox, work: Work, data: bytes) -> Outcome:
    reply, output = _compile_and_lint(sandbox, "verify" if work.options.verify else "compile", work, data)
    if cut_short := _why_verification_ended(reply, sandbox.limits):
        # The module compiled, but the output went with the child.
        reply, output = _compile_and_lint(sandbox, "compile", work, data)
        for entry in reply.get("entry_points", ()):
            entry.update(verdict="inconclusive", reason=cut_short, coverage=0.0)
    failure = reply.get("failure") or _mismatch(reply["entry_points"])
    if work.options.profile_memory and not failure:
        # Tracing allocations slows a compile several times over, so peaks come from one with no timings.
        profile, _ = compile_once(sandbox, "profile", work, data, lint=False)
        if failure := profile.get("failure"):
            failure["message"] = f"while profiling memory, {failure['message']}"
        else:
            reply["phases"]["peak_bytes"] = profile["phases"]["peak_bytes"]
    return Outcome(
        toolchain=toolchain_of(reply["compiler"]),
        output=None if failure else output,
        failure=failure,
        stats_target=reply.get("target"),
        entry_points=reply.get("entry_points", []),
        seconds=reply.get("seconds"),
        verify_seconds=reply.get("verify_seconds"),
        verification_cut_short=bool(cut_short),
        peak_resident_bytes=reply.get("peak_resident_bytes"),
        phases=reply.get("phases", {}),
        lint=reply.get("lint"),
        remarks=reply.get("remarks", []),
        outside_files=reply.get("outside_files"),
    )


def _compile_and_lint(sandbox: Sandbox, role: Role, work: Work, data: bytes) -> tuple[dict[str, Any], bytes]:
    reply, output = compile_once(sandbox, role, work, data, lint=True)
    failure = reply.get("failure")
    if failure is None or failure["phase"] != LINT_PHASE:
        return reply, output
    reply, output = compile_once(sandbox, role, work, data, lint=False)
    return {**reply, "lint": {"error": f"the lint broke off: {failure['message']}"}}, output


def compile_once(
    sandbox: Sandbox, role: Role, work: Work, data: bytes, *, lint: bool, only_time: bool = False
) -> tuple[dict[str, Any], bytes]:
    header = {
        "format": work.format,
        "env": work.options.env,
        "target": work.target,
        "target_definition": work.target_definition and json.loads(work.target_definition),
        "passes": work.options.passes,
        "lint": lint,
        "only_time": only_time,
        "remarks": work.options.remarks,
    }
    seconds = sandbox.limits.seconds * (_PROFILE_SLOWDOWN if role == "profile" else 1)
    return request_twice(sandbox, role, header, data, seconds)


def request_twice(
    sandbox: Sandbox, role: Role, header: dict[str, Any], data: bytes, seconds: float
) -> tuple[dict[str, Any], bytes]:
    reply, output = sandbox.request(role, header, data, seconds)
    if "failure" in reply and reply["failure"]["kind"] == "crashed":
        # The child may have been killed from outside. Only a module that ends a fresh one too takes the blame.
        return sandbox.request(role, header, data, seconds)
    return reply, output


def _why_verification_ended(reply: dict[str, Any], limits: JobLimits) -> str | None:
    """None unless the failure is the verifier's own, which says nothing against the module or its output."""
    failure = reply.get("failure")
    # The verifier raises on purpose when it finds the output invalid.
    if failure is None or failure["phase"] != VERIFY_PHASE or reply.get("deliberate"):
        return None
    return {
        "timeout": f"verification passed the job's time limit of {limits.seconds:g} s",
        "out_of_memory": f"verification passed the job's memory limit of {limits.memory_mib} MiB",
    }.get(failure["kind"], f"verification broke off: {failure['message']}")


def _mismatch(entry_points: list[dict[str, Any]]) -> dict[str, Any] | None:
    wrong = [entry for entry in entry_points if entry.get("verdict") == "mismatch"]
    if not wrong:
        return None
    lines = (f"mismatch in {entry['stage']} entry point {entry['name']!r}: {entry['reason']}" for entry in wrong)
    return Outcome.failed("mismatch", "\n".join(lines), wrong[0]["guilty_pass"]).failure
