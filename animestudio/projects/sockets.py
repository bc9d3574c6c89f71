"""The base of every socket that belongs to a project."""

import asyncio
import json
from typing import Any

from channels.consumer import get_handler_name
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.contrib.auth.models import User
from django.db import DatabaseError

from animestudio.projects.access import role_of
from animestudio.projects.models import Role

# The browser's socket does not reconnect after a close code of 4000 or more.
NO_ACCESS = 4403
NOT_FOUND = 4404
LOOK_S = 2.0


class ProjectConsumer(AsyncWebsocketConsumer):
    """Accepts only members of the route's `project_id`. Override `joined`, `receive` and `disconnect`.

    `disconnect` is also called for a refused socket, which never joined.
    """

    minimum_role = Role.VIEWER

    user: User
    project_id: int
    url_kwargs: dict[str, Any]
    _looking: "asyncio.Task[None] | None" = None

    async def connect(self) -> None:
        scope: Any = self.scope
        self.user = scope["user"]
        self.url_kwargs = scope["url_route"]["kwargs"]
        self.project_id = self.url_kwargs["project_id"]
        if await self.has_role(self.minimum_role):
            await self.accept()
            self._looking = asyncio.create_task(self._keep_looking())
            await self.joined()

    async def websocket_disconnect(self, message: Any) -> None:
        if self._looking:
            self._looking.cancel()
        await super().websocket_disconnect(message)

    async def _keep_looking(self) -> None:
        try:
            while True:
                await asyncio.sleep(LOOK_S)
                if not await self.has_role(self.minimum_role):
                    return
                await self.look_again()
        except DatabaseError:
            await self.close()  # The browser connects again.

    async def look_again(self) -> None:
        """Called every few seconds, since a message from another process can be lost."""

    async def joined(self) -> None:
        """Called once a member's socket is open."""

    async def has_role(self, role: Role) -> bool:
        """Check the role as it is now; call this before each write. Closes the socket if it is no longer allowed."""
        held = await database_sync_to_async(role_of)(self.user, self.project_id)
        if held is None or held < self.minimum_role:
            await self.close(NO_ACCESS)
            return False
        return held >= role

    async def send_json(self, message: object) -> None:
        await self.send(text_data=json.dumps(message))

    async def dispatch(self, message: Any) -> None:
        # Channels visits its one database thread before every message, which would queue a drag behind anyone's
        # slow write. `database_sync_to_async` already tidies connections wherever they are used.
        await getattr(self, get_handler_name(message))(message)
