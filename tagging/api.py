"""Tagging, for pipelines."""

from datetime import datetime
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Schema

from animestudio.api.files import Files, parcel_of
from animestudio.api.routing import Call, Routes
from animestudio.api.schemas import Job, Page, Paging, Picture
from animestudio.jobs import models as jobs
from animestudio.projects.models import Project, Role
from animestudio.records import Id
from tagging import decisions, exporting, importing, reviewing, searching, versions
from tagging.engine.basics import TaggingError
from tagging.engine.names import Category
from tagging.engine.query import LONGEST_QUERY
from tagging.forms import ExportForm, Form, GridForm, Names, Place, TrainingForm
from tagging.models import Version
from tagging.suggesting import suggestions_for
from tagging.vocabulary import desk_of, vocabulary_of

router = Routes("Tags")

Search = Annotated[str, Query(max_length=LONGEST_QUERY, description="As on the Tags page. Empty finds all.")]
Suggested = Annotated[bool, Query(description="Count the model’s word wherever people have given none.")]


class Tag(Schema):
    name: str
    category: Category
    count: int = Field(description="The pictures that were given it directly.")
    parents: list[str]


class Suggestion(Schema):
    tag: str
    probability: float


class Tagged(Schema):
    picture: Picture
    tags: list[str] = Field(description="What people gave it, and all that this implies.")
    refused: list[str] = Field(description="What people said that it does not have.")
    suggestions: list[Suggestion] = Field(description="What the model in use would add, likeliest first.")


class Tagger(Schema):
    id: int
    number: int
    created: datetime
    ready: bool
    in_use: bool
    wd: str = Field(description="The name of a WD tagger. Empty for a model trained here.")
    taught: int = Field(description="The pictures that it was trained on.")
    overall: dict[str, float | None] = Field(description="Its scores on the pictures held out, such as mAP.")

    @staticmethod
    def resolve_in_use(version: Version) -> bool:
        return desk_of(version.project).version_id == version.pk


class WholeTags(Form):
    tags: Names = Field(description="All of its tags. New names become new tags.")
    refused: Names = Field([], description="Tags that it does not have, and that are not to be suggested.")


class Suggesting(Form):
    model: Id | None = Field(default=None, description="The id of a model to put in use.")
    wd: Place | None = Field(default=None, description="Or the name of a WD tagger to put in use.")


class Recorded(Schema):
    change: int = Field(description="Its entry in the history, where it can be reverted.")


@router.route("GET /tags", Role.VIEWER, Page[Tag])
def list_tags(request: Call, project: Project, paging: Query[Paging]) -> dict[str, Any]:
    """List the tags, by name."""
    known, parents = vocabulary_of(project), dict[int, list[str]]()
    for child, parent in known.links:
        parents.setdefault(child, []).append(known.names[parent])
    rows = project.tags.filter(retired=False).order_by("name").values("pk", "name", "category", "count")
    return paging.page(request, rows, lambda tags: [tag | {"parents": parents.get(tag["pk"], [])} for tag in tags])


@router.route("POST /tags/import", Role.EDITOR, Job, status=202)
def import_tags(request: Call, project: Project, file: Files) -> jobs.Job:
    """Import pictures and their tags.

    Send pictures with sidecars or a table, or pictures alone. The job’s result has a summary and a list of problems.
    """
    return importing.start_import(project, request.user, parcel_of(project, file))


@router.route("POST /tags/train", Role.EDITOR, Job, status=202)
def train_tagger(request: Call, project: Project, form: TrainingForm = TrainingForm()) -> jobs.Job:
    """Train a model on the project’s tags.

    It learns the most used tags of the categories, up to most, that at least fewest pictures have. Unless it scores
    below the model in use, it is put in use and suggests tags for every picture.
    """
    return versions.start_training(project, request.user, form)


