"""The Celery settings that the API and the workers share.

A message only tells a worker to claim a chunk, and losing it loses nothing. So messages are acknowledged early and
Celery's own redelivery is off: leases in the database do that job, and do it exactly once.
"""

from celery import Celery

QUEUE = "wavemill"
COMPILE_CHUNK = "wavemill.compile_chunk"
SOCKET_SECONDS = 5


def celery_app(broker_url: str) -> Celery:
    app = Celery("wavemill", broker=broker_url, set_as_current=False)
    app.conf.update(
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
