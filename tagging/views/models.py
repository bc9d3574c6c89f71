"""Models, clusters and the dashboard."""

from typing import Any

import numpy as np
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from animestudio.actions import action, sent
from animestudio.projects.access import requires, user_of
from animestudio.projects.models import Project, Role
from animestudio.storage.sending import send_stored
from tagging import dashboard as figures
from tagging import versions
from tagging.engine.basics import FILE
from tagging.engine.lesson import MOST_TAGS
from tagging.engine.names import Category
from tagging.engine.tree import lineage
from tagging.forms import DEFAULT_WD, SettingsForm, SurveyForm, TrainingForm, WdForm
from tagging.models import Desk, Version
from tagging.suggesting import atlas_of
from tagging.views.common import number, show
from tagging.vocabulary import desk_of, vocabulary_of


@requires(Role.VIEWER)
def page(request: HttpRequest, project: Project) -> HttpResponse:
    listed, desk = list(project.taggers.select_related("job", "user").defer("report", "curve")), desk_of(project)
    by_number = {version.number: version for version in listed}
    chosen = by_number.get(number(request, "model") or 0) or next(iter(listed), None)
    rivals = [version for version in listed if version.taught and version != chosen]
    rival = by_number.get(number(request, "against") or 0, desk.version)
    rival = rival if rival in rivals else next(iter(rivals), None)
    return show(
        request,
        project,
        "models",
        versions=listed,
        desk=desk,
        chosen=chosen,
        rivals=rivals,
        rival=rival,
        comparison=chosen and chosen.taught and rival and versions.compare(rival, chosen),
        form=next((TrainingForm.stored(version.options) for version in listed if version.taught), TrainingForm()),
        categories=list(Category),
        most_tags=MOST_TAGS,
        default_wd=DEFAULT_WD,
    )


@requires(Role.VIEWER)
def curve(request: HttpRequest, project: Project, version_id: int) -> JsonResponse:
    return JsonResponse({"curve": get_object_or_404(project.taggers.only("curve", "project"), pk=version_id).curve})


@requires(Role.VIEWER)
def download(request: HttpRequest, project: Project, version_id: int) -> FileResponse:
    if not (version := _version(project, version_id)).taught:
        raise Http404
    return send_stored(f"{version.stored_folder}/{FILE}", download_as=FILE)


@action(Role.EDITOR)
def choose(request: HttpRequest, project: Project) -> dict[str, Any]:
    """The tags that these settings would train."""
    known, choice = vocabulary_of(project), sent(request, TrainingForm).choice
    return {"tags": [known.names[tag] for tag in versions.chosen_tags(project, known, choice)]}


@action(Role.EDITOR)
def train(request: HttpRequest, project: Project) -> dict[str, Any]:
    return versions.start_training(project, user_of(request), sent(request, TrainingForm)).snapshot()


@action(Role.EDITOR)
def start_wd(request: HttpRequest, project: Project) -> dict[str, Any]:
    return versions.start_wd(project, user_of(request), sent(request, WdForm).name).snapshot()


@action(Role.EDITOR)
def survey(request: HttpRequest, project: Project) -> dict[str, Any]:
    return versions.start_survey(project, user_of(request), None, sent(request, SurveyForm).backbone).snapshot()


@action(Role.EDITOR)
def use(request: HttpRequest, project: Project, version_id: int) -> dict[str, Any]:
    return versions.start_survey(project, user_of(request), _version(project, version_id)).snapshot()


@action(Role.EDITOR)
def remove(request: HttpRequest, project: Project, version_id: int) -> None:
    versions.remove(project, user_of(request), _version(project, version_id))


def _version(project: Project, version_id: int) -> Version:
    return get_object_or_404(project.taggers, pk=version_id)


@requires(Role.VIEWER)
def clusters(request: HttpRequest, project: Project) -> HttpResponse:
    if not (atlas := atlas_of(project)):
        return show(request, project, "clusters", default_backbone=TrainingForm().backbone)
    known, above = vocabulary_of(project), lineage(atlas.parents)
    rows: list[dict[str, Any]] = []
    for node in sorted(range(len(above)), key=lambda each: np.flatnonzero(above[each]).tolist()):
        members, tags = atlas.members(node), (known.living(tag) for tag in atlas.tags[atlas.homes == node].tolist())
        rows.append(
            {
                "node": node,
                "parent": int(atlas.parents[node]),
                "depth": range(above[node].sum() - 1),
                "size": len(members),
                "gain": float(atlas.gains[node]),
                "labels": [known.names[tag] for tag in tags if tag],
                # From the more typical half, but spread through it, so that the strip is not eight near copies.
                "examples": members[: max(8, len(members) // 2) : max(1, len(members) // 16)][:8].tolist(),
            }
        )
    pictures = project.pictures.in_bulk([pk for row in rows for pk in row["examples"]])
    for row in rows:
        row["examples"] = [pictures[pk] for pk in row["examples"]]
    return show(request, project, "clusters", rows=rows, desk=desk_of(project))


@requires(Role.VIEWER)
def dashboard(request: HttpRequest, project: Project) -> HttpResponse:
    desk, trained = desk_of(project), list(project.taggers.filter(taught__gt=0).defer("report", "curve"))
    tags = desk.version.report["tags"] if desk.version and desk.version.report else []
    return show(
        request,
        project,
        "dashboard",
        desk=desk,
        progress=figures.progress(project),
        team=figures.team(project),
        weakest=sorted((tag for tag in tags if tag["AP"] is not None), key=lambda tag: tag["AP"])[:10],
        trained=trained[:10],
        learning=sorted(
            ({"pictures": each.taught, **each.overall} for each in trained[::-1]), key=lambda p: p["pictures"]
        ),
    )


@action(Role.EDITOR)
def settings(request: HttpRequest, project: Project) -> None:
    Desk.objects.filter(pk=desk_of(project).pk).update(**sent(request, SettingsForm).model_dump())
