"""Add counterexamples, counts of runs and projects' buffers. Earlier results and jobs have none."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_DIGEST = sa.String(64)


def upgrade() -> None:
    op.add_column("entry_points", sa.Column("runs", sa.Integer))
    op.add_column("jobs", sa.Column("buffers", sa.Text))
    op.add_column("jobs", sa.Column("buffer_bytes", sa.Integer))
    op.create_table(
        "counterexamples",
        sa.Column("result_key", _DIGEST, sa.ForeignKey("results.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("archive", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "buffer_blobs",
        sa.Column("run_id", _ID, primary_key=True, autoincrement=False),
        sa.Column("job_id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("digest", _DIGEST, sa.ForeignKey("blobs.digest"), primary_key=True, index=True),
        sa.ForeignKeyConstraint(["run_id", "job_id"], ["jobs.run_id", "jobs.id"], ondelete="CASCADE"),
    )
