"""Add what variants and front ends record. Earlier jobs have their run's passes."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("passes", sa.Text))
    op.add_column("results", sa.Column("warnings", sa.JSON))
    op.add_column("results", sa.Column("source_env", sa.Text))
    op.add_column("results", sa.Column("lines", sa.LargeBinary))
    op.add_column("runs", sa.Column("front_end_toolchain", sa.Text))
    op.add_column("remarks", sa.Column("offset", sa.BigInteger))
