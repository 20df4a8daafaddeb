"""Pipeline constants by id. Drivers are given a job's output, from which a pass may have stripped the names."""

import json

from wavec.serve.interface import Failure, Phases, Specialize
from wavemill.store.queue.cache import Work
from wavemill_workers.child.drivers.reflection import Declarations
from wavemill_workers.processes.supervisor import Supervisor


def constants_by_id(supervisor: Supervisor, work: Work, data: bytes) -> str | None:
    """As JSON, for a job that has compiled."""
    if work.pipeline_constants is None:
        return None
    if work.format != "spv":
        assembling = Specialize(format=work.format, env=work.options.env, constants={}, optional=[])
        reply = supervisor.ask(assembling, data, Phases)
        if isinstance(reply.record, Failure):
            return None
        data = reply.output
    return json.dumps(Declarations(data).by_id(json.loads(work.pipeline_constants)), sort_keys=True)
