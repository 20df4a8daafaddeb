"""Add captured pipelines and drivers' figures. Earlier runs have no GPUs, so their model statistics serve."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_DIGEST = sa.String(64)


def upgrade() -> None:
    op.add_column("runs", sa.Column("gpus", sa.JSON))
    op.add_column("runs", sa.Column("drivers", sa.JSON))
    op.add_column("runs", sa.Column("driver_toolchain", sa.Text))
    op.add_column("runs", sa.Column("listings", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("runs", sa.Column("remeasures", _ID))
    op.add_column("comparisons", sa.Column("remeasured_base_id", _ID))
    op.add_column("comparisons", sa.Column("remeasured_head_id", _ID))
    op.add_column("jobs", sa.Column("pipeline_constants", sa.Text))
    op.add_column("results", sa.Column("pipeline_constants", sa.Text))
    op.add_column("entry_points", sa.Column("unknown_instructions", sa.JSON))
    op.create_table(
        "pipelines",
        sa.Column("run_id", _ID, primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("first_job_id", sa.Integer, nullable=False),
        sa.Column("digest", _DIGEST, sa.ForeignKey("blobs.digest"), nullable=False, index=True),
        sa.Column("modules", sa.JSON, nullable=False),
        sa.ForeignKeyConstraint(["run_id", "first_job_id"], ["jobs.run_id", "jobs.id"], ondelete="CASCADE"),
        sa.Index("ix_pipelines_run_id_first_job_id", "run_id", "first_job_id"),
    )
    op.create_table(
        "driver_results",
        sa.Column("key", _DIGEST, primary_key=True),
        sa.Column("provider", sa.Text, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("repeatable", sa.Boolean, nullable=False, server_default=sa.true()),
        sa.Column("shaders", sa.JSON, nullable=False),
        sa.Column("higher_is_better", sa.JSON, nullable=False),
        sa.Column("seconds", sa.Double),
        sa.Column("peak_bytes", sa.BigInteger),
        sa.Column("listing_digest", _DIGEST, sa.ForeignKey("blobs.digest"), index=True),
    )
    op.create_table(
        "job_figures",
        sa.Column("run_id", _ID, primary_key=True, autoincrement=False),
        sa.Column("job_id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("gpu", sa.Text, primary_key=True),
        sa.Column("pipeline", sa.Text, primary_key=True),
        sa.Column("module", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("chunk_number", sa.Integer),
        sa.Column("driver_key", _DIGEST, sa.ForeignKey("driver_results.key"), index=True),
        sa.Column("cached", sa.Boolean, nullable=False),
        sa.ForeignKeyConstraint(["run_id", "job_id"], ["jobs.run_id", "jobs.id"], ondelete="CASCADE"),
        sa.Index("ix_job_figures_run_id_chunk_number", "run_id", "chunk_number"),
    )
