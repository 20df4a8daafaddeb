"""Add what commands as toolchains need. Earlier toolchains have no version, and take and give SPIR-V."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("registered_toolchains", sa.Column("version", sa.Text))
    op.add_column("registered_toolchains", sa.Column("takes_source", sa.Boolean))
    op.add_column("results", sa.Column("foreign_output", sa.Boolean))
