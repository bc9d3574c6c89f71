"""Sending a stored file to the browser."""

from collections.abc import AsyncIterator

from asgiref.sync import sync_to_async
from django.http import FileResponse, Http404

from animestudio.database import release_connection
from animestudio.storage import storage


class _StreamedFile(FileResponse):
    """Under ASGI, Django's own FileResponse reads the whole file into memory before it sends any."""

    block_size = 2**18

    async def __aiter__(self) -> AsyncIterator[bytes]:
        blocks = iter(self)
        while block := await sync_to_async(lambda: next(blocks, b""))():
            yield block


def send_stored(name: str, download_as: str = "") -> FileResponse:
    """A file that never changes, as a download if given a name to save it under."""
    release_connection()
    try:
        stream = storage().fetch(name).open("rb")
    except FileNotFoundError as error:
        raise Http404 from error
    return _StreamedFile(stream, as_attachment=bool(download_as), filename=download_as)
