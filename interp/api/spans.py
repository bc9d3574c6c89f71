from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import File, Form, Query, UploadedFile

from animestudio.api.routing import Call, Routes
from animestudio.api.schemas import Job, Page, Paging
from animestudio.database import release_connection
from animestudio.jobs import models as jobs
from animestudio.pages import send_png
from animestudio.pictures.library import add_picture
from animestudio.projects.models import Project, Role
from interp import models, spans
from interp.api.schemas import EditsPatch, NewSpan, Span, SpanExport, SpanSummary, Started, Timing
from interp.recipe import recipe_of

router = Routes("In-betweens")


class Order(SpanExport, Timing):
    pass


@router.route("POST /inbetweens", Role.EDITOR, Started, status=202)
def inbetween(
    request: Call, project: Project, first: File[UploadedFile], last: File[UploadedFile], order: Form[Order]
) -> dict[str, Any]:
    """In-between two keys.

    In one call, this adds the keys, makes their span and starts its export. Download the job’s file for the frames.
    """
    keys = [add_picture(project, key, key.name or "") for key in (first, last)]
    span = spans.create_span(project, keys[0], keys[1], **order.model_dump(exclude={"format"}))
    return {"span": span, "job": spans.start_export(span, request.user, order.format)}


@router.route("GET /spans", Role.VIEWER, Page[SpanSummary])
def list_spans(request: Call, project: Project, paging: Query[Paging]) -> dict[str, Any]:
    """List the spans that are in no cut, oldest first."""
    return paging.page(request, spans.spans_of(project.pk).filter(link=None).order_by("pk"))


@router.route("POST /spans", Role.EDITOR, Span, status=201)
def create_span(request: Call, project: Project, form: NewSpan) -> models.Span:
    """Make a span of two of the project’s pictures."""
    first, last = (get_object_or_404(project.pictures, pk=key) for key in (form.first, form.last))
    return spans.create_span(project, first, last, **form.model_dump(exclude={"first", "last"}))


@router.route("GET /spans/{int:span_id}", Role.VIEWER, Span)
def get_span(request: Call, project: Project, span_id: int) -> models.Span:
    """Read a span and its edits."""
    return get_object_or_404(spans.spans_of(project.pk), pk=span_id)


@router.route("DELETE /spans/{int:span_id}", Role.EDITOR)
def delete_span(request: Call, project: Project, span_id: int) -> None:
    """Move a span to the bin.

    Its keys stay among the pictures. A cut’s spans go only with the cut.
    """
    spans.delete_span(get_object_or_404(project.spans, pk=span_id, link=None), request.user)


@router.route("PATCH /spans/{int:span_id}/edits", Role.EDITOR, Span)
def edit_span(request: Call, project: Project, span_id: int, patch: EditsPatch) -> models.Span:
    """Change a span’s edits.

    What is left out stays as it is. Marks, such as pins and anchors, have names of your choosing (small letters and
    digits) and are replaced one by one; null removes one. Points are in pixels from the top left corner.
    """
    spans.save_edit(get_span(request, project, span_id).pk, patch.model_dump(mode="json", exclude_unset=True))
    span = get_span(request, project, span_id)
    for each in (span.pk, *(neighbour.span for neighbour in recipe_of(span).neighbours.values())):
        spans.tell_viewers(each)
    return span


@router.route("GET /spans/{int:span_id}/frames/{int:number}.png", Role.VIEWER, file="image/png")
def get_frame(request: Call, project: Project, span_id: int, number: int) -> HttpResponse:
    """Draw one frame, with no job.

    Frame 0 is the first key, 1 to count are the in-betweens, and count + 1 is the last key.
    """
    recipe = recipe_of(get_span(request, project, span_id))
    if number >= len(recipe.times):
        raise Http404
    release_connection()
    with spans.drawing_room:
        return send_png(recipe.draw(number))


@router.route("POST /spans/{int:span_id}/export", Role.VIEWER, Job, status=202)
def export_span(request: Call, project: Project, span_id: int, form: SpanExport = SpanExport()) -> jobs.Job:
    """Export a span as frames or as an animation."""
    return spans.start_export(get_span(request, project, span_id), request.user, form.format)
