"""Pose search, for pipelines."""

from typing import Annotated, Any, BinaryIO, Literal, cast

from django.shortcuts import get_object_or_404
from ninja import Field, Path, Query, Schema

from animestudio.api.files import Files
from animestudio.api.routing import Call, Routes
from animestudio.api.schemas import Job, Page, Paging, Picture
from animestudio.jobs import models as jobs
from animestudio.projects.models import Project, Role
from animestudio.records import Id, Strict
from posematch import exporting, importing, models, proposals
from posematch.engine.body import body_of
from posematch.engine.skeletons import FIGURE
from posematch.figures import (
    POINTS,
    Crop,
    FigureEdit,
    Key,
    Name,
    Posed,
    delete_figures,
    figures_in,
    figures_of,
    save_figure,
)
from posematch.listing import Listing
from posematch.search import SearchOptions, allowed_by, nearest
from posematch.skeletons import skeletons_of

router = Routes("Poses")


class Skeleton(Schema):
    key: str
    name: str
    points: list[str] = Field(description="Their names, in order.")
    bones: list[tuple[int, int]]
    parts: list[str] = Field(description="What a search can give weights to.")


class Figure(Schema):
    id: int
    key: str
    name: str = Field(description="Its picture’s.")
    picture: Picture | None = Field(description="Null if it was imported without its picture.")
    skeleton: str
    points: list[tuple[float, float, int]] = Field(description=POINTS)
    crop: tuple[float, float, float, float] | None = Field(description="Left, top, right and bottom.")
    character: str
    proposed: bool = Field(description="Whether it still waits for a person to confirm it.")


class Match(Schema):
    figure: Figure
    closeness: Literal["very close", "close", "far", ""]
    mirrored: bool


class Matches(Schema):
    items: list[Match] = Field(description="The closest first.")


class Imported(Schema):
    pictures: list[int] = Field(description="The ids of the pictures among the files.")
    added: int
    known: int = Field(description="Figures that the project had already.")
    pictureless: int
    problems: list[str]


class Landmarks(Posed, Strict):
    character: Name = ""
    crop: Crop | None = None
    proposed: bool = False


class PoseSearch(SearchOptions, Strict):
    pass


class Choice(Strict):
    show: Literal["confirmed", "proposed", "all"] = "confirmed"
    name: str = Field(default="", max_length=200, description="Only pictures whose file name holds this.")
    character: Name = ""

    @property
    def listing(self) -> Listing:
        return Listing("" if self.show == "all" else self.show, self.name, self.character)


class PoseExport(Choice):
    format: Literal[*exporting.FORMATS] = "coco"  # type: ignore[valid-type]


class Proposing(Strict):
    skeleton: Name = FIGURE.key
    character: Name = ""
    pictures: Annotated[list[Id], Field(max_length=proposals.MOST_PROPOSED)] | None = Field(
        default=None, description="Their ids. Left out, it is every picture that has no landmarks."
    )


@router.route("GET /skeletons", Role.VIEWER, Page[Skeleton])
def list_skeletons(request: Call, project: Project, paging: Query[Paging]) -> dict[str, Any]:
    """List the skeletons that poses can have."""
    listed = [
        {"key": key, "name": each.name, "points": each.names, "bones": each.bones, "parts": list(body_of(each).parts)}
        for key, each in skeletons_of(project.pk).items()
    ]
    return paging.page(request, listed)


@router.route("GET /poses", Role.VIEWER, Page[Figure])
def list_poses(request: Call, project: Project, choice: Query[Choice], paging: Query[Paging]) -> dict[str, Any]:
    """List the figures, oldest first."""
    return paging.page(request, choice.listing.figures(project).order_by("pk"))


@router.route("POST /poses/import", Role.EDITOR, Imported)
def import_poses(request: Call, project: Project, file: Files) -> importing.Report:
    """Import pose files and their pictures.

    It reads COCO, OpenPose, ControlNet and .pts files. A bad file is reported, and the rest go in. Importing twice
    adds nothing.
    """
    return importing.import_files(project, [(each.name or "", cast(BinaryIO, each.file)) for each in file])


@router.route("GET /pictures/{int:picture_id}/poses", Role.VIEWER, Page[Figure])
def get_poses(request: Call, project: Project, picture_id: int, paging: Query[Paging]) -> dict[str, Any]:
    """List a picture’s figures."""
    picture = get_object_or_404(project.pictures, pk=picture_id)
    return paging.page(request, figures_in(picture))


@router.route("PUT /pictures/{int:picture_id}/poses/{key}", Role.EDITOR, Figure)
def save_pose(request: Call, project: Project, picture_id: int, key: Path[Key], form: Landmarks) -> models.Figure:
    """Add or replace a figure’s landmarks.

    Choose a key that no other figure in the project has: up to 40 letters, digits, - and _. To confirm a proposal,
    send its points back under its key.
    """
    picture = get_object_or_404(project.pictures, pk=picture_id)
    return save_figure(project, picture, FigureEdit(key=key, **form.model_dump()))


@router.route("DELETE /poses/{int:figure_id}", Role.EDITOR)
def delete_pose(request: Call, project: Project, figure_id: int) -> None:
    """Move a figure to the bin."""
    figure = get_object_or_404(figures_of(project), pk=figure_id)
    delete_figures(project, request.user, figures_of(project).filter(pk=figure.pk))


@router.route("POST /poses/propose", Role.EDITOR, Job, status=202)
def propose_poses(request: Call, project: Project, form: Proposing = Proposing()) -> jobs.Job:
    """Propose landmarks for pictures that have none.

    It learns from the character’s confirmed drawings, or uses the pose model if there are none. The job’s result has
    the number proposed and a list of problems.
    """
    return proposals.start_proposing(project, request.user, form.skeleton, form.character, form.pictures)


@router.route("POST /poses/search", Role.VIEWER, Matches)
def search_poses(request: Call, project: Project, form: PoseSearch) -> dict[str, Any]:
    """Find the figures nearest to a pose.

    The pose’s place and size do not matter.
    """
    return {"items": nearest(project, form, allowed_by(project, form))[0]}


@router.route("POST /poses/export", Role.VIEWER, Job, status=202)
def export_poses(request: Call, project: Project, form: PoseExport = PoseExport()) -> jobs.Job:
    """Export figures.

    COCO gives one JSON file, and the other formats a ZIP.
    """
    return exporting.start_export(project, request.user, form.format, form.listing)
