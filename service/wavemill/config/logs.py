"""The log of a server or a worker, on standard error. Ids go into a record's `extra`."""

import logging
from typing import Literal

from structlog import dev, processors, stdlib
from structlog.typing import EventDict, Processor

from wavemill.model.text import printable


def configure_logging(log_format: Literal["text", "json"]) -> None:
    renderer: list[Processor] = [processors.JSONRenderer()]
    if log_format == "text":
        renderer = [_escape, dev.ConsoleRenderer(colors=False, pad_event_to=0, pad_level=False, repr_native_str=True)]
    handler = logging.StreamHandler()
    handler.setFormatter(
        stdlib.ProcessorFormatter(
            processors=[
                stdlib.ExtraAdder(),
                stdlib.add_log_level,
                stdlib.add_logger_name,
                processors.TimeStamper(fmt="iso"),
                processors.format_exc_info,
                stdlib.ProcessorFormatter.remove_processors_meta,
                *renderer,
            ]
        )
    )
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("wavemill", "wavemill_workers"):
        logging.getLogger(package).setLevel(logging.INFO)


def _escape(_logger: object, _level: str, record: EventDict) -> EventDict:
    """Messages quote users' text, which must not pass for a record of its own. The renderer escapes the ids."""
    record["event"] = printable(record["event"])
    if "exception" in record:
        record["exception"] = "\n".join(f"    {printable(line)}" for line in record["exception"].split("\n"))
    return record
