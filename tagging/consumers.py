from channels.db import database_sync_to_async

from animestudio.projects.sockets import ProjectConsumer
from tagging.dashboard import pulse


class PulseConsumer(ProjectConsumer):
    """Sends `{"pulse": text}` at once, and again whenever the project's tags change. Workers change them too."""

    _told = ""

    async def joined(self) -> None:
        await self.look_again()

    async def look_again(self) -> None:
        if (now := await database_sync_to_async(pulse)(self.project_id)) != self._told:
            self._told = now
            await self.send_json({"pulse": now})
