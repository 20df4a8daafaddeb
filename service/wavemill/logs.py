"""The log of a server or a worker. Ids go into a record's `extra`."""

import logging
from typing import Literal


def configure_logging(log_format: Literal["text", "json"]) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    for package in ("wavemill", "wavemill_workers"):
        logging.getLogger(package).setLevel(logging.INFO)
