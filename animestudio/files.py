"""Keeping files and sending them to the browser."""

import os
import tempfile
from collections.abc import AsyncIterator, Iterable
from pathlib import Path

from asgiref.sync import sync_to_async
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.http import FileResponse, Http404


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    """Write a file that only this user can read, so that a crash leaves either all of it or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, partial = tempfile.mkstemp(dir=path.parent, suffix=".partial")
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.writelines(chunks)
            stream.flush()
            os.fsync(handle)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)


class AtomicStorage(FileSystemStorage):
    """Files named by their hash are trusted once they exist, so none may ever be seen half written."""

    def _save(self, name: str, content: "File[bytes]") -> str:
        write_atomically(Path(self.path(name)), content.chunks())
        return name


class _StreamedFile(FileResponse):
    """Under ASGI, Django's own FileResponse reads the whole file into memory before it sends any."""

    block_size = 2**18

    async def __aiter__(self) -> AsyncIterator[bytes]:
        blocks = iter(self)
        while block := await sync_to_async(lambda: next(blocks, b""))():
            yield block


def send_stored(stored_name: str, download_as: str = "") -> FileResponse:
    """Answer with a stored file, as a download if given a name to save it under."""
    try:
        stream = default_storage.open(stored_name)
    except FileNotFoundError as error:
        raise Http404 from error
    return _StreamedFile(stream, as_attachment=bool(download_as), filename=download_as)


def clean_name(name: str, limit: int = 200) -> str:
    """Make a user's text safe to show and to offer as a file name, keeping its end, where the frame number is."""
    visible = "".join(letter if letter.isprintable() else " " for letter in name)
    return visible.replace("/", "_").replace("\\", "_").strip()[-limit:] or "untitled"
