"""What the charts need of each run. All of it outlives the run's jobs."""

import sqlalchemy as sa

from wavemill.store.tables.base import Digest, Id, Json, metadata

# The sums over the jobs that are ok, for each target of a finished run. Portable output is the empty target.
# `sample` has the figures of some single jobs, in the columns of `totals`.
trends = sa.Table(
    "trends",
    metadata,
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("target", sa.Text, primary_key=True),
    sa.Column("shaders", sa.Integer, nullable=False),
    sa.Column("shader_set", Digest, nullable=False),
    sa.Column("hosts", Json, nullable=False),
    sa.Column("totals", Json, nullable=False),
    sa.Column("highest_resident_bytes", sa.BigInteger, nullable=False),
    sa.Column("outliers", Json, nullable=False),
    sa.Column("sample", sa.LargeBinary, nullable=False),
)

# Two runs that are neighbours on some chart, over the shaders that they share.
trend_steps = sa.Table(
    "trend_steps",
    metadata,
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("target", sa.Text, primary_key=True),
    sa.Column("before_run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("times", Json, nullable=False),
    sa.Column("scales", Json, nullable=False),
    sa.Column("basis", sa.Text, nullable=False),
)

# A finished comparison's verdict, as it read after so many acceptances and withdrawals in its project.
gate_marks = sa.Table(
    "gate_marks",
    metadata,
    sa.Column("comparison_id", sa.ForeignKey("comparisons.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("headline", sa.Text, nullable=False),
    sa.Column("acceptance_changes", Id, nullable=False),
)
