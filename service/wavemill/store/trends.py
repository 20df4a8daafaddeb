"""What the charts need of each run, kept apart from its jobs so that it is quick to read and outlives them."""

from wavemill.store.database import Database


def keep_trend(database: Database, run_id: int) -> None:
    """Record the run's trend if it has none. Pruning calls this for each run, oldest first, before it removes any."""
