"""Putting jobs back in the queue after their worker or their message was lost."""

import logging
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models.functions import Now

from animestudio.jobs.models import Job, State, Worker
from animestudio.jobs.queues import send, waiting_in
from animestudio.jobs.registry import QUEUES

logger = logging.getLogger(__name__)

# Without a cap, a job that exhausts the memory would take its queue's worker down for ever.
MAX_CRASHES = 5
_SENDING_TIME = timedelta(seconds=2)


def requeue_abandoned(stopped: str = "") -> None:
    """Requeue running jobs whose worker is gone. The crew `stopped` left on purpose, which counts as no crash."""
    abandoned = Job.objects.filter(state=State.RUNNING).exclude(worker__in=Worker.living().values("name"))
    for job in abandoned.defer("params"):
        crashes = job.crashes + (job.worker.partition(":")[0] != stopped)
        outcome: dict[str, Any] = {"state": State.QUEUED, "done": 0, "note": "Starting again"}
        if failed := crashes >= MAX_CRASHES:
            error = f"The worker stopped {crashes} times while running this job. It may be short of memory or disk."
            outcome = {"state": State.FAILED, "error": error}
        with transaction.atomic():
            if not abandoned.filter(pk=job.pk, attempt=job.attempt).change(
                crashes=crashes, seconds_left=None, **outcome
            ):
                continue
            Job.objects.filter(whole=job).delete()  # Nothing waits for its parts now. What they finished has been kept.
        if failed:
            logger.error("Job %s (%s) failed: %s", job.pk, job.kind, error)
        else:
            logger.warning("Job %s (%s) lost its worker, and will start again", job.pk, job.kind)
            send(job)


def explain_waiting() -> None:
    """Say so on each job that no worker can take, and take that back when one comes."""
    served = set(Worker.living().values_list("queue", flat=True))
    for queue in QUEUES:
        note = f"No {queue} worker is running. Whoever runs the studio can start one: worker --queue {queue}"
        waiting = Job.objects.filter(queue=queue, state=State.QUEUED)
        wrong = waiting.filter(note=note) if queue in served else waiting.exclude(note=note)
        if wrong.exists():  # Reading first spares SQLite a write every second.
            wrong.change(note="" if queue in served else note)


def resend_lost() -> None:
    """A job that waits while its queue is empty has lost its message."""
    for queue in QUEUES:
        if waiting_in(queue) == 0:
            waiting = Job.objects.filter(queue=queue, state=State.QUEUED, changed__lt=Now() - _SENDING_TIME)
            for job in waiting.order_by("pk").only("queue", "whole"):
                send(job)
