from typing import Any

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from animestudio.actions import action, sent_file
from animestudio.database import release_connection
from animestudio.pages import never_changes, page_of, send_png, showing_refusal
from animestudio.pictures.library import add_picture, delete_pictures
from animestudio.pictures.reader import FORMAT_NAMES, MAX_SIDE
from animestudio.projects.access import requires, user_of
from animestudio.projects.models import Project, Role
from animestudio.storage.sending import send_stored
from animestudio.words import counted

PAGE_SIZE = 120


@requires(Role.VIEWER)
def library(request: HttpRequest, project: Project) -> HttpResponse:
    name = request.GET.get("name", "").strip()[:200]
    page = page_of(request, project.pictures.filter(name__icontains=name), PAGE_SIZE)
    context = {"project": project, "page": page, "name": name, "formats": FORMAT_NAMES, "max_side": f"{MAX_SIDE:,}"}
    return render(request, "pictures/library.html", context)


@action(Role.EDITOR)
def upload(request: HttpRequest, project: Project) -> dict[str, Any]:
    given = sent_file(request, "picture")
    picture = add_picture(project, given, given.name or "")
    fields = ("id", "name", "width", "height", "thumbnail_url", "image_url")
    return {field: getattr(picture, field) for field in fields}


@requires(Role.EDITOR)
@require_POST
def delete(request: HttpRequest, project: Project) -> HttpResponse:
    chosen = list(project.pictures.filter(sha256__in=request.POST.getlist("picture")[:PAGE_SIZE]))
    with showing_refusal(request):
        delete_pictures(project, user_of(request), chosen)
        messages.success(request, f"Moved {counted(len(chosen), 'picture')} to the bin.")
    place = {name: value for name in ("name", "page") if (value := request.POST.get(name))}
    return redirect(reverse("pictures:library", args=[project.pk], query=place))


@requires(Role.VIEWER)
def file(request: HttpRequest, project: Project, sha256: str) -> FileResponse:
    picture = get_object_or_404(project.pictures, sha256=sha256)
    return send_stored(picture.stored_file, download_as=picture.name)


@requires(Role.VIEWER)
@never_changes
def image(request: HttpRequest, project: Project, sha256: str) -> HttpResponse:
    picture = get_object_or_404(project.pictures, sha256=sha256)
    release_connection()
    return send_png(picture.pixels())


@requires(Role.VIEWER)
@never_changes
def thumbnail(request: HttpRequest, project: Project, sha256: str) -> FileResponse:
    return send_stored(get_object_or_404(project.pictures, sha256=sha256).stored_thumbnail)
