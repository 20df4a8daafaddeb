"""Create the tables for modules, runs, the queue, results and comparisons."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.types import TypeEngine

revision = "0001"
down_revision = None

_Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_Digest = sa.String(64)
_Timestamp = sa.DateTime(timezone=True)


def _array(item: TypeEngine[Any]) -> TypeEngine[Any]:
    return sa.ARRAY(item).with_variant(sa.JSON(), "sqlite")


def upgrade() -> None:
    _create_content_tables()
    _create_results()
    _create_entry_points()
    _create_findings_and_remarks()
    _create_registered_toolchains()
    _create_runs()
    _create_comparisons()
    _create_jobs_and_chunks()


def _create_content_tables() -> None:
    op.create_table(
        "blobs",
        sa.Column("digest", _Digest),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("created_at", _Timestamp, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_blobs"),
    )
    op.create_table(
        "toolchains",
        sa.Column("build", sa.Text),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("compiled", sa.Boolean, nullable=False),
        sa.Column("announced_at", sa.Double),
        sa.PrimaryKeyConstraint("build", name="pk_toolchains"),
    )
    op.create_table(
        "phase_lists",
        sa.Column("digest", _Digest),
        sa.Column("names", _array(sa.Text()), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_phase_lists"),
    )


def _create_results() -> None:
    op.create_table(
        "results",
        sa.Column("key", _Digest),
        sa.Column("build", sa.Text, sa.ForeignKey("toolchains.build", name="fk_results_build")),
        sa.Column("worker", sa.Text),
        sa.Column("created_at", _Timestamp, nullable=False),
        sa.Column("failure", sa.JSON),
        sa.Column("output_digest", _Digest, sa.ForeignKey("blobs.digest", name="fk_results_output_digest")),
        sa.Column("output_bytes", sa.Integer),
        sa.Column("stats_target", sa.Text),
        sa.Column("seconds", sa.Double),
        sa.Column("verify_seconds", sa.Double),
        sa.Column("peak_resident_bytes", sa.BigInteger),
        sa.Column("phase_list", _Digest, sa.ForeignKey("phase_lists.digest", name="fk_results_phase_list")),
        sa.Column("phase_seconds", _array(sa.REAL())),
        sa.Column("phase_instructions_in", _array(sa.Integer())),
        sa.Column("phase_instructions_out", _array(sa.Integer())),
        sa.Column("phase_live_blocks", _array(sa.Integer())),
        sa.Column("phase_peak_bytes", _array(sa.BigInteger())),
        sa.Column("lint_warnings", sa.Integer),
        sa.Column("lint_notes", sa.Integer),
        sa.Column("lint_unchecked", sa.JSON),
        sa.Column("lint_error", sa.Text),
        sa.Column("lint_seconds", sa.Double),
        sa.PrimaryKeyConstraint("key", name="pk_results"),
    )
    op.create_index("ix_results_output_digest", "results", ["output_digest"])


def _create_entry_points() -> None:
    statistics = (
        *("sgprs", "vgprs", "spilled_sgprs", "spilled_vgprs", "scratch_bytes", "lds_bytes", "occupancy"),
        *("instructions", "valu", "salu", "smem", "vmem", "lds", "branch"),
        *("loops", "uniform_branches", "divergent_branches", "cycles"),
    )
    result = sa.ForeignKey("results.key", name="fk_entry_points_result_key", ondelete="CASCADE")
    op.create_table(
        "entry_points",
        sa.Column("result_key", _Digest, result),
        sa.Column("position", sa.Integer, autoincrement=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("stage", sa.Text, nullable=False),
        sa.Column("stats_error", sa.Text),
        sa.Column("verdict", sa.Text),
        sa.Column("reason", sa.Text),
        sa.Column("coverage", sa.Double),
        sa.Column("guilty_pass", sa.Text),
        *(sa.Column(name, sa.BigInteger) for name in statistics),
        sa.PrimaryKeyConstraint("result_key", "position", name="pk_entry_points"),
    )


def _create_findings_and_remarks() -> None:
    op.create_table(
        "findings",
        sa.Column(
            "result_key", _Digest, sa.ForeignKey("results.key", name="fk_findings_result_key", ondelete="CASCADE")
        ),
        sa.Column("position", sa.Integer, autoincrement=False),
        sa.Column("code", sa.Text, nullable=False),
        sa.Column("level", sa.Text, nullable=False),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("offset", sa.Integer, nullable=False),
        sa.Column("instruction", sa.Text, nullable=False),
        sa.Column("source_file", sa.Text),
        sa.Column("source_line", sa.BigInteger),
        sa.Column("causes", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("result_key", "position", name="pk_findings"),
    )
    op.create_table(
        "remarks",
        sa.Column(
            "result_key", _Digest, sa.ForeignKey("results.key", name="fk_remarks_result_key", ondelete="CASCADE")
        ),
        sa.Column("position", sa.Integer, autoincrement=False),
        sa.Column("pass_name", sa.Text, nullable=False),
        sa.Column("applied", sa.Boolean, nullable=False),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("subject", sa.Text),
        sa.Column("source_file", sa.Text),
        sa.Column("source_line", sa.BigInteger),
        sa.PrimaryKeyConstraint("result_key", "position", name="pk_remarks"),
    )


def _create_registered_toolchains() -> None:
    op.create_table(
        "registered_toolchains",
        sa.Column("id", _Id),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column(
            "digest", _Digest, sa.ForeignKey("blobs.digest", name="fk_registered_toolchains_digest"), nullable=False
        ),
        sa.Column("flags", sa.JSON, nullable=False),
        sa.Column("created_at", _Timestamp, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_registered_toolchains"),
        sa.UniqueConstraint("key", name="uq_registered_toolchains_key"),
    )


def _create_runs() -> None:
    op.create_table(
        "projects",
        sa.Column("id", _Id),
        sa.Column("name", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_projects"),
        sa.UniqueConstraint("name", name="uq_projects_name"),
    )
    op.create_table(
        "runs",
        sa.Column("id", _Id, primary_key=True),
        sa.Column("project_id", _Id, sa.ForeignKey("projects.id", name="fk_runs_project_id"), nullable=False),
        sa.Column("commit", sa.Text, nullable=False),
        sa.Column("env", sa.Text),
        sa.Column("targets", sa.JSON, nullable=False),
        sa.Column("target_definitions", sa.JSON, nullable=False),
        sa.Column("passes", sa.JSON),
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
        sa.Column("ancestors", sa.JSON),
        sa.Column("toolchain", sa.Text, sa.ForeignKey("registered_toolchains.key", name="fk_runs_toolchain")),
        sa.PrimaryKeyConstraint("id", name="pk_runs"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_runs_commit", "runs", ["commit"])
    op.create_index("ix_runs_project_id_id", "runs", ["project_id", "id"])


def _create_comparisons() -> None:
    sides = ("base_run_id", "head_run_id")
    op.create_table(
        "comparisons",
        sa.Column("id", _Id, primary_key=True),
        *(
            sa.Column(
                side, _Id, sa.ForeignKey("runs.id", name=f"fk_comparisons_{side}", ondelete="CASCADE"), nullable=False
            )
            for side in sides
        ),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("policy", sa.JSON, nullable=False),
        sa.Column("exact", sa.JSON, nullable=False),
        sa.Column("measured", sa.JSON),
        sa.Column("created_at", _Timestamp, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_comparisons"),
        sqlite_autoincrement=True,
    )
    for side in sides:
        op.create_index(f"ix_comparisons_{side}", "comparisons", [side])
    op.create_table(
        "acceptances",
        sa.Column("id", _Id),
        sa.Column("project_id", _Id, sa.ForeignKey("projects.id", name="fk_acceptances_project_id"), nullable=False),
        sa.Column("comparison_id", _Id, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("regressions", sa.JSON, nullable=False),
        sa.Column("created_at", _Timestamp, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_acceptances"),
    )
    op.create_index("ix_acceptances_project_id", "acceptances", ["project_id"])
    op.create_table(
        "profiles",
        sa.Column("key", _Digest),
        sa.Column("peaks", sa.JSON, nullable=False),
        sa.Column("created_at", _Timestamp, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_profiles"),
    )


def _create_jobs_and_chunks() -> None:
    op.create_table(
        "jobs",
        sa.Column("run_id", _Id, sa.ForeignKey("runs.id", name="fk_jobs_run_id", ondelete="CASCADE")),
        sa.Column("id", sa.Integer, autoincrement=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("output_name", sa.Text, nullable=False),
        sa.Column("input_digest", _Digest, sa.ForeignKey("blobs.digest", name="fk_jobs_input_digest")),
        sa.Column("input_bytes", sa.Integer),
        sa.Column("input_format", sa.Text),
        sa.Column("env", sa.Text),
        sa.Column("target", sa.Text),
        sa.Column("chunk_number", sa.Integer),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("cached", sa.Boolean, nullable=False),
        sa.Column("result_key", _Digest, sa.ForeignKey("results.key", name="fk_jobs_result_key")),
        sa.PrimaryKeyConstraint("run_id", "id", name="pk_jobs"),
        sa.UniqueConstraint("run_id", "name", "target", name="uq_jobs_run_id_name_target"),
    )
    op.create_index("ix_jobs_input_digest", "jobs", ["input_digest"])
    op.create_index("ix_jobs_result_key", "jobs", ["result_key"])
    op.create_index("ix_jobs_run_id_chunk_number", "jobs", ["run_id", "chunk_number"])
    op.create_table(
        "chunks",
        sa.Column("id", _Id, primary_key=True),
        sa.Column("run_id", _Id, sa.ForeignKey("runs.id", name="fk_chunks_run_id", ondelete="CASCADE"), nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("worker", sa.Text),
        sa.Column("published_at", sa.Double),
        sa.Column("lease_expires_at", sa.Double),
        sa.Column(
            "comparison_id", _Id, sa.ForeignKey("comparisons.id", name="fk_chunks_comparison_id", ondelete="CASCADE")
        ),
        sa.PrimaryKeyConstraint("id", name="pk_chunks"),
        sa.UniqueConstraint("run_id", "number", name="uq_chunks_run_id_number"),
        sqlite_autoincrement=True,
    )
