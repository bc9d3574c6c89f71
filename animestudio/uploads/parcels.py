"""A parcel is one line of JSON, `[[path, size], ...]`, and then the files' bytes, one after another."""

import io
import json
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Annotated, Any
from uuid import UUID, uuid4

from django.core.files import File
from django.db.models import Sum
from pydantic import FailFast, Field, NonNegativeInt, TypeAdapter, ValidationError

from animestudio.archives import ArchiveError, Source
from animestudio.projects.models import Project
from animestudio.projects.turns import turn_in
from animestudio.storage import Stored, storage
from animestudio.upkeep.models import Hold

MOST_WAITING_BYTES = 64 * 2**30  # for each project
MOST_WAITING = 500
_LONGEST_LIST = 2**26
_MOST_COMMAS = 4_000_000  # in that list. Each file takes two, and parsed, each takes forty bytes.
_Entry = tuple[Annotated[str, Field(max_length=1000)], NonNegativeInt]
_Listing: TypeAdapter[list[_Entry]] = TypeAdapter(Annotated[list[_Entry], FailFast(), Field(min_length=1)])
_INCOMPLETE = "The files did not all arrive. Drop them again."


def keep_piece(project: Project, name: UUID, start: int, size: int, chunks: Iterable[bytes]) -> None:
    """Raises ArchiveError."""
    waiting = project.parcels.aggregate(size=Sum("size", default=0))["size"]
    if waiting + size > MOST_WAITING_BYTES or (start == 0 and project.parcels.count() >= MOST_WAITING):
        discard_parcel(project, name)
        most = f"{MOST_WAITING} uploads, or {MOST_WAITING_BYTES // 2**30} GB,"
        raise ArchiveError(f"A project can have {most} waiting to be read. Those left unread go after a day.")
    parcel = project.parcels.get_or_create(name=name)[0]
    if start + size <= parcel.size:
        return
    if start != parcel.size:
        raise ArchiveError("The files arrived out of order. Drop them again.")
    storage().save(f"{parcel.stored_folder}{start:015}", chunks)
    with turn_in(project.pk):
        parcel.size = start + size
        parcel.save()


def keep_files(project: Project, files: Sequence[tuple[str, "File[Any]"]]) -> UUID:
    """A parcel of files that came in one request, each with its path. Raises ArchiveError."""
    name, line = uuid4(), f"{json.dumps([(path, file.size) for path, file in files])}\n".encode()
    size = len(line) + sum(file.size for _, file in files)
    keep_piece(project, name, 0, size, chain([line], *(file.chunks() for _, file in files)))
    return name


def files_of(project: Project, name: UUID | str) -> list[Source]:
    """Raises ArchiveError."""
    if not (parcel := project.parcels.filter(name=name).first()):
        raise ArchiveError("The files are no longer waiting. Drop them again.")
    pieces = sorted(each for each in storage().listing(parcel.stored_folder) if not each.name.endswith(".partial"))
    whole = sum(piece.size for piece in pieces)
    line = io.BufferedReader(_Window(pieces, 0, whole)).readline(_LONGEST_LIST)
    start, sources = len(line), list[tuple[str, Any]]()
    for path, size in read_listing(line):
        sources.append((path, _Window(pieces, start, size)))
        start += size
    if start != whole:
        raise ArchiveError(_INCOMPLETE)
    return sources


def read_listing(line: bytes) -> list[_Entry]:
    """Raises ArchiveError."""
    if line.count(b",") > _MOST_COMMAS:
        raise ArchiveError("That is too many files to read at once. Drop fewer.")
    try:
        return _Listing.validate_json(line)
    except ValidationError:
        raise ArchiveError(_INCOMPLETE) from None


def discard_parcel(project: Project, name: UUID | str) -> None:
    """At once, since it can be as large as a library. A backup under way may need it, and then the sweeper does it."""
    for parcel in project.parcels.filter(name=name):
        parcel.delete()
        for piece in [] if Hold.objects.exists() else list(storage().listing(parcel.stored_folder)):
            storage().delete(piece.name)


class _Window(io.RawIOBase):
    """A stretch of a parcel, as a file of its own."""

    def __init__(self, pieces: list[Stored], start: int, size: int) -> None:
        self._pieces, self._start, self._size, self._at = pieces, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (at := offset + (0, self._at, self._size)[whence]) < 0:
            raise OSError("Before the start of the file")
        self._at = at
        return at

    def readall(self) -> bytes:
        return self.read(max(0, self._size - self._at))

    def readinto(self, buffer: Any) -> int:
        room, filled = memoryview(buffer)[: max(0, self._size - self._at)], 0
        while filled < len(room):
            place = self._start + self._at + filled
            piece = self._pieces[bisect_right(self._pieces, place, key=_start_of) - 1]
            with storage().fetch(piece.name).open("rb") as stream:
                stream.seek(place - _start_of(piece))
                if not (count := stream.readinto(room[filled:])):
                    raise ArchiveError(_INCOMPLETE)
            filled += count
        self._at += filled
        return filled


def _start_of(piece: Stored) -> int:
    return int(piece.name.rpartition("/")[2])
