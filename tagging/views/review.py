"""The queue, the grid, the lists to check, and the history."""

from typing import Any

import numpy as np
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control

from animestudio.actions import action, sent
from animestudio.database import release_connection
from animestudio.pages import page_of, send_png
from animestudio.pictures.alpha import no_larger
from animestudio.projects.access import requires, user_of
from animestudio.projects.models import Project, Role
from animestudio.projects.turns import turn_in
from tagging import decisions, history, reviewing, searching
from tagging.engine.basics import TaggingError
from tagging.engine.names import tidy
from tagging.engine.squares import heat_overlay
from tagging.forms import ClusterForm, GridForm, QueueForm, ReviewForm
from tagging.models import Change, Kind, Step
from tagging.suggesting import heat_of, suggestions_for
from tagging.views.common import number, show
from tagging.vocabulary import desk_of, vocabulary_of

GRID_SIZE = 40
LIST_SIZE = 30
_LARGEST_VIEW = 1600


@requires(Role.VIEWER)
def review(request: HttpRequest, project: Project) -> HttpResponse:
    """The queue, or with `?picture=` that picture alone."""
    card, desk = None, desk_of(project)
    if (picture := number(request, "picture")) is not None:
        decisions.enlist(project)
        card = reviewing.card(project, get_object_or_404(project.tag_entries, pk=picture), blind=False)
    return show(request, project, "review", card=card, desk=desk)


@action(Role.REVIEWER)
def queue(request: HttpRequest, project: Project) -> dict[str, Any]:
    form, user = sent(request, QueueForm), user_of(request)
    if form.skip is not None:
        reviewing.skip(project, user, form.skip)
    entries = reviewing.claim(project, user, form.count, form.having)
    cards = [reviewing.card(project, entry, blind=entry.reviews > 0) for entry in entries]
    return {"cards": cards, "waiting": project.tag_entries.filter(waiting=True).count()}


@action(Role.REVIEWER)
def save(request: HttpRequest, project: Project, picture_id: int) -> dict[str, Any]:
    decisions.enlist(project)
    entry = get_object_or_404(project.tag_entries, pk=picture_id)
    change = reviewing.save_review(project, user_of(request), entry, sent(request, ReviewForm))
    return {"change": change.pk, "disputes": change.review.disputes.count()}


@requires(Role.VIEWER)
@cache_control(private=True, max_age=24 * 3600)
def picture(request: HttpRequest, project: Project, picture_id: int) -> HttpResponse:
    """Upright, and no larger than a screen needs."""
    found = get_object_or_404(project.pictures, pk=picture_id)
    release_connection()
    return send_png(no_larger(found.pixels(), _LARGEST_VIEW))


@requires(Role.VIEWER)
def heat(request: HttpRequest, project: Project, picture_id: int) -> HttpResponse:
    found = get_object_or_404(project.pictures, pk=picture_id)
    tag = vocabulary_of(project).find(request.GET.get("tag", ""))
    if tag is None or (attention := heat_of(project, found, tag)) is None:
        return HttpResponse(status=204)
    return send_png(heat_overlay(attention, found.width, found.height))


@requires(Role.VIEWER)
def confirm(request: HttpRequest, project: Project) -> HttpResponse:
    known, name, node = vocabulary_of(project), tidy(request.GET.get("tag", "")), number(request, "cluster")
    tag, like, problem = known.find(name), number(request, "like"), ""
    try:
        found = searching.candidates(project, tag)
        if node is not None:
            found = searching.undecided(project, tag, searching.cluster(project, node))
        elif like is not None:
            found = searching.similar(project, like, found)
    except TaggingError as error:
        found, problem = np.empty(0, np.int64), str(error)
    ids = found[: GRID_SIZE * bool(name)].tolist()
    pictures, guesses = project.pictures.in_bulk(ids), suggestions_for(project, ids)
    cards = [{"picture": pictures[pk], "guess": guesses[pk].get(tag or 0)} for pk in ids]
    context = {"name": known.names.get(tag or 0, name), "new": tag is None, "left": len(found), "problem": problem}
    atlas = desk_of(project).survey
    return show(request, project, "confirm", cards=cards, cluster=node, like=like, atlas=atlas, **context)


@action(Role.REVIEWER)
def save_grid(request: HttpRequest, project: Project) -> dict[str, Any]:
    return {"change": reviewing.save_grid(project, user_of(request), sent(request, GridForm)).pk}


@action(Role.REVIEWER)
def save_check(request: HttpRequest, project: Project) -> dict[str, Any]:
    return {"change": reviewing.save_grid(project, user_of(request), sent(request, GridForm), Kind.CHECK).pk}


@action(Role.REVIEWER)
def name_cluster(request: HttpRequest, project: Project) -> dict[str, Any]:
    form = sent(request, ClusterForm)
    if form.atlas != desk_of(project).survey:
        raise TaggingError("The clusters have changed since this page was loaded. Open the Clusters page again.")
    with turn_in(project.pk):
        tag = vocabulary_of(project).find(form.tag)
        members = searching.undecided(project, tag, searching.cluster(project, form.cluster))
        whole = GridForm.model_construct(tag=form.tag, yes=members.tolist(), no=[])
        return {"change": reviewing.save_grid(project, user_of(request), whole).pk}


@requires(Role.VIEWER)
def checks(request: HttpRequest, project: Project) -> HttpResponse:
    unsettled = {"settled_by": None, "tag__retired": False}
    disputes = project.tag_disputes.filter(**unsettled).select_related("picture", "tag", "first", "review__user")
    doubts = project.tag_doubts.filter(**unsettled).select_related("picture", "tag")
    lists: dict[str, Any] = {
        "disagreements": disputes.order_by("pk"),
        "wrong": doubts.filter(missing=False).order_by("-weight"),
        "missing": doubts.filter(missing=True).order_by("-weight"),
    }
    counts = {name: rows.count() for name, rows in lists.items()}
    if (kind := request.GET.get("list", "")) not in lists:
        kind = next((name for name, count in counts.items() if count), "disagreements")
    page = page_of(request, lists[kind], LIST_SIZE)
    return show(request, project, "checks", kind=kind, counts=counts, page=page)


@requires(Role.VIEWER)
def changes(request: HttpRequest, project: Project) -> HttpResponse:
    rows, steps = project.tag_changes.select_related("user").defer("undo").order_by("-pk"), Step.objects.all()
    if found := project.pictures.filter(pk=number(request, "picture") or 0).first():
        steps = steps.filter(picture=found)
        rows = rows.filter(pk__in=steps.values("change_id"))
    page = page_of(request, rows, LIST_SIZE)
    counts = dict(steps.filter(change__in=list(page)).values_list("change_id").annotate(Count("pk")))
    listed = [
        {
            "change": change,
            "steps": list(steps.filter(change=change).select_related("tag")[:12]),
            "more": max(0, counts.get(change.pk, 0) - 12),
            "mine": project.can_edit or (project.can_review and _is_own(change, request)),
        }
        for change in page
    ]
    return show(request, project, "history", listed=listed, page=page, picture=found)


@action(Role.REVIEWER)
def revert(request: HttpRequest, project: Project, change_id: int) -> dict[str, Any]:
    change = get_object_or_404(project.tag_changes, pk=change_id)
    if not project.can_edit and not _is_own(change, request):
        raise TaggingError("A reviewer can revert only their own reviews.")
    return {"kept": history.revert(project, change, user_of(request))}


def _is_own(change: Change, request: HttpRequest) -> bool:
    return change.user_id == request.user.pk and change.kind in (Kind.REVIEW, Kind.GRID, Kind.CHECK)
