"""A project's FILM models, and which of them draws its frames."""

from pathlib import Path
from typing import NamedTuple

from django.db import transaction
from django.db.models import F

from animestudio.files import clean_name, write_atomically
from animestudio.jobs.models import UNFINISHED, Job
from animestudio.projects.models import Project
from interp.film import weights
from interp.footage.models import FilmModel, Origin

MOST_MODELS = 50
BUNDLED_NAME = "Cels"
DOWNLOAD = "footage.download"


class Chosen(NamedTuple):
    path: Path
    digest: str  # the file's SHA-256


def chosen_model(project_id: int) -> Chosen:
    """This does not load Torch."""
    model = FilmModel.objects.filter(project_id=project_id, chosen=True).first()
    return Chosen(model.path, model.sha256) if model else Chosen(weights.BUNDLED, weights.digest_of(weights.BUNDLED))


def choose(project: Project, model: FilmModel | None) -> None:
    """None is the bundled model."""
    with transaction.atomic():
        project.film_models.update(chosen=False)
        if model:
            project.film_models.filter(pk=model.pk).update(chosen=True)
        _drawings_changed(project)


def _drawings_changed(project: Project) -> None:
    """Open cuts watch their spans' revisions to know when to look again."""
    project.spans.update(revision=F("revision") + 1)


def check_room(project: Project) -> None:
    if project.film_models.count() >= MOST_MODELS:
        raise weights.ModelError(f"This project already has {MOST_MODELS} models. Remove one first.")


def add_model(project: Project, file: Path, name: str, origin: Origin) -> FilmModel:
    """Keep a copy of a file that loads strictly. One that the project has already is not added again."""
    name = clean_name(name, 100)
    weights.load(file, name)
    facts = {"name": name.removesuffix(".safetensors") or name, "origin": origin, "size": file.stat().st_size}
    with transaction.atomic():
        model, _ = project.film_models.get_or_create(sha256=weights.digest_of(file), defaults=facts)
        write_atomically(model.path, [file.read_bytes()])
    return model


def remove_model(model: FilmModel) -> None:
    with transaction.atomic():
        model.delete()
        if model.chosen:
            _drawings_changed(model.project)
        model.path.unlink(missing_ok=True)


def download_under_way(project: Project) -> Job | None:
    return project.jobs.filter(kind=DOWNLOAD, state__in=UNFINISHED).first()
