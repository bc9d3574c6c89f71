"""The page of a project's FILM models and footage, and what it asks to have done."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.contrib import messages
from django.db.models import Count, F, Sum
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from animestudio.actions import action, sent_file
from animestudio.database import release_connection
from animestudio.files import write_atomically
from animestudio.jobs import start_job
from animestudio.pages import send_png
from animestudio.projects.access import requires, user_of
from animestudio.projects.models import Project, Role
from animestudio.storage.sending import send_stored
from interp.film import frames, public, weights
from interp.footage import library, tunings
from interp.footage.forms import ChoiceForm, TuningForm
from interp.footage.models import Origin
from interp.recipe import recipe_of
from interp.spans import drawing_room, spans_of

SPANS_OFFERED = 200


@requires(Role.VIEWER)
def models(request: HttpRequest, project: Project) -> HttpResponse:
    added = list(project.film_models.all())
    chosen = next((model for model in added if model.chosen), None)
    context = {
        "project": project,
        "models": added,
        "chosen": chosen,
        "bundled": {"name": library.BUNDLED_NAME, "size": weights.BUNDLED.stat().st_size},
        "public_megabytes": None if any(model.origin == Origin.PUBLIC for model in added) else public.MEGABYTES,
        "download": library.download_under_way(project),
        "spans": project.spans.values("pk", "name", cut=F("link__cut__name"))[:SPANS_OFFERED],
        "footage": project.footage.values("group").annotate(files=Count("pk"), bytes=Sum("size")).order_by("group"),
        "tunings": project.tunings.select_related("job"),
        "form": TuningForm(project, initial={"model": chosen, "name": f"{project.name[:90]} {len(added) + 1}"}),
    }
    return render(request, "footage/models.html", context)


@requires(Role.EDITOR)
@require_POST
def choose(request: HttpRequest, project: Project) -> HttpResponse:
    form = ChoiceForm(project, request.POST)
    if form.is_valid():
        library.choose(project, model := form.cleaned_data["model"])
        messages.success(request, f"FILM now draws this project’s frames with “{model or library.BUNDLED_NAME}”.")
    else:
        messages.error(request, "That model is no longer in this project.")
    return redirect("footage:models", project.pk)


@action(Role.EDITOR)
def download_public(request: HttpRequest, project: Project) -> dict[str, Any]:
    library.check_room(project)
    job = library.download_under_way(project) or start_job(
        project, user_of(request), library.DOWNLOAD, "Download FILM’s public model", {}
    )
    return job.snapshot()


@action(Role.EDITOR)
def add_model(request: HttpRequest, project: Project) -> dict[str, Any]:
    upload = sent_file(request, "model")
    library.check_room(project)
    # Windows cannot delete a model that a refusal still has mapped.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write_atomically(file := Path(folder, "model"), upload.chunks())
        model = library.add_model(project, file, upload.name or "", Origin.FILE)
    return {"id": model.pk, "name": model.name}


@requires(Role.VIEWER)
def model_file(request: HttpRequest, project: Project, model_id: int) -> FileResponse:
    model = get_object_or_404(project.film_models, pk=model_id)
    return send_stored(model.stored_file, download_as=f"{model.name}.safetensors")


@requires(Role.EDITOR)
@require_POST
def remove_model(request: HttpRequest, project: Project, model_id: int) -> HttpResponse:
    library.remove_model(project, user_of(request), model := get_object_or_404(project.film_models, pk=model_id))
    messages.success(request, f"Moved “{model.name}” to the bin.")
    return redirect("footage:models", project.pk)


@requires(Role.VIEWER)
@never_cache
def trial(request: HttpRequest, project: Project, span_id: int, drawer: str, percent: int) -> HttpResponse:
    """A span at one time, drawn by "mesh", by "bundled" or by the model of that number."""
    span = get_object_or_404(spans_of(project.pk), pk=span_id)
    drawers = {"bundled": None, **{str(model.pk): model for model in project.film_models.all()}}
    if percent > 100 or drawer not in (*drawers, "mesh"):
        raise Http404
    recipe, t = recipe_of(span), percent / 100
    release_connection()
    with drawing_room:
        own = recipe.pose(t)
        if drawer == "mesh":
            pixels = recipe.motion.draw(own)
        else:
            ends = (replace(recipe, edits=recipe.edits.model_copy(update={"changeover": at})) for at in (1, 0))
            first, last = (end.pose(t) for end in ends)
            model = library.as_chosen(drawers[drawer]).path
            pixels = frames.draw(recipe.motion, frames.Poses(first, last, own.side), model)
        return send_png(pixels)


@action(Role.EDITOR)
def add_footage(request: HttpRequest, project: Project) -> None:
    upload = sent_file(request, "file")
    tunings.add_footage(project, user_of(request), upload, request.POST.get("path") or upload.name or "")


@requires(Role.EDITOR)
@require_POST
def remove_footage(request: HttpRequest, project: Project) -> HttpResponse:
    tunings.remove_footage(project, user_of(request), request.POST.get("group", ""))
    return redirect("footage:models", project.pk)
