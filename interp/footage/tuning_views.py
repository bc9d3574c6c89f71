"""A run of fine-tuning: starting it, and following it. It is stopped and resumed as its job is."""

from dataclasses import asdict

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_POST

from animestudio.files import send_stored
from animestudio.jobs import JobError
from animestudio.projects.access import requires, user_of
from animestudio.projects.models import Project, Role
from interp.film.report import SHOWN, VIEWS, Report, sample_path
from interp.film.weights import ModelError
from interp.footage.forms import TuningForm
from interp.footage.tunings import remove_tuning, start_tuning


@requires(Role.EDITOR)
@require_POST
def start(request: HttpRequest, project: Project) -> HttpResponse:
    form = TuningForm(project, request.POST)
    if not form.is_valid():
        messages.error(request, " ".join(f"{field.label}: {field.errors[0]}" for field in form if field.errors))
        return redirect("footage:models", project.pk)
    name, model, minutes, perceptual = (form.cleaned_data[key] for key in ("name", "model", "minutes", "perceptual"))
    try:
        tuning = start_tuning(project, user_of(request), name, model, minutes, perceptual=perceptual)
    except (JobError, ModelError) as error:
        messages.error(request, str(error))
        return redirect("footage:models", project.pk)
    return redirect("footage:tuning", project.pk, tuning.pk)


@requires(Role.VIEWER)
def page(request: HttpRequest, project: Project, tuning_id: int) -> HttpResponse:
    tuning = get_object_or_404(project.tunings, pk=tuning_id)
    return render(request, "footage/tuning.html", {"project": project, "tuning": tuning})


@requires(Role.VIEWER)
@never_cache
def report(request: HttpRequest, project: Project, tuning_id: int) -> HttpResponse:
    return JsonResponse(asdict(Report.load(get_object_or_404(project.tunings, pk=tuning_id).folder)))


@requires(Role.VIEWER)
@cache_control(private=True, max_age=3600)  # The page puts the step in the address.
def sample(request: HttpRequest, project: Project, tuning_id: int, number: int, view: str) -> FileResponse:
    tuning = get_object_or_404(project.tunings, pk=tuning_id)
    if view not in VIEWS or number >= SHOWN:
        raise Http404
    return send_stored(str(sample_path(tuning.folder, number, view)))


@requires(Role.EDITOR)
@require_POST
def remove(request: HttpRequest, project: Project, tuning_id: int) -> HttpResponse:
    try:
        remove_tuning(get_object_or_404(project.tunings, pk=tuning_id))
    except JobError as error:
        messages.error(request, str(error))
    return redirect("footage:models", project.pk)
