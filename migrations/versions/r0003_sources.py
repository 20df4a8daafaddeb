"""Add GLSL and HLSL sources, and their permutations."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_Digest = sa.String(64)


def upgrade() -> None:
    _create_table_of_jobs(
        "sources",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("digest", _Digest, nullable=False),
        sa.Column("unit", sa.JSON, nullable=False),
        sa.Column("axes", sa.JSON),
        sa.PrimaryKeyConstraint("run_id", "job_id", name="pk_sources"),
    )
    _create_table_of_jobs(
        "source_blobs",
        sa.Column("digest", _Digest, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "job_id", "digest", name="pk_source_blobs"),
        sa.ForeignKeyConstraint(["digest"], ["blobs.digest"], name="fk_source_blobs_digest"),
    )
    op.create_index("ix_source_blobs_digest", "source_blobs", ["digest"])
    _create_table_of_jobs(
        "job_sources",
        sa.Column("source_id", sa.Integer, nullable=False),
        sa.Column("permutation", sa.Text, nullable=False),
        sa.Column("translation_key", _Digest),
        sa.Column("front_end", sa.Text),
        sa.Column("ran_front_end", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "job_id", name="pk_job_sources"),
        sa.ForeignKeyConstraint(["translation_key"], ["results.key"], name="fk_job_sources_translation_key"),
    )
    op.create_index("ix_job_sources_translation_key", "job_sources", ["translation_key"])
    op.create_index("ix_job_sources_run_id_source_id", "job_sources", ["run_id", "source_id"])
    op.create_table(
        "run_inputs",
        sa.Column("run_id", _Id, nullable=False),
        sa.Column("skipped", sa.JSON, nullable=False),
        sa.Column("notes", sa.JSON, nullable=False),
        sa.Column("untranslated", sa.Integer, nullable=False),
        sa.Column("slots", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("run_id", name="pk_run_inputs"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_run_inputs_run_id", ondelete="CASCADE"),
    )
    op.create_table(
        "front_ends",
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("announced_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("version", name="pk_front_ends"),
    )


def _create_table_of_jobs(name: str, *items: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("run_id", _Id, nullable=False),
        sa.Column("job_id", sa.Integer, nullable=False),
        *items,
        sa.ForeignKeyConstraint(
            ["run_id", "job_id"], ["jobs.run_id", "jobs.id"], name=f"fk_{name}_run_id", ondelete="CASCADE"
        ),
    )
