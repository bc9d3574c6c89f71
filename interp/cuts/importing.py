"""Reading files into a cut. The slow part comes first, and keeps nobody waiting."""

from collections.abc import Callable, Sequence

from animestudio.archives import Member
from animestudio.projects.models import Project
from interp.cuts.archive import unpack_archive
from interp.cuts.assembling import Progress, assemble, keep_files
from interp.cuts.document import ARCHIVE_INDEX, Change, CutError, Document, changes_between
from interp.cuts.editing import change, document_of, save
from interp.cuts.gathering import gather
from interp.cuts.models import Cut
from interp.cuts.shelf import Library

MOST_NOTES = 500

# Makes the change, in the project's turn, and gives the cut and what the browser needs for undo.
Making = Callable[[], tuple[Cut, Sequence[Change]]]


def prepare_cut(project: Project, members: Sequence[Member], count: int, step: int, progress: Progress) -> Making:
    """Raises CutError or PictureError."""
    if index := _archive_index(members):
        unpacked = unpack_archive(project, index, members, progress)
        return lambda: (unpacked(), ())
    found, library = gather(members), Library(project)
    document = assemble(Document(), found, keep_files(found, library, progress), library, count, step)

    def make() -> tuple[Cut, Sequence[Change]]:
        name = found.name.strip()[:100] or f"Cut {project.cuts.count() + 1}"
        save(cut := project.cuts.create(name=name, notes=_bounded(found.notes)), document)
        return cut, ()

    return make


def prepare_files(cut: Cut, members: Sequence[Member], count: int, step: int, progress: Progress) -> Making:
    """More keys, retakes, or a sheet, for a cut that exists."""
    if _archive_index(members):
        raise CutError("That is a whole cut. Drop it on the list of cuts.")
    library = Library(cut.project)
    found = gather(members, [layer.name for layer in document_of(cut).layers.values()])
    kept = keep_files(found, library, progress)
    cut.refresh_from_db()
    before = document_of(cut)
    changes = changes_between(before, assemble(before, found, kept, library, count, step))

    def make() -> tuple[Cut, Sequence[Change]]:
        outcome = change(cut.pk, changes)
        Cut.objects.filter(pk=cut.pk).update(notes=_bounded([*outcome.notes, *found.notes]))
        return cut, outcome.changes

    return make


def _archive_index(members: Sequence[Member]) -> Member | None:
    found = [member for member in members if member.path.name == ARCHIVE_INDEX]
    if len(found) > 1:
        raise CutError("Import one cut at a time.")
    return found[0] if found else None


def _bounded(notes: list[str]) -> list[str]:
    return notes[:MOST_NOTES] + [f"And {len(notes) - MOST_NOTES:,} more."] * (len(notes) > MOST_NOTES)
