"""Writing a project's tags for other programs, exactly as the library shows them."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path, PurePosixPath

from django.contrib.auth.models import User

from animestudio.database import chunks
from animestudio.jobs import start_job
from animestudio.jobs.models import Job
from animestudio.pictures.models import Picture
from animestudio.projects.models import Project
from animestudio.storage import storage
from tagging.engine.basics import Progress, TaggingError
from tagging.engine.files import sidecars
from tagging.engine.files.text import write_rows
from tagging.forms import ExportForm
from tagging.searching import search, tags_shown
from tagging.vocabulary import Vocabulary, vocabulary_of

EXPORT = "tagging.export"
_MOST_PATHS = 64  # for one tag. Many parents on many levels multiply.


def start_export(project: Project, user: User, form: ExportForm) -> Job:
    if not len(search(project, form.query, suggested=form.suggested)):
        raise TaggingError("There are no pictures to export.")
    return start_job(project, user, EXPORT, "Export tags", form.model_dump())


def export(project: Project, form: ExportForm, path: Path, progress: Progress) -> int:
    """Write a ZIP, and return how many pictures it describes."""
    rows, written = [["file", "tags"]], 0
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for picture, file, tags, known in _listed(project, form, progress):
            written += 1
            names = sorted(known.names[tag] for tag in tags)
            if form.pictures:
                archive.write(storage().fetch(picture.stored_file), str(file), zipfile.ZIP_STORED)
            if form.format == "csv":
                rows.append([str(file), " ".join(names)])
            elif form.format == "kohya":
                archive.writestr(f"{file.stem}.txt", sidecars.caption(names))
            elif form.format == "hydrus":
                archive.writestr(f"{file}.txt", sidecars.lines(names))
            else:
                archive.writestr(f"{file}.xmp", sidecars.xmp(names, _paths(known, tags)))
        if form.format == "csv":
            archive.writestr("tags.csv", _csv(rows))
        known = vocabulary_of(project)
        if links := sorted((known.names[child], known.names[parent]) for child, parent in known.links):
            archive.writestr("hierarchy.csv", _csv([("child", "parent"), *links]))
        if aliases := sorted((name, known.names[tag]) for name, tag in known.aliases.items()):
            archive.writestr("aliases.csv", _csv([("alias", "tag"), *aliases]))
    return written


def _listed(
    project: Project, form: ExportForm, progress: Progress
) -> Iterator[tuple[Picture, PurePosixPath, set[int], Vocabulary]]:
    pictures, taken = search(project, form.query, suggested=form.suggested).tolist(), set[str]()
    for some in chunks(pictures):
        progress(len(taken), len(pictures), "Writing tags")
        shown = tags_shown(project, some, suggested=form.suggested)
        known = vocabulary_of(project)  # After those, since people go on making and merging tags.
        for picture in project.pictures.filter(pk__in=some).order_by("pk"):
            # Two pictures of one name would share a sidecar. For kohya, so would a.png and a.jpg.
            name = PurePosixPath(picture.name.lstrip(". ") or "untitled")
            for copy in count(1):
                file = name if copy == 1 else name.with_stem(f"{name.stem} ({copy})")
                if (key := (file.stem if form.format == "kohya" else file.name).casefold()) not in taken:
                    break
            taken.add(key)
            yield picture, file, set(filter(None, map(known.living, set.union(*shown[picture.pk])))), known


def _paths(known: Vocabulary, tags: set[int]) -> list[list[str]]:
    ends = tags - known.hierarchy.ancestors(tags)
    paths = (path for tag in ends for path in islice(known.hierarchy.paths(tag), _MOST_PATHS))
    return sorted([known.names[tag] for tag in path] for path in paths)


def _csv(rows: Iterable[Iterable[str]]) -> bytes:
    stream = io.StringIO()
    write_rows(stream, rows)
    return stream.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles Japanese.
