"""Captured pipelines, and the figures that drivers gave for a run's outputs."""

import sqlalchemy as sa

from wavemill.store.tables.base import Digest, Id, Json, Timestamp, metadata

# `digest` is of its description, and `modules` names the jobs of its stages. Like them, it goes with pruning.
pipelines = sa.Table(
    "pipelines",
    metadata,
    sa.Column("run_id", Id, primary_key=True, autoincrement=False),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("first_job_id", sa.Integer, nullable=False),
    sa.Column("digest", sa.ForeignKey("blobs.digest"), nullable=False, index=True),
    sa.Column("modules", Json, nullable=False),
    sa.ForeignKeyConstraint(["run_id", "first_job_id"], ["jobs.run_id", "jobs.id"], ondelete="CASCADE"),
    sa.Index(None, "run_id", "first_job_id"),
)

# What one driver made of one pipeline, by cache key. `shaders` holds `ShaderFigures`; an `error` stands for them all.
# One that is not `repeatable` tells of the machine, as a timeout does, and has a random key.
driver_results = sa.Table(
    "driver_results",
    metadata,
    sa.Column("key", Digest, primary_key=True),
    sa.Column("provider", sa.Text, nullable=False),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("created_at", Timestamp, nullable=False),
    sa.Column("error", sa.Text),
    sa.Column("repeatable", sa.Boolean, nullable=False, server_default=sa.true()),
    sa.Column("shaders", Json, nullable=False),
    sa.Column("higher_is_better", Json, nullable=False),
    sa.Column("seconds", sa.Double),
    sa.Column("peak_bytes", sa.BigInteger),
    sa.Column("listing_digest", sa.ForeignKey("blobs.digest"), index=True),
)

# A job's part in one measurement. `pipeline` is empty for a module by itself, and `module` is the job's place in it.
# Until it has a `driver_key`, it waits in the chunk of that number.
job_figures = sa.Table(
    "job_figures",
    metadata,
    sa.Column("run_id", Id, primary_key=True, autoincrement=False),
    sa.Column("job_id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("gpu", sa.Text, primary_key=True),
    sa.Column("pipeline", sa.Text, primary_key=True),
    sa.Column("module", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("chunk_number", sa.Integer),
    sa.Column("driver_key", sa.ForeignKey("driver_results.key"), index=True),
    sa.Column("cached", sa.Boolean, nullable=False),
    sa.ForeignKeyConstraint(["run_id", "job_id"], ["jobs.run_id", "jobs.id"], ondelete="CASCADE"),
    sa.Index(None, "run_id", "chunk_number"),
)
