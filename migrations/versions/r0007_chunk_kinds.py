"""Give each chunk a kind. A measurement no longer has a negative number, but none.

`runs.request_digest` stays as it is: requests are still hashed in the form that they had under 0004.
"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_FILL_KINDS = """
UPDATE chunks SET kind = CASE
    WHEN comparison_id IS NOT NULL THEN 'measure'
    WHEN EXISTS (
        SELECT 1 FROM jobs
        WHERE jobs.run_id = chunks.run_id AND jobs.chunk_number = chunks.number AND jobs.input_digest IS NULL
    ) THEN 'translate'
    ELSE 'compile'
END
"""


def upgrade() -> None:
    op.add_column("chunks", sa.Column("kind", sa.Text))
    op.execute(_FILL_KINDS)
    with op.batch_alter_table("chunks", table_kwargs={"sqlite_autoincrement": True}) as chunks:
        chunks.alter_column("kind", nullable=False)
        chunks.alter_column("number", nullable=True)
    op.execute("UPDATE chunks SET number = NULL WHERE kind = 'measure'")
