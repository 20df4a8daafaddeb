"""GLSL and HLSL sources, and their permutations. All but `run_inputs` goes when a run's jobs are pruned."""

import sqlalchemy as sa

from wavemill.store.tables.base import Digest, Id, Json, metadata


def _of_a_job() -> tuple[sa.schema.SchemaItem, ...]:
    return (
        sa.Column("run_id", Id, primary_key=True, autoincrement=False),
        sa.Column("job_id", sa.Integer, primary_key=True, autoincrement=False),
        sa.ForeignKeyConstraint(["run_id", "job_id"], ["jobs.run_id", "jobs.id"], ondelete="CASCADE"),
    )


# A source is numbered by its first job. `unit` holds a `Unit`, and `axes` the values of each axis in order.
sources = sa.Table(
    "sources",
    metadata,
    *_of_a_job(),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("digest", Digest, nullable=False),
    sa.Column("unit", Json, nullable=False),
    sa.Column("axes", Json),
)

# Keeps a run's sources and includes from being pruned: each once, under the first job that uses it.
source_blobs = sa.Table(
    "source_blobs",
    metadata,
    *_of_a_job(),
    sa.Column("digest", sa.ForeignKey("blobs.digest"), primary_key=True, index=True),
)

# `translation_key` is the result of making the job's SPIR-V. Until there is one, the job has no `input_digest`.
job_sources = sa.Table(
    "job_sources",
    metadata,
    *_of_a_job(),
    sa.Column("source_id", sa.Integer, nullable=False),
    sa.Column("permutation", sa.Text, nullable=False),
    sa.Column("translation_key", sa.ForeignKey("results.key"), index=True),
    sa.Column("front_end", sa.Text),
    sa.Column("ran_front_end", sa.Boolean, nullable=False),
    sa.Index(None, "run_id", "source_id"),
)

# Only for runs that have sources, skipped files or notes. `untranslated` counts the jobs that wait for their SPIR-V.
run_inputs = sa.Table(
    "run_inputs",
    metadata,
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("skipped", Json, nullable=False),
    sa.Column("notes", Json, nullable=False),
    sa.Column("untranslated", sa.Integer, nullable=False),
    sa.Column("slots", sa.Integer, nullable=False),
)
