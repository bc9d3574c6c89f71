"""A cut as one ZIP file that another studio can open: its pictures, sheet, edits and comments."""

import hashlib
import io
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AwareDatetime, FailFast, Field, ValidationError

from animestudio.archives import Member
from animestudio.pictures.library import add_picture
from animestudio.projects.models import Project
from animestudio.storage import storage
from interp.cuts.actions import MOST_COMMENT, MOST_REMARKS
from interp.cuts.assembling import Progress
from interp.cuts.document import ARCHIVE_INDEX, CutError, Document, KeyId, Sha256
from interp.cuts.editing import locked, save
from interp.cuts.exposure import Pair
from interp.cuts.links import MOST_SPANS, create_link, links_of
from interp.cuts.models import Cut, Kind, Remark
from interp.cuts.shelf import Library
from interp.edits import Edits, Id, Record
from interp.spans import edits_of

MOST_INDEX_BYTES = 128 * 2**20

Title = Annotated[str, Field(min_length=1, max_length=100)]
Short = Annotated[str, Field(max_length=300)]


class _Span(Record):
    slug: Id
    name: Title
    keys: tuple[KeyId, KeyId]
    pictures: tuple[Sha256, Sha256]
    on_sheet: bool
    edits: Edits


class _Remark(Record):
    drawing: Annotated[str, Field(max_length=40)]
    label: Short
    seen: Annotated[str, Field(max_length=100)]
    kind: Kind
    text: Annotated[str, Field(max_length=MOST_COMMENT)]
    author: Annotated[str, Field(max_length=150)]
    created: AwareDatetime


class _Index(Record):
    format: Literal["anime-studio-cut"] = "anime-studio-cut"
    version: Literal[1] = 1
    name: Title
    document: Document
    spans: Annotated[list[_Span], FailFast(), Field(max_length=2 * MOST_SPANS)]
    remarks: Annotated[list[_Remark], FailFast(), Field(max_length=MOST_REMARKS)]
    pictures: Annotated[dict[Sha256, Short], FailFast()]  # their names


def write_archive(path: Path, cut_id: int, progress: Progress) -> None:
    with locked(cut_id) as (cut, document):
        links = links_of(cut)
        remarks = [_Remark.model_validate(each) for each in cut.remarks.values(*_Remark.model_fields)]
    spans = [
        _Span(
            slug=link.slug,
            name=link.span.name,
            keys=(link.first_key, link.last_key),
            pictures=(link.span.first.sha256, link.span.last.sha256),
            on_sheet=link.on_sheet,
            edits=edits_of(link.span),
        )
        for link in sorted(links, key=lambda link: link.pk)
    ]
    needed = sorted(_needed(document, spans))
    library = Library(cut.project, needed)
    names = {picture: library[picture].name for picture in needed}
    index = _Index(name=cut.name, document=document, spans=spans, remarks=remarks, pictures=names)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(ARCHIVE_INDEX, index.model_dump_json())
        for done, picture in enumerate(needed):
            progress(done, len(needed), "Packing the pictures")
            archive.writestr(f"pictures/{picture}", storage().fetch(library[picture].stored_file).read_bytes())


def unpack_archive(
    project: Project, index_file: Member, members: Sequence[Member], progress: Progress
) -> Callable[[], Cut]:
    """Add its pictures, and give the function that makes the cut. Raises CutError."""
    if index_file.size > MOST_INDEX_BYTES:
        raise CutError(f"The archive’s {ARCHIVE_INDEX} is larger than {MOST_INDEX_BYTES // 2**20} MB.")
    try:
        index = _Index.model_validate_json(index_file.read())
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))[:80]
        if problem["type"] == "extra_forbidden" or where.endswith("version"):
            raise CutError("This archive comes from a newer Anime Studio. Upgrade this one to open it.") from None
        raise CutError(f"The archive is damaged ({where or ARCHIVE_INDEX}: {problem['msg']}).") from None
    files = {member.path: member for member in members}
    needed = sorted(_needed(index.document, index.spans))
    for done, picture in enumerate(needed):
        progress(done, len(needed), "Unpacking the pictures")
        name, member = index.pictures.get(picture, picture), files.get(index_file.path.parent / "pictures" / picture)
        if member is None or hashlib.sha256(data := member.read()).hexdigest() != picture:
            raise CutError(f"The archive is damaged: {name} is missing or changed.")
        add_picture(project, io.BytesIO(data), name)

    def make() -> Cut:
        library = Library(project, needed)
        cut = project.cuts.create(name=index.name)
        for span in index.spans:
            keys = library[span.pictures[0]], library[span.pictures[1]]
            pair = Pair(*span.keys, span.edits.count)
            create_link(cut, pair, span.name, keys, span.edits, slug=span.slug, on_sheet=span.on_sheet)
        Remark.objects.bulk_create(Remark(cut=cut, **dict(remark)) for remark in index.remarks)
        save(cut, index.document)
        return cut

    return make


def _needed(document: Document, spans: list[_Span]) -> set[str]:
    return document.pictures.union(*({*span.pictures, *span.edits.pictures} for span in spans))
