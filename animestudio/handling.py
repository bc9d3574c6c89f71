"""Running Django's part of a request in one trip to a thread.

Its own handler makes a trip for each half of each middleware, and each waits its turn with every drag and drawing.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from channels.db import database_sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase

from animestudio.api.waiting import NotYet

# They outlast a request, and so keep their SQLite connections. Most of a busy studio's are waiting to draw.
_threads = ThreadPoolExecutor(256, "request")


class Handler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._respond: Any = database_sync_to_async(self.get_response, thread_sensitive=False, executor=_threads)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        response: HttpResponseBase = await self._respond(request)
        if isinstance(response, NotYet):
            await response.wait(request)
            response = await self._respond(request)
        return response
