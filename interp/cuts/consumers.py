"""A cut's socket: it tells everyone on the page how the cut stands, and where the others are."""

import asyncio
import logging
import secrets
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from pydantic import ValidationError

from animestudio.live import tell
from animestudio.projects.models import Role
from animestudio.projects.sockets import NOT_FOUND, ProjectConsumer
from interp.cuts.document import Frame, LayerId
from interp.cuts.editing import group_of
from interp.cuts.models import Cut
from interp.cuts.state import cut_state, fingerprint
from interp.edits import Record

logger = logging.getLogger(__name__)

# Without Redis, a worker has no way to reach this process but the database.
POLL_S = 0.5


class Place(Record):
    layer: LayerId | None
    frame: Frame


class CutConsumer(ProjectConsumer):
    _watching: "asyncio.Task[None] | None" = None

    async def joined(self) -> None:
        self._cut_id = self.url_kwargs["cut_id"]
        if not await Cut.objects.filter(pk=self._cut_id, project_id=self.project_id).aexists():
            await self.close(NOT_FOUND)
            return
        self._me: dict[str, Any] = {"id": secrets.token_hex(8), "name": self.user.username, "place": None}
        self._changed = asyncio.Event()
        await self.channel_layer.group_add(group_of(self._cut_id), self.channel_name)
        self._watching = asyncio.create_task(self._watch())
        await self._say(arrived=True)

    async def disconnect(self, code: int) -> None:
        if self._watching:
            self._watching.cancel()
            await self.channel_layer.group_discard(group_of(self._cut_id), self.channel_name)
            await self._say(left=True)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if self._watching:
            with suppress(ValidationError):
                self._me["place"] = Place.model_validate_json(text_data or "").model_dump()
                await self._say()

    async def cut_changed(self, event: dict[str, Any]) -> None:
        self._changed.set()

    async def cut_person(self, event: dict[str, Any]) -> None:
        if event["id"] != self._me["id"] and self._watching and not self._watching.done():
            await self.send_json(event | {"type": "person"})
            if event.get("arrived"):
                await self._say()

    async def _say(self, **news: bool) -> None:
        await tell(group_of(self._cut_id), {"type": "cut.person", **self._me, **news})

    async def _watch(self) -> None:
        told = None
        try:
            while await self.has_role(Role.VIEWER):
                now = await database_sync_to_async(fingerprint)(self._cut_id)
                if now != told or self._changed.is_set():
                    told = now
                    self._changed.clear()
                    await self.send_json(await database_sync_to_async(cut_state)(self._cut_id))
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), POLL_S)
        except Cut.DoesNotExist:
            await self.close(NOT_FOUND)
        except Exception:
            logger.exception("Cut %s could not be read", self._cut_id)
            await self.close()  # The browser connects again.
