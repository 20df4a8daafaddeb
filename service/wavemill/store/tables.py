"""The schema. Every change here needs a migration, and a new `REVISION`."""

from dataclasses import fields
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine

from wavemill.records import Stats

REVISION = "0001"
STATS_COLUMNS = tuple(field.name for field in fields(Stats))

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class _Timestamp(sa.TypeDecorator[datetime]):
    """UTC on both databases; SQLite keeps no zone."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


_Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_Digest = sa.String(64)
_Json = sa.JSON(none_as_null=True)


def _array(item: TypeEngine[Any]) -> TypeEngine[Any]:
    return sa.ARRAY(item, dimensions=1).with_variant(_Json, "sqlite")


# Inputs and outputs alike, by SHA-256.
blobs = sa.Table(
    "blobs",
    metadata,
    sa.Column("digest", _Digest, primary_key=True),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("created_at", _Timestamp, nullable=False),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

projects = sa.Table(
    "projects",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
)

toolchains = sa.Table(
    "toolchains",
    metadata,
    sa.Column("build", sa.Text, primary_key=True),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("compiled", sa.Boolean, nullable=False),
    # When a Celery worker last started with this build, by the database's clock.
    sa.Column("announced_at", sa.Double),
)

# Compilers that were uploaded. `toolchains` has what any compiler said of itself once it ran.
registered_toolchains = sa.Table(
    "registered_toolchains",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    sa.Column("key", sa.Text, nullable=False, unique=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("digest", sa.ForeignKey("blobs.digest"), nullable=False),
    sa.Column("flags", _Json, nullable=False),
    sa.Column("created_at", _Timestamp, nullable=False),
)

# The counters change with the jobs, in one transaction, so that a run's status costs one row.
runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    sa.Column("project_id", sa.ForeignKey("projects.id"), nullable=False),
    sa.Column("commit", sa.Text, nullable=False, index=True),
    sa.Column("env", sa.Text),
    sa.Column("targets", _Json, nullable=False),
    sa.Column("target_definitions", _Json, nullable=False),
    sa.Column("passes", _Json),
    sa.Column("verify", sa.Boolean, nullable=False),
    sa.Column("profile_memory", sa.Boolean, nullable=False),
    sa.Column("remarks", sa.Boolean, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("total", sa.Integer, nullable=False),
    sa.Column("ok", sa.Integer, nullable=False),
    sa.Column("failed", sa.Integer, nullable=False),
    sa.Column("compiled", sa.Integer, nullable=False),
    sa.Column("cached", sa.Integer, nullable=False),
    sa.Column("created_at", _Timestamp, nullable=False),
    sa.Column("finished_at", _Timestamp),
    sa.Column("branch", sa.Text),
    sa.Column("ancestors", _Json),
    sa.Column("toolchain", sa.ForeignKey("registered_toolchains.key")),
    sa.Index(None, "project_id", "id"),
    sqlite_autoincrement=True,
)

# The names that go with a result's arrays. Most results share one list.
phase_lists = sa.Table(
    "phase_lists",
    metadata,
    sa.Column("digest", _Digest, primary_key=True),
    sa.Column("names", _array(sa.Text()), nullable=False),
)

# `key` is the cache key. A result that must not be reused has a random one, which no lookup finds.
results = sa.Table(
    "results",
    metadata,
    sa.Column("key", _Digest, primary_key=True),
    sa.Column("build", sa.ForeignKey("toolchains.build")),
    sa.Column("worker", sa.Text),
    sa.Column("created_at", _Timestamp, nullable=False),
    sa.Column("failure", _Json),
    sa.Column("output_digest", sa.ForeignKey("blobs.digest"), index=True),
    sa.Column("output_bytes", sa.Integer),
    sa.Column("stats_target", sa.Text),
    sa.Column("seconds", sa.Double),
    sa.Column("verify_seconds", sa.Double),
    sa.Column("peak_resident_bytes", sa.BigInteger),
    sa.Column("phase_list", sa.ForeignKey("phase_lists.digest")),
    sa.Column("phase_seconds", _array(sa.REAL())),
    sa.Column("phase_instructions_in", _array(sa.Integer())),
    sa.Column("phase_instructions_out", _array(sa.Integer())),
    sa.Column("phase_live_blocks", _array(sa.Integer())),
    sa.Column("phase_peak_bytes", _array(sa.BigInteger())),
    # The counts are null if the lint did not run, or failed.
    sa.Column("lint_warnings", sa.Integer),
    sa.Column("lint_notes", sa.Integer),
    sa.Column("lint_unchecked", _Json),
    sa.Column("lint_error", sa.Text),
    sa.Column("lint_seconds", sa.Double),
)

# Rows with a column for each figure, so that the database can rank and compare them.
entry_points = sa.Table(
    "entry_points",
    metadata,
    sa.Column("result_key", sa.ForeignKey("results.key", ondelete="CASCADE"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("stage", sa.Text, nullable=False),
    sa.Column("stats_error", sa.Text),
    sa.Column("verdict", sa.Text),
    sa.Column("reason", sa.Text),
    sa.Column("coverage", sa.Double),
    sa.Column("guilty_pass", sa.Text),
    *(sa.Column(name, sa.BigInteger) for name in STATS_COLUMNS),
)

findings = sa.Table(
    "findings",
    metadata,
    sa.Column("result_key", sa.ForeignKey("results.key", ondelete="CASCADE"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("code", sa.Text, nullable=False),
    sa.Column("level", sa.Text, nullable=False),
    sa.Column("message", sa.Text, nullable=False),
    sa.Column("offset", sa.Integer, nullable=False),
    sa.Column("instruction", sa.Text, nullable=False),
    sa.Column("source_file", sa.Text),
    sa.Column("source_line", sa.BigInteger),
    sa.Column("causes", _Json, nullable=False),
)

remarks = sa.Table(
    "remarks",
    metadata,
    sa.Column("result_key", sa.ForeignKey("results.key", ondelete="CASCADE"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("pass_name", sa.Text, nullable=False),
    sa.Column("applied", sa.Boolean, nullable=False),
    sa.Column("message", sa.Text, nullable=False),
    sa.Column("subject", sa.Text),
    sa.Column("source_file", sa.Text),
    sa.Column("source_line", sa.BigInteger),
)

# Jobs are numbered from 1 within their run, in order of name and then of the run's targets.
jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("output_name", sa.Text, nullable=False),
    sa.Column("input_digest", sa.ForeignKey("blobs.digest"), index=True),
    sa.Column("input_bytes", sa.Integer),
    sa.Column("input_format", sa.Text),
    sa.Column("env", sa.Text),
    sa.Column("target", sa.Text),
    sa.Column("chunk_number", sa.Integer),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("cached", sa.Boolean, nullable=False),
    sa.Column("result_key", sa.ForeignKey("results.key"), index=True),
    sa.UniqueConstraint("run_id", "name", "target"),
    sa.Index(None, "run_id", "chunk_number"),
)

# `exact` is written at once, and `measured` by the worker that measures. Acceptances are applied on reading.
comparisons = sa.Table(
    "comparisons",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    sa.Column("base_run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("head_run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("policy", _Json, nullable=False),
    sa.Column("exact", _Json, nullable=False),
    sa.Column("measured", _Json),
    sa.Column("created_at", _Timestamp, nullable=False),
    sqlite_autoincrement=True,
)

acceptances = sa.Table(
    "acceptances",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    sa.Column("project_id", sa.ForeignKey("projects.id"), nullable=False, index=True),
    sa.Column("comparison_id", _Id, nullable=False),  # No foreign key: an acceptance may outlive its comparison.
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("regressions", _Json, nullable=False),
    sa.Column("created_at", _Timestamp, nullable=False),
)

# Allocation peaks that comparisons have profiled, by cache key. They are exact, so unlike times they can be reused.
profiles = sa.Table(
    "profiles",
    metadata,
    sa.Column("key", _Digest, primary_key=True),
    sa.Column("peaks", _Json, nullable=False),
    sa.Column("created_at", _Timestamp, nullable=False),
)

# The queue: a chunk's row goes when its results are committed. Times are by the database's clock.
# A chunk with a `comparison_id` has no jobs. It stands for that measurement, under the head run.
chunks = sa.Table(
    "chunks",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("attempt", sa.Integer, nullable=False),
    sa.Column("worker", sa.Text),
    sa.Column("published_at", sa.Double),
    sa.Column("lease_expires_at", sa.Double),
    sa.Column("comparison_id", sa.ForeignKey("comparisons.id", ondelete="CASCADE")),
    sa.UniqueConstraint("run_id", "number"),
    sqlite_autoincrement=True,
)
