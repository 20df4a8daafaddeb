"""The Celery settings that the API and the workers share.

A message only tells a worker to claim a chunk, and losing it loses nothing. So messages are acknowledged early and
Celery's own redelivery is off: leases in the database do that job, and do it exactly once.
"""

import os
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from redis.connection import parse_url

from wavemill.model.errors import RequestError

if TYPE_CHECKING:
    from celery import Celery

QUEUE = "wavemill"
COMPILE_CHUNK = "wavemill.compile_chunk"
SOCKET_SECONDS = 5
# Celery lets these override its configuration. Where they are set, they are meant for another application.
_FOREIGN_VARIABLES = ("CELERY_", "FORKED_BY_MULTIPROCESSING", "REMAP_SIGTERM")


def forget_foreign_variables() -> None:
    """Call it before importing Celery, which reads some of them then."""
    for name in list(os.environ):
        if name.startswith(_FOREIGN_VARIABLES):
            del os.environ[name]


def redis_options(broker_url: str) -> dict[str, Any]:
    """The one reading of the URL. Celery's own differs from redis-py's, and checks no certificate."""
    try:
        options: dict[str, Any] = parse_url(broker_url)  # type: ignore[no-untyped-call]
    except ValueError as error:
        raise RequestError(f"WAVEMILL_BROKER_URL: {error}") from error
    if not broker_url.startswith("rediss://"):
        if any(name.startswith("ssl_") for name in options):
            raise RequestError("WAVEMILL_BROKER_URL has options for TLS, so it must start with rediss://")
        return options
    certificate = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if certificate not in ("required", "optional", "none"):
        raise RequestError("WAVEMILL_BROKER_URL: ssl_cert_reqs must be required, optional or none")
    return {"ssl_check_hostname": certificate != "none", **options, "ssl_cert_reqs": certificate}


def _address(options: dict[str, Any]) -> str:
    user, password = (quote(options.get(name, ""), safe="") for name in ("username", "password"))
    host = options.get("host", "localhost")
    place = f"{f'[{host}]' if ':' in host else host}:{options.get('port', 6379)}"
    credentials = f"{user}:{password}@" if user or password else ""
    return f"redis://{credentials}{place}/{options.get('db', 0)}"


def celery_app(broker_url: str) -> "Celery":
    forget_foreign_variables()
    from celery import Celery

    options = redis_options(broker_url)
    app = Celery("wavemill", broker=_address(options), set_as_current=False, fixups=[])
    app.set_default()  # Celery's own default application would import any `celeryconfig` module.
    app.conf.update(
        broker_use_ssl={name: value for name, value in options.items() if name.startswith("ssl_")},
        task_default_queue=QUEUE,
        task_acks_late=False,
        task_ignore_result=True,
        task_publish_retry=False,
        accept_content=["json"],
        worker_prefetch_multiplier=1,
        # Touches only late-acknowledged tasks; left unset, it logs a long warning at every reconnection.
        worker_cancel_long_running_tasks_on_connection_loss=True,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={
            "ack_emulation": False,
            "socket_timeout": SOCKET_SECONDS,
            "socket_connect_timeout": SOCKET_SECONDS,
            "socket_keepalive": True,
        },
    )
    return app
