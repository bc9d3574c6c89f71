import asyncio

from channels.db import database_sync_to_async

from animestudio.projects.sockets import ProjectConsumer
from tagging.dashboard import pulse

_POLL_S = 1


class PulseConsumer(ProjectConsumer):
    """Sends `{"pulse": text}` at once, and again whenever the project's tags change. Workers change them too."""

    _watching: asyncio.Task[None] | None = None

    async def joined(self) -> None:
        self._watching = asyncio.create_task(self._watch())

    async def disconnect(self, code: int) -> None:
        if self._watching:
            self._watching.cancel()

    async def _watch(self) -> None:
        sent = ""
        while True:
            if (now := await database_sync_to_async(pulse)(self.project_id)) != sent:
                if not await self.has_role(self.minimum_role):
                    return
                await self.send_json({"pulse": (sent := now)})
            await asyncio.sleep(_POLL_S)
