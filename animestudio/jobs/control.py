"""Starting, cancelling and retrying jobs."""

from typing import Any

from django.contrib.auth.models import User

from animestudio.jobs.models import UNFINISHED, Job, State
from animestudio.jobs.queues import send
from animestudio.jobs.registry import JobError, find_task
from animestudio.projects.models import Project

MAX_UNFINISHED = 200


def start_job(project: Project, user: User | None, kind: str, title: str, params: dict[str, Any]) -> Job:
    """Queue a job. Raises JobError if the project already has too many waiting."""
    _check_room(project.pk)
    job = project.jobs.create(user=user, kind=kind, queue=find_task(kind).queue, title=title[:200], params=params)
    send(job)
    return job


def cancel_job(job: Job) -> None:
    """A running job stops at its next progress report, and nothing that it does until then is kept."""
    if not Job.objects.filter(pk=job.pk, state__in=UNFINISHED).change(state=State.CANCELLED, seconds_left=None):
        raise JobError("This job has already ended.")
    Job.objects.filter(whole=job, state__in=UNFINISHED).change(state=State.CANCELLED)


def retry_job(job: Job) -> None:
    _check_room(job.project_id)
    stopped = Job.objects.filter(pk=job.pk, state__in=(State.FAILED, State.CANCELLED))
    if not stopped.change(state=State.QUEUED, crashes=0, error="", done=0, note=""):
        raise JobError("Only a failed or cancelled job can be retried.")
    send(job)


def _check_room(project_id: int) -> None:
    if Job.listed.filter(project_id=project_id, state__in=UNFINISHED).count() >= MAX_UNFINISHED:
        raise JobError(f"This project already has {MAX_UNFINISHED} unfinished jobs. Wait for some, or cancel them.")
