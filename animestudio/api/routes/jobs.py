from collections.abc import Callable
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Query
from ninja.errors import HttpError

from animestudio.api.routing import Call, Routes
from animestudio.api.schemas import Job, Page, Paging
from animestudio.api.waiting import NotYet, Wait
from animestudio.jobs import JobError, control, models
from animestudio.jobs.models import State
from animestudio.projects.models import Project, Role
from animestudio.storage.sending import send_stored

router = Routes("Jobs")


@router.route("GET /jobs", Role.VIEWER, Page[Job])
def list_jobs(request: Call, project: Project, paging: Query[Paging], state: State | None = None) -> dict[str, Any]:
    """List the jobs, newest first."""
    jobs = project.jobs.defer("params")
    return paging.page(request, jobs.filter(state=state) if state else jobs)


@router.route("GET /jobs/{int:job_id}", Role.VIEWER, Job)
def get_job(request: Call, project: Project, job_id: int, wait: Wait = 0) -> models.Job | NotYet:
    """Read a job, or wait for it.

    With wait, the answer comes as soon as the job ends. If the time runs out first, it is still queued or running.
    """
    job = get_object_or_404(project.jobs, pk=job_id)
    return NotYet.of(request, job, wait) or job


@router.route("GET /jobs/{int:job_id}/download", Role.VIEWER, file="application/octet-stream")
def download_job(request: Call, project: Project, job_id: int, wait: Wait = 0) -> HttpResponseBase:
    """Download the file that a job made.

    The answer is 409 while the job is unfinished, so ask again, and 410 with the cause if no file will come.
    """
    job = get_object_or_404(project.jobs, pk=job_id)
    if job.state == State.DONE and job.output_name:
        return send_stored(job.stored_output, download_as=job.output_name)
    if later := NotYet.of(request, job, wait):
        return later
    if job.state in models.UNFINISHED:
        raise HttpError(409, f"The job is still {job.state}.")
    raise HttpError(410, job.error or f"The job is {job.state}, and has no file.")


@router.route("POST /jobs/{int:job_id}/cancel", Role.EDITOR, Job)
def cancel_job(request: Call, project: Project, job_id: int) -> models.Job:
    """Cancel a job."""
    return _changed(control.cancel_job, get_object_or_404(project.jobs, pk=job_id))


@router.route("POST /jobs/{int:job_id}/retry", Role.EDITOR, Job)
def retry_job(request: Call, project: Project, job_id: int) -> models.Job:
    """Run a failed or cancelled job again."""
    return _changed(control.retry_job, get_object_or_404(project.jobs, pk=job_id))


def _changed(change: Callable[[models.Job], None], job: models.Job) -> models.Job:
    try:
        change(job)
    except JobError as error:
        raise HttpError(409, str(error)) from None
    job.refresh_from_db()
    return job
