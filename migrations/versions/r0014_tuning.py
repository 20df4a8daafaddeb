"""Add the trial runs of `wavemill tune`, and the cycles that they simulate. Earlier runs are no trials."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("runs", sa.Column("trial", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("results", sa.Column("simulated_cycles", sa.BigInteger))
