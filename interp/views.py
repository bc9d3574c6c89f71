from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from animestudio.projects.access import requires
from animestudio.projects.models import Project, Role


@requires(Role.VIEWER)
def spans(request: HttpRequest, project: Project) -> HttpResponse:
    return render(request, "projects/project_base.html", {"project": project})
