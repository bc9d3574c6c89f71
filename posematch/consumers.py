"""The search page's socket. The page sends its next query only when the last is answered, so none ever queue."""

import time
from typing import Any

from channels.db import database_sync_to_async
from pydantic import ValidationError

from animestudio.projects.models import Project, Role
from animestudio.projects.sockets import ProjectConsumer
from animestudio.refusals import RefusedError
from posematch.engine.skeletons import PoseError
from posematch.search import Search, allowed_by, search

# A drag asks many times a second, so it trusts a recent answer about the role and the filters.
TRUSTED_S = 2.0


class SearchConsumer(ProjectConsumer):
    _project: Project | None = None
    _trusted_until = 0.0
    _filters: tuple[object, list[int] | None] | None = None

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            asked = Search.model_validate_json(text_data or "")
        except ValidationError:
            await self.send_json({"error": "The studio did not understand that search."})
            return
        if time.monotonic() > self._trusted_until:
            if not await self.has_role(Role.VIEWER):
                return
            self._trusted_until, self._filters = time.monotonic() + TRUSTED_S, None
        await self.send_json(await database_sync_to_async(self._search, thread_sensitive=False)(asked))

    def _search(self, asked: Search) -> dict[str, Any]:
        self._project = self._project or Project.objects.get(pk=self.project_id)
        filters = (asked.tags, asked.character, asked.proposals)
        try:
            if self._filters is None or self._filters[0] != filters:
                self._filters = filters, allowed_by(self._project, asked)
            return search(self._project, asked, self._filters[1])
        except (PoseError, RefusedError) as error:
            return {"number": asked.number, "error": str(error)}
