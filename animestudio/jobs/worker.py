"""A worker: warms up, then runs one queue's jobs one at a time."""

import logging
import time
from threading import Event, Thread

from django.db import DatabaseError
from huey.consumer import Worker

from animestudio.jobs.queues import job_runner
from animestudio.jobs.registry import Queue, run_warm_ups
from animestudio.jobs.running import LEASE, renew_leases

logger = logging.getLogger(__name__)

_POLL_S = 0.05


def work(queue: Queue) -> None:
    run_warm_ups(queue)
    Thread(target=_keep_leases, daemon=True).start()
    worker = Worker(job_runner(queue).huey, Event(), default_delay=_POLL_S, max_delay=_POLL_S, backoff=1)
    while True:
        worker.loop()


def _keep_leases() -> None:
    while True:
        time.sleep(LEASE.total_seconds() / 6)
        try:
            renew_leases()
        except DatabaseError:
            logger.exception("Could not renew the lease")
