"""A project's footage, and its runs of fine-tuning."""

import hashlib
from pathlib import PurePosixPath
from typing import Any, cast

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Sum

from animestudio.bin.moving import put_in_bin
from animestudio.files import chunks_of, clean_name
from animestudio.jobs import JobError, start_job
from animestudio.jobs.models import UNFINISHED
from animestudio.projects.models import Project
from animestudio.projects.turns import turn_in
from animestudio.storage import storage
from interp.film.clips import LIMITS, NUMBERED, PICTURES, VIDEOS, FootageError
from interp.footage.library import BUNDLED_NAME, as_chosen, check_room
from interp.footage.models import FilmModel, FootageFile, Tuning

TUNE = "footage.tune"


def add_footage(project: Project, user: User | None, upload: "UploadedFile[bytes]", path: str) -> None:
    """A file of the same path is replaced. Raises FootageError."""
    parts = [clean_name(part) for part in path.replace("\\", "/").split("/") if part.strip(". ")][-4:] or ["untitled"]
    name = PurePosixPath(*parts)
    kind, numbered = name.suffix.lower(), NUMBERED.fullmatch(name.stem)
    if kind not in (*VIDEOS, ".zip") and not (kind in PICTURES and numbered):
        raise FootageError(f"{name} is not a video, a ZIP, or a numbered frame such as A0001.png.")
    if not upload.size:
        raise FootageError(f"{name} is an empty file.")
    held = project.footage.aggregate(size=Sum("size", default=0))["size"]
    if project.footage.count() >= LIMITS.files or held + upload.size > LIMITS.total_bytes:
        raise FootageError(
            f"A project holds at most {LIMITS.files:,} files or {LIMITS.total_bytes >> 30} GB of footage."
        )
    upload.seek(0)
    digest = hashlib.file_digest(cast(Any, upload), "sha256")
    group = f"{numbered[1]}#{kind}" if len(parts) == 1 and numbered and kind in PICTURES else parts[0]
    file = FootageFile(project=project, group=group, name=str(name), sha256=digest.hexdigest(), size=upload.size)
    storage().save(file.stored_file, upload.chunks())
    with turn_in(project.pk):
        earlier = project.footage.filter(name=file.name)
        if earlier.filter(sha256=file.sha256).exists():
            return
        if earlier.exists():
            put_in_bin(project, user, "Footage", f"{file.name}, before it was replaced", earlier)
        file.save()


def remove_footage(project: Project, user: User, group: str) -> None:
    if (files := project.footage.filter(group=group)).exists():
        put_in_bin(project, user, "Footage", group, files)


def start_tuning(
    project: Project, user: User | None, name: str, start: FilmModel | None, minutes: float, *, perceptual: bool
) -> Tuning:
    """On all the project's footage. Raises JobError or ModelError."""
    if not project.footage.exists():
        raise JobError("Add some footage first.")
    check_room(project)
    with turn_in(project.pk):
        start_name = start.name if start else BUNDLED_NAME
        tuning = project.tunings.create(name=name, start_name=start_name, minutes=minutes, perceptual=perceptual)
        tuning.job = start_job(project, user, TUNE, f"Fine-tune FILM: {name}", {"tuning": tuning.pk})
        tuning.save()
        storage().save(tuning.stored_start, chunks_of(as_chosen(start).path))
    return tuning


def remove_tuning(tuning: Tuning, user: User) -> None:
    """The model that it made stays."""
    if tuning.job and tuning.job.state in UNFINISHED:
        raise JobError("Stop the run before you remove it.")
    put_in_bin(tuning.project, user, "Fine-tuning run", tuning.name, Tuning.objects.filter(pk=tuning.pk))
