"""Remove old runs, but keep their points in the charts."""

from wavemill.operations.trends.points import keep_trend
from wavemill.store.database import Database
from wavemill.store.pruning import Pruned, Retention, old_runs, remove_runs


def prune(database: Database, retention: Retention) -> Pruned:
    run_ids = [run.id for run in old_runs(database, retention)]
    for run_id in run_ids:
        keep_trend(database, run_id)
    return remove_runs(database, run_ids, retention)
