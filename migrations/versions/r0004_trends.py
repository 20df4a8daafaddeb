"""Add what the charts need of each run. The server fills it in for the runs that exist."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "trends",
        _reference("trends", "run_id", "runs"),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("shaders", sa.Integer, nullable=False),
        sa.Column("shader_set", sa.String(64), nullable=False),
        sa.Column("hosts", sa.JSON, nullable=False),
        sa.Column("totals", sa.JSON, nullable=False),
        sa.Column("highest_resident_bytes", sa.BigInteger, nullable=False),
        sa.Column("outliers", sa.JSON, nullable=False),
        sa.Column("sample", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "target", name="pk_trends"),
    )
    op.create_table(
        "trend_steps",
        _reference("trend_steps", "run_id", "runs"),
        sa.Column("target", sa.Text, nullable=False),
        _reference("trend_steps", "before_run_id", "runs"),
        sa.Column("times", sa.JSON, nullable=False),
        sa.Column("scales", sa.JSON, nullable=False),
        sa.Column("basis", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "target", "before_run_id", name="pk_trend_steps"),
    )
    op.create_table(
        "gate_marks",
        _reference("gate_marks", "comparison_id", "comparisons"),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("headline", sa.Text, nullable=False),
        sa.Column("acceptance_id", _Id, nullable=False),
        sa.PrimaryKeyConstraint("comparison_id", name="pk_gate_marks"),
    )


def _reference(table: str, column: str, parent: str) -> sa.Column[Any]:
    key = sa.ForeignKey(f"{parent}.id", name=f"fk_{table}_{column}", ondelete="CASCADE")
    return sa.Column(column, _Id, key, nullable=False)
