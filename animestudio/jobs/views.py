from collections.abc import Callable
from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from animestudio.jobs.control import cancel_job, retry_job
from animestudio.jobs.models import Job, State, Worker
from animestudio.jobs.registry import JobError
from animestudio.projects.access import requires
from animestudio.projects.models import Project, Role
from animestudio.storage.sending import send_stored


@requires(Role.VIEWER)
def job_list(request: HttpRequest, project: Project) -> HttpResponse:
    return render(request, "jobs/list.html", {"project": project, "workers": _workers_for(project)})


def _workers_for(project: Project) -> list[dict[str, Any]]:
    """Another project's job is shown only as work."""
    running = Job.objects.filter(state=State.RUNNING).values_list("worker", "project_id", "title")
    doing = {
        worker: title if whose == project.pk else "Working for another project" for worker, whose, title in running
    }
    return [{"worker": worker, "doing": doing.get(worker.name)} for worker in Worker.living()]


@requires(Role.VIEWER)
def download(request: HttpRequest, project: Project, job_id: int) -> FileResponse:
    job = get_object_or_404(project.jobs.exclude(output_name=""), pk=job_id, state=State.DONE)
    return send_stored(job.stored_output, download_as=job.output_name)


@requires(Role.EDITOR)
@require_POST
def cancel(request: HttpRequest, project: Project, job_id: int) -> JsonResponse:
    return _apply(cancel_job, project, job_id)


@requires(Role.EDITOR)
@require_POST
def retry(request: HttpRequest, project: Project, job_id: int) -> JsonResponse:
    return _apply(retry_job, project, job_id)


def _apply(action: Callable[[Job], None], project: Project, job_id: int) -> JsonResponse:
    job = get_object_or_404(project.jobs, pk=job_id)
    try:
        action(job)
    except JobError as error:
        return JsonResponse({"error": str(error)}, status=409)
    job.refresh_from_db()
    return JsonResponse(job.snapshot())
