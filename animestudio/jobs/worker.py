"""A worker: warms up, then runs one queue's jobs one at a time."""

import logging
import os
import time

from django.db import DatabaseError, close_old_connections

from animestudio.jobs.models import Job, State
from animestudio.jobs.queues import receive
from animestudio.jobs.registry import Queue, run_warm_ups
from animestudio.jobs.running import Run, claim

logger = logging.getLogger(__name__)

_POLL_S = 0.05


def work(queue: Queue, crew: str) -> None:
    """If the database fails during a job, the worker ends. Its crew then replaces it, and the job runs again."""
    run_warm_ups(queue)
    name, trouble = f"{crew}:{os.getpid()}", ""
    while True:
        try:
            if trouble:  # A claim may have gone through, though its answer was lost.
                Job.objects.filter(worker=name, state=State.RUNNING).change(state=State.QUEUED)
            job_id = receive(queue)
            job, trouble = job_id and claim(job_id, name), ""
        except Exception as error:  # noqa: BLE001 (the database and Redis fail in many ways, and come back)
            if trouble != (trouble := repr(error)):
                logger.error("Cannot take a job, and will keep trying: %s", trouble)
            close_old_connections()
            time.sleep(1)
            continue
        if job:
            try:
                Run(job).execute()
            except DatabaseError as error:
                raise SystemExit(f"The database failed during job {job.pk}: {error!r}") from None
            close_old_connections()
        elif job_id is None:
            time.sleep(_POLL_S)