@router.route("GET /tags/models", Role.VIEWER, Page[Tagger])
def list_taggers(request: Call, project: Project, paging: Query[Paging]) -> dict[str, Any]:
    """List the models, newest first."""
    return paging.page(request, project.taggers.defer("report", "curve"))


@router.route("POST /tags/suggest", Role.EDITOR, Job, status=202)
def suggest_tags(request: Call, project: Project, form: Suggesting = Suggesting()) -> jobs.Job:
    """Suggest tags for every picture.

    With no body, the model in use does it. Suggestions never change what people have decided.
    """
    if form.wd and form.model is not None:
        raise TaggingError("Give a model or a WD tagger, not both.")
    if form.wd:
        return versions.start_wd(project, request.user, form.wd)
    if form.model is not None:
        return versions.start_survey(project, request.user, get_object_or_404(project.taggers, pk=form.model))
    if not desk_of(project).version_id:
        raise TaggingError("No model is in use. Train one, or name a WD tagger.")
    return versions.start_survey(project, request.user, None)


@router.route("GET /tags/search", Role.VIEWER, Page[Tagged])
def search_tags(
    request: Call, project: Project, paging: Query[Paging], query: Search = "", suggested: Suggested = False
) -> dict[str, Any]:
    """Find pictures by their tags, oldest first.

    A tag finds its descendants too.
    """
    found = searching.search(project, query, suggested=suggested).tolist()
    return paging.page(request, found, lambda pictures: _described(project, pictures))


@router.route("GET /pictures/{int:picture_id}/tags", Role.VIEWER, Tagged)
def get_tags(request: Call, project: Project, picture_id: int) -> dict[str, Any]:
    """Read a picture’s tags and suggestions."""
    return _described(project, [get_object_or_404(project.pictures, pk=picture_id).pk])[0]


@router.route("PUT /pictures/{int:picture_id}/tags", Role.REVIEWER, Tagged)
def set_tags(request: Call, project: Project, picture_id: int, form: WholeTags) -> dict[str, Any]:
    """Replace a picture’s tags.

    This counts as a review: the picture leaves the queue, and training takes every other tag to be absent from it.
    """
    decisions.enlist(project)
    entry = get_object_or_404(project.tag_entries, pk=picture_id)
    reviewing.replace_tags(project, request.user, entry, form.tags, form.refused)
    return get_tags(request, project, picture_id)


@router.route("POST /tags/decide", Role.REVIEWER, Recorded)
def decide_tag(request: Call, project: Project, form: GridForm) -> dict[str, Any]:
    """Give one tag to some pictures, and refuse it to others.

    yes and no are picture ids. The pictures’ other tags stay as they are.
    """
    return {"change": reviewing.save_grid(project, request.user, form).pk}


@router.route("POST /tags/export", Role.VIEWER, Job, status=202)
def export_tags(request: Call, project: Project, form: ExportForm) -> jobs.Job:
    """Export tags as a ZIP.

    It covers the pictures that query finds. suggested adds the model’s tags, and pictures adds the files themselves.
    """
    return exporting.start_export(project, request.user, form)


def _described(project: Project, ids: list[int]) -> list[dict[str, Any]]:
    shown, guesses = searching.tags_shown(project, ids, suggested=True), suggestions_for(project, ids)
    names, verdicts = vocabulary_of(project).names, decisions.verdicts_of(ids)
    return [
        {
            "picture": picture,
            "tags": sorted(names[tag] for tag in shown[pk][0] if tag in names),
            "refused": sorted(names[tag] for tag, verdict in verdicts[pk].items() if verdict < 0 and tag in names),
            "suggestions": [
                {"tag": names[tag], "probability": guesses[pk][tag].probability}
                for tag in sorted(
                    shown[pk][1] & names.keys() & guesses[pk].keys(),
                    key=lambda tag: (-guesses[pk][tag].probability, names[tag]),
                )
            ],
        }
        for pk, picture in sorted(project.pictures.in_bulk(ids).items())
    ]
