"""Jobs with equal code share a result, which has only offsets. Each job's own table turns those into source lines."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple, TypeVar

import sqlalchemy as sa

from wavec.serve.interface import Failure, LineTable
from wavemill.model.jobs import Finding, Remark
from wavemill.store.tables import jobs, results
from wavemill.store.tables.sources import job_sources

AnyFailure = TypeVar("AnyFailure", bound=Failure)


class JobLines(NamedTuple):
    table: LineTable
    size: int

    def finding(self, finding: Finding) -> Finding:
        file, line = self.table.place(finding.offset, self.size)
        causes = [self.table.locate(cause, self.size) for cause in finding.causes]
        return replace(finding, source_file=file, source_line=line, causes=causes)

    def remark(self, remark: Remark) -> Remark:
        file, line = self.table.place(remark.offset, self.size)
        return replace(remark, source_file=file, source_line=line)

    def failure(self, failure: AnyFailure) -> AnyFailure:
        located = [self.table.locate(fault, self.size) for fault in failure.diagnostics]
        if located == failure.diagnostics:
            return failure
        return replace(failure, diagnostics=located, message="\n".join(map(str, located)))


def read_lines(connection: sa.Connection, run_id: int, job_ids: Collection[int]) -> dict[int, JobLines]:
    """Of those jobs that have a table. One whose SPIR-V could not be made goes by its front end's module."""
    query = (
        sa.select(jobs.c.id, jobs.c.input_bytes, results.c.lines)
        .select_from(job_sources.join(jobs).join(results, results.c.key == job_sources.c.translation_key))
        .where(job_sources.c.run_id == run_id, job_sources.c.job_id.in_(job_ids), results.c.lines.is_not(None))
    )
    found = {}
    for job_id, size, lines in connection.execute(query) if job_ids else ():
        table = LineTable.decode(lines)
        found[job_id] = JobLines(table, size // 4 if size else table.size)
    return found
