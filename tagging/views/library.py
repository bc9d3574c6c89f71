"""Searching, importing and exporting."""

from typing import Any
from uuid import UUID

import numpy as np
from django.http import HttpRequest, HttpResponse

from animestudio.actions import action, sent
from animestudio.jobs import start_job
from animestudio.jobs.models import UNFINISHED
from animestudio.pages import page_of
from animestudio.projects.access import requires, user_of
from animestudio.projects.models import Project, Role
from tagging import exporting, importing, searching
from tagging.engine.basics import TaggingError
from tagging.forms import ExportForm
from tagging.sample import COUNT, SAMPLE
from tagging.views.common import number, show
from tagging.vocabulary import desk_of, vocabulary_of


@requires(Role.VIEWER)
def home(request: HttpRequest, project: Project) -> HttpResponse:
    query, suggested, problem = request.GET.get("q", ""), "suggested" in request.GET, ""
    like, node = project.pictures.filter(pk=number(request, "like") or 0).first(), number(request, "cluster")
    try:
        found = searching.search(project, query, suggested=suggested)[::-1]  # The newest first.
        if like:
            found = searching.similar(project, like.pk, found)
        elif node is not None:
            members = searching.cluster(project, node)
            found = members[np.isin(members, found)]
    except TaggingError as error:
        found, problem = np.empty(0, np.int64), str(error)
    page = page_of(request, range(len(found)))
    ids, known = found[list(page)].tolist(), vocabulary_of(project)
    pictures, tags = project.pictures.in_bulk(ids), searching.tags_shown(project, ids, suggested=suggested)

    def listed(chosen: set[int]) -> list[str]:
        """The most specific first."""
        implied = known.hierarchy.ancestors(chosen)
        return [name for _, name in sorted((tag in implied, known.names[tag]) for tag in chosen if tag in known.names)]

    return show(
        request,
        project,
        "home",
        cards=[{"picture": pictures[pk], "tags": listed(tags[pk][0]), "suggested": listed(tags[pk][1])} for pk in ids],
        page=page,
        query=query,
        suggested=suggested,
        like=like,
        cluster=node,
        problem=problem,
        desk=desk_of(project),
        mapped=bool(desk_of(project).survey),
        untagged=not project.tags.filter(count__gt=0).exists(),
        sample_count=COUNT,
    )


@action(Role.EDITOR)
def start_import(request: HttpRequest, project: Project, parcel: UUID) -> dict[str, Any]:
    return importing.start_import(project, user_of(request), parcel).snapshot()


@action(Role.VIEWER)
def export(request: HttpRequest, project: Project) -> dict[str, Any]:
    return exporting.start_export(project, user_of(request), sent(request, ExportForm)).snapshot()


@action(Role.EDITOR)
def sample(request: HttpRequest, project: Project) -> dict[str, Any]:
    if not desk_of(project).offers_sample or project.jobs.filter(kind=SAMPLE, state__in=UNFINISHED).exists():
        raise TaggingError("The samples are for the sample project, and are drawn once.")
    return start_job(project, user_of(request), SAMPLE, "Draw tagged samples", {}).snapshot()
