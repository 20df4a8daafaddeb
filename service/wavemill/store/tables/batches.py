"""Runs, their jobs, and comparisons of them."""

import sqlalchemy as sa

from wavemill.store.tables.base import Digest, Id, Json, Timestamp, metadata

projects = sa.Table(
    "projects",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
)

# The counters change with the jobs, in one transaction, so that a run's status costs one row.
runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("project_id", sa.ForeignKey("projects.id"), nullable=False),
    sa.Column("commit", sa.Text, nullable=False, index=True),
    sa.Column("env", sa.Text),
    sa.Column("targets", Json, nullable=False),
    sa.Column("target_definitions", Json, nullable=False),
    sa.Column("passes", Json),
    sa.Column("verify", sa.Boolean, nullable=False),
    sa.Column("profile_memory", sa.Boolean, nullable=False),
    sa.Column("remarks", sa.Boolean, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("total", sa.Integer, nullable=False),
    sa.Column("ok", sa.Integer, nullable=False),
    sa.Column("failed", sa.Integer, nullable=False),
    sa.Column("compiled", sa.Integer, nullable=False),
    sa.Column("cached", sa.Integer, nullable=False),
    sa.Column("created_at", Timestamp, nullable=False),
    sa.Column("finished_at", Timestamp),
    sa.Column("branch", sa.Text),
    sa.Column("ancestors", Json),
    sa.Column("toolchain", sa.ForeignKey("registered_toolchains.key")),
    sa.Column("idempotency_key", sa.Text),
    sa.Column("request_digest", Digest),
    # A pruned run has lost its jobs. Its row stays for its trend, its comparisons and the metrics' counters.
    sa.Column("pruned_at", Timestamp),
    sa.Column("edits", sa.Text),
    sa.Column("baseline_branches", Json),
    sa.Column("compiler_build", sa.Text),
    sa.Column("error", sa.Text),
    # `gpus` is as it was asked for. `drivers` has, by the GPUs that the run gets, the identity of each one's driver.
    sa.Column("gpus", Json),
    sa.Column("drivers", Json),
    sa.Column("driver_toolchain", sa.Text),
    sa.Column("front_end_toolchain", sa.Text),
    sa.Column("listings", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("remeasures", Id),
    sa.Column("trial", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Index(None, "project_id", "id"),
    sa.Index(None, "project_id", "idempotency_key", unique=True),
    sqlite_autoincrement=True,
)

# Jobs are numbered from 1 within their run, in order of name and then of the run's targets.
jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("output_name", sa.Text, nullable=False),
    sa.Column("input_digest", sa.ForeignKey("blobs.digest"), index=True),
    sa.Column("input_bytes", sa.Integer),
    sa.Column("input_format", sa.Text),
    sa.Column("env", sa.Text),
    sa.Column("target", sa.Text),
    sa.Column("chunk_number", sa.Integer),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("cached", sa.Boolean, nullable=False),
    sa.Column("result_key", sa.ForeignKey("results.key"), index=True),
    # JSON. Null `passes` are those of the run.
    sa.Column("pipeline_constants", sa.Text),
    sa.Column("passes", sa.Text),
    # The project's real inputs, as in `Work`, and their size.
    sa.Column("buffers", sa.Text),
    sa.Column("buffer_bytes", sa.Integer),
    sa.UniqueConstraint("run_id", "name", "target"),
    sa.Index(None, "run_id", "chunk_number"),
    sa.Index(None, "run_id", "status"),
)

# Keeps a run's buffers from being pruned: each once, under the first job that uses it.
buffer_blobs = sa.Table(
    "buffer_blobs",
    metadata,
    sa.Column("run_id", Id, primary_key=True, autoincrement=False),
    sa.Column("job_id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("digest", sa.ForeignKey("blobs.digest"), primary_key=True, index=True),
    sa.ForeignKeyConstraint(["run_id", "job_id"], ["jobs.run_id", "jobs.id"], ondelete="CASCADE"),
)

# `exact` is written at once, and `measured` by the worker that measures. Acceptances are applied on reading.
comparisons = sa.Table(
    "comparisons",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("base_run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("head_run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("policy", Json, nullable=False),
    sa.Column("exact", Json, nullable=False),
    sa.Column("measured", Json),
    sa.Column("created_at", Timestamp, nullable=False),
    sa.Column("idempotency_key", sa.Text),
    sa.Column("is_gate", sa.Boolean, nullable=False, server_default=sa.false()),
    # The runs that give the figures in place of a side's own.
    sa.Column("remeasured_base_id", Id),
    sa.Column("remeasured_head_id", Id),
    sa.Index(None, "head_run_id", "idempotency_key", unique=True),
    sqlite_autoincrement=True,
)

acceptances = sa.Table(
    "acceptances",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("project_id", sa.ForeignKey("projects.id"), nullable=False, index=True),
    sa.Column("comparison_id", Id, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("regressions", Json, nullable=False),
    sa.Column("created_at", Timestamp, nullable=False),
    sa.Column("withdrawn_at", Timestamp),
)

# What the server searches by itself. `plan` has all that it needs to go on, and `answer` what readers get.
bisections = sa.Table(
    "bisections",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("good_run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False),
    sa.Column("bad_run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("cause", sa.Text, nullable=False),
    sa.Column("is_searching", sa.Boolean, nullable=False),
    sa.Column("plan", Json, nullable=False),
    sa.Column("answer", Json, nullable=False),
    sa.Column("command", sa.Text),
    sa.Column("created_at", Timestamp, nullable=False),
    sa.UniqueConstraint("good_run_id", "bad_run_id"),
    sqlite_autoincrement=True,
)
