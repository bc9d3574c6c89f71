"""The base of every socket that belongs to a project."""

import asyncio
import json
import logging
import time
from collections import Counter
from contextlib import suppress
from typing import Any

from channels.consumer import get_handler_name
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.contrib.auth.models import User

from animestudio.inputs import check_json
from animestudio.outages import outage_of
from animestudio.projects.access import role_of
from animestudio.projects.models import Role
from animestudio.refusals import RefusedError

logger = logging.getLogger(__name__)

# The browser's socket does not reconnect after a close code of 4000 or more.
NO_ACCESS = 4403
NOT_FOUND = 4404
TOO_FAST = 1008
LOOK_S = 2.0

MOST_OPEN = 100  # for each person, in each web process
MESSAGES_A_SECOND, MESSAGES_AT_ONCE = 1000, 2000
USUAL_LENGTH = 4096  # A longer message counts as several.

_open: Counter[int] = Counter()


class ProjectConsumer(AsyncWebsocketConsumer):
    """Accepts only members of the route's `project_id`. Override `joined`, `receive` and `disconnect`.

    `disconnect` is called however the socket ends, and also for a refused one, which never joined.
    """

    minimum_role = Role.VIEWER

    user: User
    role: Role  # As of the last look. Enough for what saves nothing, such as a drag.
    project_id: int
    url_kwargs: dict[str, Any]
    _looking: "asyncio.Task[None] | None" = None
    _closed = _disconnected = False
    _spent, _spent_at = 0.0, 0.0

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._closed = True
            if self._looking:
                self._looking.cancel()
                _open[self.user.pk] -= 1
                if not self._disconnected:  # A handler failed. Its loops must not outlive it.
                    await self.disconnect(1011)

    async def connect(self) -> None:
        scope: Any = self.scope
        self.user, self._session_key = scope["user"], scope["session"].session_key or ""
        self.url_kwargs = scope["url_route"]["kwargs"]
        self.project_id = self.url_kwargs["project_id"]
        if not await self.has_role(self.minimum_role):
            return
        if _open[self.user.pk] >= MOST_OPEN:
            await self.close()
            return
        _open[self.user.pk] += 1
        self._looking = asyncio.create_task(self._keep_looking())
        await self.accept()
        await self.joined()

    async def _keep_looking(self) -> None:
        try:
            while True:
                await asyncio.sleep(LOOK_S)
                if not await self.has_role(self.minimum_role):
                    return
                await self.look_again()
        except Exception as error:
            if not outage_of(error):
                logger.exception("A socket of project %s could not look again", self.project_id)
            await self.close()  # No socket stays open unwatched. The browser connects again.

    async def look_again(self) -> None:
        """Called every few seconds, since a message from another process can be lost."""

    async def joined(self) -> None:
        """Called once a member's socket is open."""

    async def has_role(self, role: Role) -> bool:
        """Check the role as it is now; call this before each write. Closes the socket if it is no longer allowed."""
        held = await database_sync_to_async(role_of)(self.user, self.project_id, self._session_key)
        if held is None or held < self.minimum_role:
            await self.close(NO_ACCESS)
            return False
        self.role = held
        return held >= role

    async def websocket_receive(self, message: Any) -> None:
        text, now = message.get("text") or "", time.monotonic()
        cost = max(1, len(text or message.get("bytes") or b"") / USUAL_LENGTH)
        self._spent, self._spent_at = cost + max(0, self._spent - (now - self._spent_at) * MESSAGES_A_SECOND), now
        if self._spent > MESSAGES_AT_ONCE:
            await self.close(TOO_FAST)
        if self._closed:
            return
        try:
            check_json(text)
        except RefusedError:
            text = ""  # Each socket has its own way of saying that it did not understand.
        await self.receive(text_data=text)

    async def websocket_disconnect(self, message: Any) -> None:
        self._closed = self._disconnected = True
        await super().websocket_disconnect(message)

    async def close(self, code: int | bool | None = None, reason: str | None = None) -> None:
        """From here on nothing is sent or received, whatever the other end does and whichever loops still run."""
        if not self._closed:
            self._closed = True
            with suppress(OSError):  # It has gone already.
                await super().close(code, reason)

    async def send(self, text_data: str | None = None, bytes_data: bytes | None = None, close: bool = False) -> None:  # type: ignore[override]
        if not self._closed:
            with suppress(OSError):  # It has just gone, which `disconnect` is about to hear.
                await super().send(text_data, bytes_data, close)

    async def send_json(self, message: object) -> None:
        await self.send(text_data=json.dumps(message))

    async def dispatch(self, message: Any) -> None:
        # Channels visits its one database thread before every message, which would queue a drag behind anyone's
        # slow write. `database_sync_to_async` already tidies connections wherever they are used.
        await getattr(self, get_handler_name(message))(message)
