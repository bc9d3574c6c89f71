"""A project's FILM models, and which of them draws its frames."""

from pathlib import Path
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import F

from animestudio.bin.moving import put_in_bin, restore
from animestudio.files import chunks_of, clean_name
from animestudio.jobs.models import UNFINISHED, Job
from animestudio.projects.models import Project
from animestudio.projects.turns import in_turn, turn_in
from animestudio.storage import storage
from interp.film import weights
from interp.footage.models import FilmModel, Origin
from interp.models import Span

MOST_MODELS = 50
BUNDLED_NAME = "Cels"
DOWNLOAD = "footage.download"


class Chosen(NamedTuple):
    digest: str  # the file's SHA-256
    stored_file: str = ""  # none for the bundled model

    @property
    def path(self) -> Path:
        return storage().fetch(self.stored_file) if self.stored_file else weights.BUNDLED


def as_chosen(model: FilmModel | None) -> Chosen:
    """None is the bundled model. This does not load Torch."""
    return Chosen(model.sha256, model.stored_file) if model else Chosen(weights.digest_of(weights.BUNDLED))


def chosen_model(project_id: int) -> Chosen:
    return as_chosen(FilmModel.objects.filter(project_id=project_id, chosen=True).first())


def choose(project: Project, model: FilmModel | None) -> None:
    """None is the bundled model."""
    with turn_in(project.pk):
        project.film_models.update(chosen=False)
        if model:
            project.film_models.filter(pk=model.pk).update(chosen=True)
        _drawings_changed(project)


def _drawings_changed(project: Project) -> None:
    """Open cuts watch their spans' revisions to know when to look again."""
    Span.everything.filter(project=project).update(revision=F("revision") + 1)


def check_room(project: Project) -> None:
    if project.film_models.count() >= MOST_MODELS:
        raise weights.ModelError(f"This project already has {MOST_MODELS} models. Remove one first.")


def add_model(project: Project, file: Path, name: str, origin: Origin) -> FilmModel:
    """Keep a copy of a file that loads strictly. One that the project has already is not added again."""
    name = clean_name(name, 100)
    weights.load(file, name)
    facts = {"name": name.removesuffix(".safetensors") or name, "origin": origin, "size": file.stat().st_size}
    model = FilmModel(project=project, sha256=weights.digest_of(file))
    storage().save(model.stored_file, chunks_of(file))
    with turn_in(project.pk):
        model = FilmModel.everything.get_or_create(project=project, sha256=model.sha256, defaults=facts)[0]
        if model.deletion:
            restore(project, model.deletion)
            model.refresh_from_db()
    return model


@in_turn
def remove_model(project: Project, user: User, model: FilmModel) -> None:
    if project.film_models.filter(pk=model.pk, chosen=True).exists():
        choose(project, None)
    put_in_bin(project, user, "FILM model", model.name, project.film_models.filter(pk=model.pk))


def download_under_way(project: Project) -> Job | None:
    return project.jobs.filter(kind=DOWNLOAD, state__in=UNFINISHED).first()
