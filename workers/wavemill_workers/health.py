"""`python -m wavemill_workers.health`: status 0 if a worker with this host's name has a recent heartbeat, else 1."""

import socket
import sys

from wavemill.config.settings import load_settings
from wavemill.model.errors import WavemillError
from wavemill.store.database import Database
from wavemill.store.queue.workers import list_workers


def main() -> None:
    host = socket.gethostname()
    try:
        workers = list_workers(Database(load_settings().database))
    except WavemillError as error:
        sys.exit(str(error))
    if not any(worker.is_alive and worker.name.rpartition(":")[0] == host for worker in workers):
        sys.exit(f"no worker on {host} has a recent heartbeat")


if __name__ == "__main__":
    main()
