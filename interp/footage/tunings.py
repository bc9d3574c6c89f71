"""A project's footage, and its runs of fine-tuning."""

import hashlib
import shutil
from pathlib import PurePosixPath

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Sum

from animestudio.files import clean_name, write_atomically
from animestudio.jobs import JobError, start_job
from animestudio.jobs.models import UNFINISHED
from animestudio.projects.models import Project
from interp.film import weights
from interp.film.clips import LIMITS, NUMBERED, PICTURES, VIDEOS, FootageError
from interp.footage.library import BUNDLED_NAME, check_room
from interp.footage.models import FilmModel, FootageFile, Tuning

TUNE = "footage.tune"


def add_footage(project: Project, upload: "UploadedFile[bytes]", path: str) -> None:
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
    digest = hashlib.sha256()
    for chunk in upload.chunks():
        digest.update(chunk)
    group = f"{numbered[1]}#{kind}" if len(parts) == 1 and numbered and kind in PICTURES else parts[0]
    file = FootageFile(project=project, group=group, name=str(name), sha256=digest.hexdigest(), size=upload.size)
    write_atomically(file.path, upload.chunks())
    with transaction.atomic():
        replaced = list(project.footage.filter(name=file.name))
        project.footage.filter(name=file.name).delete()
        file.save()
        _free(project, replaced)


def remove_footage(project: Project, group: str) -> None:
    with transaction.atomic():
        files = list(project.footage.filter(group=group))
        project.footage.filter(group=group).delete()
        _free(project, files)


def _free(project: Project, files: list[FootageFile]) -> None:
    """A hold is often one picture under several names."""
    needed = set(project.footage.values_list("sha256", flat=True)) if files else set()
    for file in files:
        if file.sha256 not in needed:
            file.path.unlink(missing_ok=True)


def start_tuning(
    project: Project, user: User | None, name: str, start: FilmModel | None, minutes: float, *, perceptual: bool
) -> Tuning:
    """On all the project's footage. Raises JobError or ModelError."""
    if not project.footage.exists():
        raise JobError("Add some footage first.")
    check_room(project)
    with transaction.atomic():
        start_name = start.name if start else BUNDLED_NAME
        tuning = project.tunings.create(name=name, start_name=start_name, minutes=minutes, perceptual=perceptual)
        tuning.job = start_job(project, user, TUNE, f"Fine-tune FILM: {name}", {"tuning": tuning.pk})
        tuning.save()
        write_atomically(tuning.start_path, [(start.path if start else weights.BUNDLED).read_bytes()])
    return tuning


def remove_tuning(tuning: Tuning) -> None:
    """The model that it made stays."""
    if tuning.job and tuning.job.state in UNFINISHED:
        raise JobError("Stop the run before you remove it.")
    shutil.rmtree(tuning.folder, ignore_errors=True)
    tuning.delete()
