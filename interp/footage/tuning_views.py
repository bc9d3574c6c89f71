"""A run of fine-tuning: starting it, and following it. It is stopped and resumed as its job is."""

from contextlib import closing
from pathlib import Path

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_POST

from animestudio.pages import showing_refusal
from animestudio.projects.access import requires, user_of
from animestudio.projects.models import Project, Role
from animestudio.storage import storage
from interp.film.report import NAME, VIEWS, Report, sample_path
from interp.footage.forms import TuningForm
from interp.footage.models import Tuning
from interp.footage.tunings import remove_tuning, start_tuning


@requires(Role.EDITOR)
@require_POST
def start(request: HttpRequest, project: Project) -> HttpResponse:
    form = TuningForm(project, request.POST)
    if not form.is_valid():
        messages.error(request, " ".join(f"{field.label}: {field.errors[0]}" for field in form if field.errors))
        return redirect("footage:models", project.pk)
    name, model, minutes, perceptual = (form.cleaned_data[key] for key in ("name", "model", "minutes", "perceptual"))
    with showing_refusal(request):
        tuning = start_tuning(project, user_of(request), name, model, minutes, perceptual=perceptual)
        return redirect("footage:tuning", project.pk, tuning.pk)
    return redirect("footage:models", project.pk)


@requires(Role.VIEWER)
def page(request: HttpRequest, project: Project, tuning_id: int) -> HttpResponse:
    tuning = get_object_or_404(project.tunings, pk=tuning_id)
    return render(request, "footage/tuning.html", {"project": project, "tuning": tuning})


@requires(Role.VIEWER)
@never_cache
def report(request: HttpRequest, project: Project, tuning_id: int) -> HttpResponse:
    tuning = get_object_or_404(project.tunings, pk=tuning_id)
    return HttpResponse(_latest(tuning, NAME) or Report().as_json(), content_type="application/json")


def _latest(tuning: Tuning, name: str) -> bytes:
    """A run writes its files again as it goes."""
    try:
        with closing(storage().open(f"{tuning.stored_folder}/{name}")) as stream:
            return stream.read()
    except FileNotFoundError:
        return b""


@requires(Role.VIEWER)
@cache_control(private=True, max_age=3600)  # The page puts the step in the address.
def sample(request: HttpRequest, project: Project, tuning_id: int, number: int, view: str) -> HttpResponse:
    tuning = get_object_or_404(project.tunings, pk=tuning_id)
    if view not in VIEWS or not (png := _latest(tuning, sample_path(Path(), number, view).as_posix())):
        raise Http404
    return HttpResponse(png, content_type="image/png")


@requires(Role.EDITOR)
@require_POST
def remove(request: HttpRequest, project: Project, tuning_id: int) -> HttpResponse:
    with showing_refusal(request):
        remove_tuning(get_object_or_404(project.tunings, pk=tuning_id), user_of(request))
    return redirect("footage:models", project.pk)
