"""Files on their way into a cut. They arrive in pieces, so that a folder can be larger than one request."""

import shutil
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import transaction

from animestudio.archives import Limits, Member
from animestudio.projects.models import Project
from interp.cuts.archive import read_archive
from interp.cuts.assembling import Progress, assemble, keep_files
from interp.cuts.document import ARCHIVE_INDEX, CutError, Document, changes_between
from interp.cuts.editing import Outcome, document_of, locked, save
from interp.cuts.gathering import gather
from interp.cuts.models import Cut
from interp.cuts.shelf import Library

MOST_WAITING_BYTES = 8 * 2**30  # for each project
MOST_NOTES = 500
WAITS_S = 24 * 3600


def batch_folder(project_id: int, batch: str) -> Path:
    return settings.CACHE_DIR / "uploads" / str(project_id) / batch


def keep_pieces(project_id: int, batch: str, pieces: Iterable[tuple[int, int, bytes]]) -> None:
    """Each piece is a file's number in the batch, a place in that file, and the bytes that go there."""
    folder, waiting = batch_folder(project_id, batch), 0
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    for other in folder.parent.iterdir():
        with suppress(FileNotFoundError):  # A job has just finished with it.
            if other.stat().st_mtime < time.time() - WAITS_S:
                shutil.rmtree(other)
            else:
                waiting += sum(file.stat().st_size for file in other.iterdir())
    for number, start, data in pieces:
        if (waiting := waiting + len(data)) > MOST_WAITING_BYTES:
            shutil.rmtree(folder)
            raise CutError(f"A project can have {MOST_WAITING_BYTES // 2**30} GB of files waiting to be read.")
        path = folder / str(number)
        if number >= Limits.files or start != (path.stat().st_size if path.exists() else 0):
            raise CutError("The files arrived out of order. Drop them again.")
        with path.open("ab") as stream:
            stream.write(data)


def import_cut(project: Project, members: Sequence[Member], count: int, step: int, progress: Progress) -> Cut:
    """Raises CutError or PictureError, having made no cut."""
    if index := _archive_index(members):
        return read_archive(project, index, members, progress)
    found, library = gather(members), Library(project)
    document = assemble(Document(), found, keep_files(found, library, progress), library, count, step)
    with transaction.atomic():
        name = found.name.strip()[:100] or f"Cut {project.cuts.count() + 1}"
        cut = project.cuts.create(name=name, notes=_bounded(found.notes))
        save(cut, document)
    return cut


def add_files(cut: Cut, members: Sequence[Member], count: int, step: int, progress: Progress) -> Outcome:
    """More keys, retakes, or a sheet, for a cut that exists."""
    if _archive_index(members):
        raise CutError("That is a whole cut. Drop it on the list of cuts.")
    library = Library(cut.project)
    found = gather(members, [layer.name for layer in document_of(cut).layers.values()])
    kept = keep_files(found, library, progress)
    cut.refresh_from_db()
    before = document_of(cut)
    changes = changes_between(before, assemble(before, found, kept, library, count, step))
    with locked(cut.pk) as (cut, document):
        outcome = save(cut, document.changed(changes))
        Cut.objects.filter(pk=cut.pk).update(notes=_bounded([*outcome.notes, *found.notes]))
        return outcome


def _archive_index(members: Sequence[Member]) -> Member | None:
    found = [member for member in members if member.path.name == ARCHIVE_INDEX]
    if len(found) > 1:
        raise CutError("Import one cut at a time.")
    return found[0] if found else None


def _bounded(notes: list[str]) -> list[str]:
    return notes[:MOST_NOTES] + [f"And {len(notes) - MOST_NOTES:,} more."] * (len(notes) > MOST_NOTES)
