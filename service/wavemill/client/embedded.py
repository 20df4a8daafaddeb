"""The store in `WAVEMILL_HOME`, used with no server."""

from collections.abc import Sequence

from wavec.build import build_id
from wavemill.dispatch.local import WorkerProcess
from wavemill.home import embedded_database
from wavemill.limits import DEFAULT_LEASE_SECONDS
from wavemill.records import Finding, Job, JobStatus, Output, Page, Remark, Run, RunRequest, Summary
from wavemill.store import blobs, queries, submission, summary
from wavemill.store.schema import open_database


class EmbeddedBackend:
    server: str | None = None
    poll_seconds = 0.025

    def __init__(self, worker: WorkerProcess | None = None) -> None:
        """`worker` compiles the one run that this backend creates. Reading needs none."""
        self._database = open_database(embedded_database())
        self._worker = worker
        self.stall_hint = None if worker else "if the command that started it was killed, run that again"
        self._unfinished_run: int | None = None

    def missing_modules(self, digests: Sequence[str]) -> list[str]:
        return blobs.missing_modules(self._database, digests)

    def add_modules(self, modules: Sequence[bytes]) -> None:
        blobs.add_modules(self._database, modules)

    def create_run(self, request: RunRequest) -> Run:
        assert self._worker
        run = submission.create_run(self._database, request, build=build_id(), slots=self._worker.slots)
        if run.state == "running":
            self._unfinished_run = run.id
            self._worker.begin(self._database.location, DEFAULT_LEASE_SECONDS, run.id)
        else:
            self._worker.dismiss()
        return run

    def get_run(self, run_id: int) -> Run:
        run = queries.get_run(self._database, run_id)
        if self._worker and run.id == self._unfinished_run:
            if run.state == "running":
                self._worker.check()
            else:
                self._unfinished_run = None
                self._worker.dismiss()
        return run

    def list_runs(self, project: str | None, commit: str, cursor: str | None) -> Page[Run]:
        return queries.list_runs(self._database, project=project, commit=commit, cursor=cursor)

    def list_jobs(self, run_id: int, status: JobStatus | None, cursor: str | None) -> Page[Job]:
        return queries.list_jobs(self._database, run_id, status=status, cursor=cursor)

    def list_findings(self, run_id: int, cursor: str | None) -> Page[Finding]:
        return queries.list_findings(self._database, run_id, cursor=cursor)

    def list_remarks(self, run_id: int, cursor: str | None) -> Page[Remark]:
        return queries.list_remarks(self._database, run_id, cursor=cursor)

    def list_outputs(self, run_id: int, target: str | None, cursor: str | None) -> Page[Output]:
        return queries.list_outputs(self._database, run_id, target=target, cursor=cursor)

    def summarize(self, run_id: int) -> Summary:
        return summary.summarize(self._database, run_id)

    def close(self) -> None:
        """A run that loses its worker here would otherwise look as if it were still going."""
        if self._unfinished_run is not None:
            submission.cancel_run(self._database, self._unfinished_run)
        if self._worker:
            self._worker.stop()  # The last connection to close folds SQLite's log into the database file.
        self._database.close()
