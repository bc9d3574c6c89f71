"""The pages. What their scripts ask for is in `actions.py`."""

import io
import zipfile
from dataclasses import replace
from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from animestudio.pages import page_of, showing_refusal
from animestudio.pictures.models import Picture
from animestudio.pictures.reader import SUFFIXES
from animestudio.projects.access import requires, user_of
from animestudio.projects.models import Project, Role
from posematch.engine.skeletons import FIGURE, LAYOUTS, PoseError
from posematch.exporting import FORMATS, export_files
from posematch.figures import card, characters_of, figures_in, figures_of
from posematch.listing import SHOWS, Listing
from posematch.sample import undrawn
from posematch.shapes import model_of
from posematch.skeletons import define_skeleton, delete_skeleton, describe, skeletons_of


def _uses(project: Project) -> dict[str, int]:
    """How many figures have each skeleton, most first."""
    return dict(figures_of(project).values_list("skeleton").annotate(count=Count("pk")).order_by("-count"))


def _page(request: HttpRequest, project: Project, name: str, setup: dict[str, Any], **context: Any) -> HttpResponse:
    skeletons = skeletons_of(project.pk)
    setup |= {
        "project": project.pk,
        "root": reverse("posematch:home", args=[project.pk]),
        "canEdit": project.can_edit,
        "skeletons": {key: describe(skeleton) for key, skeleton in skeletons.items()},
    }
    shared = {"project": project, "setup": setup, "here": name, "skeletons": skeletons.values(), "formats": FORMATS}
    return render(request, f"posematch/{name}.html", shared | {"characters": characters_of(project)} | context)


def _bare(picture: Picture) -> dict[str, Any]:
    where = {"id": picture.pk, "thumbnail": picture.thumbnail_url, "image": picture.image_url}
    return {"name": picture.name, "width": picture.width, "height": picture.height, "picture": where, "points": []}


@requires(Role.VIEWER)
def home(request: HttpRequest, project: Project) -> HttpResponse:
    listing = Listing.of(request.GET)
    page = page_of(request, listing.items(project))
    tabs = [(replace(listing, show=show), label) for show, label in SHOWS.items()]
    setup = {
        "cards": [_bare(item) if listing.show == "bare" else card(item) for item in page],
        "listing": listing.query,
        "suffixes": SUFFIXES,
        "drawSample": project.can_edit and undrawn(project).exists(),
    }
    counted = [(tab, label, tab.items(project).count()) for tab, label in tabs]
    return _page(request, project, "library", setup, listing=listing, page=page, tabs=counted)


@requires(Role.VIEWER)
def landmark(request: HttpRequest, project: Project, picture_id: int) -> HttpResponse:
    picture, listing = get_object_or_404(project.pictures, pk=picture_id), Listing.of(request.GET, "")
    before, after = (other and f"../{other.pk}/?{listing.query}" for other in listing.neighbours(project, picture))
    latest = figures_of(project).exclude(picture=None).order_by("-revision").first()
    setup = {
        "drawing": _bare(picture),
        "figures": [card(figure) for figure in figures_in(picture)],
        "before": before,
        "after": after,
        "usualSkeleton": latest.skeleton if latest else FIGURE.key,
    }
    return _page(request, project, "landmark", setup, picture=picture, listing=listing)


@requires(Role.VIEWER)
def search(request: HttpRequest, project: Project) -> HttpResponse:
    source = figures_of(project).filter(key=request.GET.get("like", "")).first()
    return _page(request, project, "search", {"source": source and card(source)})


@requires(Role.VIEWER)
def model(request: HttpRequest, project: Project) -> HttpResponse:
    known = skeletons_of(project.pk)
    skeleton = known.get(request.GET.get("skeleton", "")) or known[next(iter(_uses(project)), FIGURE.key)]
    character, turn = request.GET.get("character", ""), request.GET.get("rotation") != "keep"
    try:
        described, problem = model_of(project, skeleton, character, turn=turn).describe(), ""
    except PoseError as error:
        described, problem = None, str(error)
    chosen = {"skeleton": skeleton, "character": character, "turn": turn, "problem": problem, "model": described}
    return _page(request, project, "model", {"model": described, "skeleton": skeleton.key}, **chosen)


@requires(Role.VIEWER)
def skeletons(request: HttpRequest, project: Project) -> HttpResponse:
    problem = ""
    if request.method == "POST":
        try:
            if not project.can_edit:
                raise PoseError("Only the project’s editors can add a skeleton.")
            define_skeleton(project, request.POST.get("name", ""), request.POST.get("points", "")[:100_000])
            return redirect("posematch:skeletons", project.pk)
        except PoseError as error:
            problem = str(error)
    uses, own = _uses(project), {row.key: row.pk for row in project.skeletons.all()}
    rows = [
        (each, uses.get(key, 0), None if key in LAYOUTS else own[key]) for key, each in skeletons_of(project.pk).items()
    ]
    return _page(request, project, "skeletons", {}, rows=rows, problem=problem)


@requires(Role.EDITOR)
@require_POST
def remove_skeleton(request: HttpRequest, project: Project, skeleton_id: int) -> HttpResponse:
    with showing_refusal(request):
        delete_skeleton(project, user_of(request), get_object_or_404(project.skeletons, pk=skeleton_id))
    return redirect("posematch:skeletons", project.pk)


@requires(Role.VIEWER)
def export_picture(request: HttpRequest, project: Project, picture_id: int) -> HttpResponse:
    picture = get_object_or_404(project.pictures, pk=picture_id)
    with showing_refusal(request):
        files = export_files(figures_in(picture), skeletons_of(project.pk), request.GET.get("format", ""))
        return _download(list(files))
    return redirect("posematch:landmark", project.pk, picture.pk)


def _download(files: list[tuple[str, bytes]]) -> HttpResponse:
    name, stream = files[0][0], io.BytesIO(files[0][1])
    if len(files) > 1:
        name, stream = f"{name}.zip", io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for file in files:
                archive.writestr(*file)
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return HttpResponse(stream.getvalue(), "application/octet-stream", headers=headers)
