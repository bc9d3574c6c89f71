"""The frames, textures and inspector data that the editor fetches."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple, TypeVar

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache

from animestudio.database import release_connection
from animestudio.pages import send_png
from animestudio.projects.access import View, requires
from animestudio.projects.models import Project, Role
from interp import payloads
from interp.engine.inspection import foreground_picture, outlines, segments_picture
from interp.engine.painting import palette_of
from interp.forms import PointForm
from interp.models import Span
from interp.recipe import Recipe, recipe_of
from interp.spans import drawing_room, spans_of

T = TypeVar("T")


class Solved(NamedTuple):
    span: Span
    recipe: Recipe
    query: QueryDict


def _of_solved_span(view: Callable[..., HttpResponse]) -> View:
    @requires(Role.VIEWER)
    @never_cache
    @wraps(view)
    def checked(request: HttpRequest, project: Project, span_id: int, **kwargs: Any) -> HttpResponse:
        span = get_object_or_404(spans_of(project.pk), pk=span_id)
        recipe = recipe_of(span)
        if "as" in request.GET:
            recipe = recipe.versions.get(request.GET["as"], recipe)
        # The editor keeps what it fetched by address, so an address must never give another edit's picture.
        if request.GET.get("v") not in (
            None,
            recipe.digest,
            recipe.edits.match_digest,
            *recipe.digests[kwargs.get("number", 0) :][:1],
        ):
            return HttpResponse(status=204)
        solved = Solved(span, recipe, request.GET)
        release_connection()
        with drawing_room:
            return view(solved, **kwargs)

    return checked


def _numbered(things: Sequence[T], number: int) -> T:
    if number >= len(things):
        raise Http404
    return things[number]


@_of_solved_span
def frame(solved: Solved, number: int) -> HttpResponse:
    _numbered(solved.recipe.times, number)
    return send_png(solved.recipe.draw(number))


@_of_solved_span
def flow(solved: Solved, number: int) -> HttpResponse:
    _numbered(solved.recipe.times, number)
    return send_png(solved.recipe.flow_picture(number))


@_of_solved_span
def plate(solved: Solved, side: int) -> HttpResponse:
    return send_png(_numbered(solved.recipe.motion.puppets, side).plate)


@_of_solved_span
def layer(solved: Solved, side: int, number: int) -> HttpResponse:
    return send_png(_numbered(_numbered(solved.recipe.motion.puppets, side).layers, number).pixels)


@_of_solved_span
def foreground(solved: Solved, side: int) -> HttpResponse:
    return send_png(foreground_picture(_numbered(solved.recipe.motion.puppets, side).sheet.drawing))


@_of_solved_span
def segments(solved: Solved, side: int) -> HttpResponse:
    return send_png(segments_picture(_numbered(solved.recipe.motion.puppets, side).sheet.drawing))


@_of_solved_span
def outline(solved: Solved, side: int) -> HttpResponse:
    """The outline of the colour segment at a point of a key."""
    drawing, form = _numbered(solved.recipe.motion.puppets, side).sheet.drawing, PointForm(solved.query)
    segment = drawing.read(drawing.segments, np.array([list(form.cleaned_data.values())]))[0] if form.is_valid() else 0
    return JsonResponse(
        {"lines": list(map(payloads.flat, outlines(drawing, drawing.segments == segment))) if segment else []}
    )


@_of_solved_span
def palette(solved: Solved) -> HttpResponse:
    return JsonResponse({"colours": palette_of([puppet.sheet.drawing.key for puppet in solved.recipe.motion.puppets])})


@_of_solved_span
def inspection(solved: Solved) -> HttpResponse:
    return JsonResponse(payloads.inspection(solved.span, solved.recipe))
