from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from animestudio.bin import moving
from animestudio.bin.models import KEPT
from animestudio.pages import page_of, showing_refusal
from animestudio.projects.access import requires
from animestudio.projects.models import Project, Role

PAGE_SIZE = 100


@requires(Role.VIEWER)
def contents(request: HttpRequest, project: Project) -> HttpResponse:
    page = page_of(request, project.deletions.select_related("user"), PAGE_SIZE)
    return render(request, "bin/contents.html", {"project": project, "page": page, "days": KEPT.days})


@requires(Role.EDITOR)
@require_POST
def restore(request: HttpRequest, project: Project, deletion_id: int) -> HttpResponse:
    deletion = get_object_or_404(project.deletions, pk=deletion_id)
    with showing_refusal(request):
        moving.restore(project, deletion)
        messages.success(request, f"Restored “{deletion}”.")
    return redirect("bin:contents", project.pk)


@requires(Role.OWNER)
@require_POST
def empty(request: HttpRequest, project: Project, newest: int) -> HttpResponse:
    """Up to the newest thing that the owner was shown, so that what someone has deleted since is spared."""
    moving.delete_for_good(project, project.deletions.filter(pk__lte=newest))
    messages.success(request, "Emptied the bin.")
    return redirect("bin:contents", project.pk)
