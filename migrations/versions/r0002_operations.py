"""Add tokens, workers, counters, idempotency keys and pruning, and give each chunk its turn."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_Digest = sa.String(64)
_Timestamp = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("runs", sa.Column("idempotency_key", sa.Text))
    op.add_column("runs", sa.Column("request_digest", _Digest))
    op.add_column("runs", sa.Column("pruned_at", _Timestamp))
    op.create_index("ix_runs_project_id_idempotency_key", "runs", ["project_id", "idempotency_key"], unique=True)
    op.add_column("comparisons", sa.Column("idempotency_key", sa.Text))
    op.create_index(
        "ix_comparisons_head_run_id_idempotency_key", "comparisons", ["head_run_id", "idempotency_key"], unique=True
    )
    op.drop_column("chunks", "published_at")
    op.add_column("chunks", sa.Column("turn", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("chunks", sa.Column("expired_leases", sa.Integer, nullable=False, server_default="0"))
    op.create_index("ix_chunks_turn_id", "chunks", ["turn", "id"])
    op.create_index("ix_jobs_run_id_status", "jobs", ["run_id", "status"])
    op.create_index("ix_entry_points_verdict", "entry_points", ["verdict"])
    _create_tables()


def _create_tables() -> None:
    op.create_table(
        "workers",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("slots", sa.Integer, nullable=False),
        sa.Column("build", sa.Text, nullable=False),
        sa.Column("started_at", sa.Double, nullable=False),
        sa.Column("seen_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_workers"),
    )
    op.create_table(
        "tokens",
        sa.Column("id", _Id, nullable=False),
        sa.Column("digest", _Digest, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("projects", sa.JSON),
        sa.Column("created_at", _Timestamp, nullable=False),
        sa.Column("revoked_at", _Timestamp),
        sa.PrimaryKeyConstraint("id", name="pk_tokens"),
        sa.UniqueConstraint("digest", name="uq_tokens_digest"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "module_holds",
        sa.Column("digest", _Digest, nullable=False),
        sa.Column("holder", _Digest, nullable=False),
        sa.Column("held_at", _Timestamp, nullable=False),
        sa.PrimaryKeyConstraint("digest", "holder", name="pk_module_holds"),
        sa.ForeignKeyConstraint(["digest"], ["blobs.digest"], name="fk_module_holds_digest", ondelete="CASCADE"),
    )
    op.create_table(
        "counters",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("value", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("name", "label", name="pk_counters"),
    )
