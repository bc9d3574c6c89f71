"""The list of spans, the editor's page, and what they ask to have done."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from animestudio.actions import action, sent_file
from animestudio.pages import page_of
from animestudio.pictures.reader import FORMAT_NAMES
from animestudio.projects.access import requires, user_of
from animestudio.projects.models import Project, Role
from animestudio.refusals import RefusedError
from interp.engine.timing import MOST_INBETWEENS
from interp.export import Format
from interp.forms import ExportForm, KeysForm, NameForm
from interp.spans import create_span, delete_span, keep_replacement, spans_of, start_export, tell_viewers

PICTURES_OFFERED = 240


@requires(Role.VIEWER)
def spans(request: HttpRequest, project: Project) -> HttpResponse:
    context = {
        "project": project,
        "page": page_of(request, spans_of(project.pk).filter(link=None)),
        "pictures": sorted(project.pictures.order_by("-pk")[:PICTURES_OFFERED], key=str),
        "formats": FORMAT_NAMES,
    }
    return render(request, "interp/spans.html", context)


@action(Role.EDITOR)
def create(request: HttpRequest, project: Project) -> dict[str, Any]:
    form = KeysForm(project, request.POST)
    if not form.is_valid():
        raise RefusedError("Choose two of this project’s pictures as the keys.")
    return {"url": create_span(project, **form.cleaned_data).get_absolute_url()}


@requires(Role.VIEWER)
def editor(request: HttpRequest, project: Project, span_id: int) -> HttpResponse:
    span = get_object_or_404(spans_of(project.pk), pk=span_id)
    setup = {
        "project": project.pk,
        "socket": f"/ws/projects/{project.pk}/spans/{span.pk}/",
        "address": span.get_absolute_url(),
        "export": span.url("export"),
        "size": [span.first.width, span.first.height],
        "names": [key.name for key in span.keys],
        "canEdit": project.can_edit,
        # Names this span's unsaved edits in the browser, apart from another person's or another studio's.
        "memory": f"span-{span.pk}-{request.user.pk}-{span.first.created.timestamp()}",
    }
    context = {"project": project, "span": span, "setup": setup, "most_inbetweens": MOST_INBETWEENS}
    return render(request, "interp/editor.html", context)


@requires(Role.EDITOR)
@require_POST
def rename(request: HttpRequest, project: Project, span_id: int) -> HttpResponse:
    span, form = get_object_or_404(project.spans, pk=span_id), NameForm(request.POST)
    if form.is_valid():
        span.name = form.cleaned_data["name"]
        span.save(update_fields=["name"])
        tell_viewers(span_id)
    else:
        messages.error(request, "A span needs a name of at most 100 characters.")
    return redirect(span)


@requires(Role.EDITOR)
@require_POST
def delete(request: HttpRequest, project: Project, span_id: int) -> HttpResponse:
    # A cut's spans come and go with its keys.
    span = get_object_or_404(project.spans, pk=span_id, link=None)
    delete_span(span, user_of(request))
    messages.success(request, f"Moved “{span.name}” to the bin. Its keys are still among the project’s pictures.")
    return redirect("interp:spans", project.pk)


@action(Role.EDITOR)
def replacement(request: HttpRequest, project: Project, span_id: int) -> dict[str, Any]:
    span, file = get_object_or_404(spans_of(project.pk), pk=span_id), sent_file(request, "picture")
    return {"picture": keep_replacement(span, file, file.name or "").sha256}


@action(Role.VIEWER)
def export(request: HttpRequest, project: Project, span_id: int) -> dict[str, Any]:
    span, form = get_object_or_404(project.spans, pk=span_id), ExportForm(request.POST)
    if not form.is_valid():
        raise RefusedError(f"The format must be one of: {', '.join(Format)}.")
    return start_export(span, user_of(request), Format(form.cleaned_data["format"])).snapshot()
