"""Files on their way in. The browser sends them as one parcel, in pieces, so a folder can be larger than a request.

A parcel is one line of JSON, `[[path, size], ...]`, and then the files' bytes, one after another.
"""

import io
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Annotated, Any

from django.conf import settings
from pydantic import Field, NonNegativeInt, TypeAdapter, ValidationError

from animestudio.archives import Member
from tagging.engine.basics import TaggingError
from tagging.engine.files.gathering import open_dropped

MOST_WAITING_BYTES = 64 * 2**30  # for each project
_LONGEST_LIST = 2**26
_WAITS_S = 24 * 3600
_Listing = TypeAdapter(list[tuple[Annotated[str, Field(max_length=1000)], NonNegativeInt]])


def parcel_path(project_id: int, parcel: str) -> Path:
    return Path(settings.CACHE_DIR) / "parcels" / str(project_id) / parcel


def keep_piece(project_id: int, parcel: str, start: int, data: bytes) -> None:
    path, waiting = parcel_path(project_id, parcel), len(data)
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    for other in path.parent.iterdir():
        with suppress(FileNotFoundError):  # A job has just finished with it.
            if other.stat().st_mtime < time.time() - _WAITS_S:
                other.unlink()
            waiting += other.stat().st_size
    if waiting > MOST_WAITING_BYTES:
        path.unlink(missing_ok=True)
        raise TaggingError(f"A project can have {MOST_WAITING_BYTES // 2**30} GB of files waiting to be read.")
    with path.open("ab") as stream:
        if stream.tell() != start:
            raise TaggingError("The files arrived out of order. Drop them again.")
        stream.write(data)


@contextmanager
def open_parcel(path: Path) -> Iterator[tuple[list[Member], list[str]]]:
    """As `open_dropped`. Raises TaggingError or ArchiveError."""
    if not path.exists():
        raise TaggingError("The files are no longer waiting. Drop them again.")
    with path.open("rb") as stream:
        try:
            listing = _Listing.validate_json(stream.readline(_LONGEST_LIST))
        except ValidationError:
            listing = []
        start, sources = stream.tell(), list[tuple[str, Any]]()
        for name, size in listing:
            sources.append((name, _Window(stream, start, size)))
            start += size
        if not listing or start != path.stat().st_size:
            raise TaggingError("The files did not all arrive. Drop them again.")
        with open_dropped(sources) as opened:
            yield opened


class _Window(io.RawIOBase):
    """A stretch of a stream, as a file of its own."""

    def __init__(self, stream: IO[bytes], start: int, size: int) -> None:
        self._stream, self._start, self._size, self._at = stream, start, size, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (at := offset + (0, self._at, self._size)[whence]) < 0:
            raise OSError("Before the start of the file")
        self._at = at
        return at

    def read(self, size: int = -1) -> bytes:
        left = max(0, self._size - self._at)
        self._stream.seek(self._start + self._at)
        data = self._stream.read(left if size < 0 else min(size, left))
        self._at += len(data)
        return data
