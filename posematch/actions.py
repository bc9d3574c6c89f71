"""What the pages' scripts ask for. Each answers with JSON, and refuses with `{"error": message}`."""

import base64
from dataclasses import asdict
from typing import Annotated, Any, BinaryIO, Literal, cast

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from pydantic import BaseModel, Field, TypeAdapter

from animestudio import services
from animestudio.actions import action, read_json, sent, sent_file
from animestudio.jobs import start_job
from animestudio.jobs.models import UNFINISHED
from animestudio.pictures.alpha import no_larger
from animestudio.pictures.reader import read_picture
from animestudio.pictures.writer import png_bytes
from animestudio.projects.access import user_of
from animestudio.projects.models import Project, Role
from animestudio.records import Id
from posematch import proposals
from posematch.engine.skeletons import PoseError
from posematch.exporting import start_export
from posematch.figures import (
    FigureEdit,
    Name,
    Posed,
    card,
    change_figures,
    delete_figures,
    figures_of,
    save_figure,
    stored,
)
from posematch.importing import import_files
from posematch.listing import Listing
from posematch.sample import add_sample_figures
from posematch.shapes import complete_pose
from posematch.skeletons import find_skeleton

_PREVIEW_SIDE = 2000

_ids: TypeAdapter[list[int]] = TypeAdapter(Annotated[list[Id], Field(max_length=200)])
_paths: TypeAdapter[dict[str, int]] = TypeAdapter(dict[str, Id])


class Partial(Posed):
    character: Name = ""


class Batch(BaseModel):
    skeleton: Name
    character: Name
    # None is all that are listed.
    pictures: Annotated[list[Id], Field(max_length=proposals.MOST_PROPOSED)] | None = None


class Change(BaseModel):
    action: Literal["confirm", "remove", "name"]
    character: Name = ""


class Choice(BaseModel):
    choice: Annotated[str, Field(max_length=500)]


def _job(request: HttpRequest, project: Project, kind: str, title: str, **params: Any) -> dict[str, Any]:
    return {"job": start_job(project, user_of(request), f"posematch.{kind}", title, params).pk}


@action(Role.EDITOR)
def save(request: HttpRequest, project: Project, picture_id: int) -> dict[str, Any]:
    picture = get_object_or_404(project.pictures, pk=picture_id)
    return {"id": save_figure(project, picture, sent(request, FigureEdit)).pk}


@action(Role.VIEWER)
def complete(request: HttpRequest, project: Project) -> dict[str, Any]:
    asked = sent(request, Partial)
    return {"points": stored(complete_pose(project, *asked.read(project.pk), asked.character))}


@action(Role.EDITOR)
def propose_one(request: HttpRequest, project: Project, picture_id: int) -> dict[str, Any]:
    """The points, or else a job that will give them. Nothing is saved, so that the editor can undo it."""
    picture, asked = get_object_or_404(project.pictures, pk=picture_id), sent(request, FigureEdit)
    skeleton = find_skeleton(project.pk, asked.skeleton)
    if references := proposals.references_of(project, skeleton, asked.character, without=asked.key):
        return {
            "points": stored(proposals.from_references(project, skeleton, references)(picture.pixels(), asked.crop))
        }
    params = {"picture": picture.pk, "skeleton": skeleton.key, "crop": asked.crop}
    return _job(request, project, "first_pose", f"Propose a pose for {picture.name}", **params)


@action(Role.EDITOR)
def propose_many(request: HttpRequest, project: Project) -> dict[str, Any]:
    asked, name = sent(request, Batch), Listing.of(request.GET).name
    job = proposals.start_proposing(project, user_of(request), asked.skeleton, asked.character, asked.pictures, name)
    return {"job": job.pk}


@action(Role.EDITOR)
def change(request: HttpRequest, project: Project) -> dict[str, Any]:
    """Confirm, remove or name every listed figure."""
    asked, listing = sent(request, Change), Listing.of(request.GET)
    if listing.show == "bare":
        raise PoseError("These pictures have no figures.")
    if asked.action == "remove":
        return {"count": delete_figures(project, user_of(request), listing.figures(project))}
    fields: dict[str, Any] = {"proposed": False} if asked.action == "confirm" else {"character": asked.character}
    return {"count": change_figures(project, listing.figures(project), **fields)}


@action(Role.EDITOR)
def import_(request: HttpRequest, project: Project) -> dict[str, Any]:
    files, ids = request.FILES.getlist("file"), read_json(request.POST.get("pictures", "{}"), _paths)
    paths = request.POST.getlist("path")
    names = paths if len(paths) == len(files) else [file.name or "" for file in files]
    pictures = project.pictures.in_bulk(ids.values())
    brought = {path: pictures[pk] for path, pk in ids.items() if pk in pictures}
    return asdict(
        import_files(
            project, [(name, cast(BinaryIO, file.file)) for name, file in zip(names, files, strict=True)], brought
        )
    )


@action(Role.VIEWER)
def export(request: HttpRequest, project: Project) -> dict[str, Any]:
    return {"job": start_export(project, user_of(request), sent(request, Choice).choice, Listing.of(request.GET)).pk}


@action(Role.EDITOR)
def sample(request: HttpRequest, project: Project) -> dict[str, Any]:
    if running := project.jobs.filter(kind="posematch.sample", state__in=UNFINISHED).first():
        return {"job": running.pk}
    if not figures_of(project).exists():
        add_sample_figures(project)
    return _job(request, project, "sample", "Draw the sample poses")


@action(Role.VIEWER)
def cards(request: HttpRequest, project: Project) -> dict[str, Any]:
    return {"cards": [card(figure) for figure in figures_of(project).filter(pk__in=sent(request, _ids)).order_by()]}


@action(Role.VIEWER)
def preview(request: HttpRequest, project: Project) -> dict[str, Any]:
    """A picture to search by, in a form that the browser shows. It is not kept."""
    file = sent_file(request, "picture")
    pixels = no_larger(read_picture(cast(BinaryIO, file.file), file.name), _PREVIEW_SIDE)
    return {"image": "data:image/png;base64," + base64.b64encode(png_bytes(pixels)).decode()}


@action(Role.EDITOR)
def layers(request: HttpRequest, project: Project) -> dict[str, Any]:
    return {"layers": [layer._asdict() for layer in services.cut_layers(project)]}


@action(Role.EDITOR)
def send(request: HttpRequest, project: Project, picture_id: int) -> dict[str, Any]:
    picture = get_object_or_404(project.pictures, pk=picture_id)
    return {"url": services.add_key(project, sent(request, Choice).choice, picture)}
