"""The search page's socket. The page sends its next query only when the last is answered, so none ever queue."""

from typing import Any

from channels.db import database_sync_to_async
from pydantic import ValidationError

from animestudio.projects.models import Project
from animestudio.projects.sockets import ProjectConsumer
from animestudio.refusals import RefusedError
from posematch.search import Search, allowed_by, make_ready, search


class SearchConsumer(ProjectConsumer):
    _filters: tuple[object, list[int] | None] | None = None

    async def joined(self) -> None:
        self._project = await Project.objects.aget(pk=self.project_id)
        await database_sync_to_async(make_ready, thread_sensitive=False)(self._project)

    async def look_again(self) -> None:
        """A drag asks many times a second, so what its filters allow is kept until now."""
        self._filters = None

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            asked = Search.model_validate_json(text_data or "")
        except ValidationError:
            await self.send_json({"error": "The studio did not understand that search."})
            return
        await self.send_json(await database_sync_to_async(self._search, thread_sensitive=False)(asked))

    def _search(self, asked: Search) -> dict[str, Any]:
        filters = (asked.tags, asked.character, asked.proposals)
        try:
            if (kept := self._filters) is None or kept[0] != filters:
                kept = self._filters = filters, allowed_by(self._project, asked)
            return search(self._project, asked, kept[1])
        except RefusedError as error:
            return {"number": asked.number, "error": str(error)}
