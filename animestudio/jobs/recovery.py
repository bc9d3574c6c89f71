"""Putting jobs back in the queue after their worker or their message was lost."""

from datetime import timedelta

import psutil
from django.db.models import Q
from django.db.models.functions import Now

from animestudio.jobs.models import Job, State
from animestudio.jobs.queues import job_runner
from animestudio.jobs.registry import QUEUES
from animestudio.jobs.running import worker_name

# Without a cap, a job that exhausts the memory would take its queue's worker down for ever.
MAX_CRASHES = 5
_SENDING_TIME = timedelta(seconds=2)


def requeue_abandoned(*, crashed: bool = True) -> None:
    """Requeue running jobs whose worker is gone. A deliberate stop is not held against them."""
    for job in Job.objects.filter(state=State.RUNNING).annotate(expired=Q(lease_ends__lt=Now())):
        pid = int(job.worker.rpartition(":")[2])
        if not job.expired and (job.worker != worker_name(pid) or psutil.pid_exists(pid)):
            continue
        # Matching the lease spares a worker that renewed it just now.
        same = Job.objects.filter(pk=job.pk, state=State.RUNNING, attempt=job.attempt, lease_ends=job.lease_ends)
        crashes = job.crashes + crashed
        if crashes >= MAX_CRASHES:
            error = f"The worker stopped {crashes} times while running this job. It may be short of memory."
            same.change(state=State.FAILED, crashes=crashes, error=error, seconds_left=None)
        elif same.change(state=State.QUEUED, crashes=crashes, done=0, note="Starting again", seconds_left=None):
            job_runner(job.queue)(job.pk)


def resend_lost() -> None:
    """A job that waits while its queue is empty has lost its message."""
    for queue in QUEUES:
        runner = job_runner(queue)
        if runner.huey.pending_count() == 0:
            waiting = Job.objects.filter(queue=queue, state=State.QUEUED, changed__lt=Now() - _SENDING_TIME)
            for job_id in waiting.order_by("pk").values_list("pk", flat=True):
                runner(job_id)
