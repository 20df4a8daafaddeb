"""Add counts of executed instructions, and the parts in which workers count for a comparison."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "counts",
        sa.Column("key", sa.String(64), primary_key=True),
        sa.Column("total", sa.BigInteger, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.Column("used_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "count_parts",
        sa.Column("chunk_id", _ID, primary_key=True, autoincrement=False),
        sa.Column(
            "comparison_id", _ID, sa.ForeignKey("comparisons.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("counted", sa.JSON(none_as_null=True)),
    )
