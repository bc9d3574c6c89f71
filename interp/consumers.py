"""The editor's socket: it saves edits, tells everyone in the span what they came to, and solves drags."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, Literal

from channels.db import database_sync_to_async
from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import to_json

from animestudio.live import tell
from animestudio.outages import outage_of
from animestudio.projects.models import Role
from animestudio.projects.sockets import NOT_FOUND, ProjectConsumer
from animestudio.refusals import RefusedError
from interp import payloads
from interp.edits import AnchorEdit, EditError, Id, Record, Time
from interp.engine.drawing import KeysError
from interp.models import Span
from interp.recipe import Recipe, recipe_of
from interp.spans import (
    CHANGED,
    drawing_at,
    group_of,
    keep_drawing,
    new_retouches,
    refresh_guides,
    save_edit,
    spans_of,
)

logger = logging.getLogger(__name__)

RETRY_S = 2.0
# Drags have threads of their own, so that one never waits behind a match or a render.
_solvers = ThreadPoolExecutor(2, "drag")
# Many, since most of them may be waiting for their turn to match, and a span that is matched already need not.
_tellers = ThreadPoolExecutor(64, "state")


class Edit(Record):
    type: Literal["edit"]
    id: Id
    patch: dict[str, Any]


class Drag(Record):
    type: Literal["drag"]
    number: Annotated[int, Field(ge=0, lt=2**32)]
    t: Time
    id: Id
    anchor: AnchorEdit


class Look(Record):
    type: Literal["look"]


_messages: TypeAdapter[Edit | Drag | Look] = TypeAdapter(Annotated[Edit | Drag | Look, Field(discriminator="type")])


class Newest:
    """Runs `work` after each `ask`, but only once for all the asks that came while it was busy."""

    def __init__(self, work: Callable[[], Awaitable[None]], on_failure: Callable[[Exception], Awaitable[None]]) -> None:
        self._on_failure = on_failure
        self._asked = asyncio.Event()
        self.ask = self._asked.set
        self.task = asyncio.create_task(self._serve(work))

    async def _serve(self, work: Callable[[], Awaitable[None]]) -> None:
        try:
            while await self._asked.wait():
                self._asked.clear()
                await work()
        except Exception as error:  # noqa: BLE001 (or the editor would wait for ever)
            await self._on_failure(error)


class SpanConsumer(ProjectConsumer):
    _loops: tuple[Newest, ...] = ()
    _shown: Recipe | None = None
    _drag: Drag
    _told = 0  # the revision

    async def joined(self) -> None:
        self._span_id = self.url_kwargs["span_id"]
        if await self._load() is None:
            return
        if await self.has_role(Role.EDITOR) and await database_sync_to_async(refresh_guides)(self._span_id):
            await tell(group_of(self._span_id), CHANGED)
        self._group = group_of(self._span_id)
        await self.channel_layer.group_add(self._group, self.channel_name)
        self._telling, self._solving = Newest(self._tell_state, self._give_up), Newest(self._solve, self._give_up)
        self._loops = self._telling, self._solving
        self._telling.ask()

    async def disconnect(self, code: int) -> None:
        for loop in self._loops:
            loop.task.cancel()
        if self._loops:
            await self.channel_layer.group_discard(self._group, self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            message = _messages.validate_json(text_data or "")
        except ValidationError:
            await self.send_json({"type": "refused", "error": "The studio did not understand that message."})
            return
        if isinstance(message, Edit):
            await self._save(message)
        elif isinstance(message, Look):
            if self._loops:
                self._telling.ask()
        elif self._loops and self.role >= Role.EDITOR:  # A drag saves nothing, so it trusts the last look.
            self._drag = message
            self._solving.ask()

    async def span_changed(self, event: dict[str, Any]) -> None:
        if event.get("from") != self.channel_name:
            self._telling.ask()

    async def look_again(self) -> None:
        if self._loops and not await spans_of(self.project_id).filter(pk=self._span_id, revision=self._told).aexists():
            self._telling.ask()

    def _neighbours(self) -> list[int]:
        return [each.span for each in self._shown.neighbours.values()] if self._shown else []

    async def _load(self) -> Span | None:
        span = await database_sync_to_async(spans_of(self.project_id).filter(pk=self._span_id).first)()
        if span is None:
            await self.close(NOT_FOUND)
        return span

    async def _save(self, edit: Edit) -> None:
        try:
            if not (self._loops and await self.has_role(Role.EDITOR)):
                raise EditError("Only the project’s editors can change a span.")
            revision = await database_sync_to_async(save_edit)(self._span_id, await self._with_pictures(edit.patch))
        except RefusedError as error:
            await self.send_json({"type": "refused", "id": edit.id, "error": str(error)})
        except Span.DoesNotExist:
            await self.close(NOT_FOUND)
        except Exception as error:  # noqa: BLE001 (the browser keeps the edit, whatever stopped it)
            await self._give_up(error)
        else:
            await self.send_json({"type": "saved", "id": edit.id, "revision": revision})
            self._telling.ask()
            for span_id in (self._span_id, *self._neighbours()):
                await tell(group_of(span_id), CHANGED | {"from": self.channel_name})

    async def _give_up(self, error: Exception) -> None:
        """The browser then connects again, and sends every unsaved edit in order."""
        if outage := outage_of(error):
            logger.error("Span %s: %r", self._span_id, error)
            await self.send_json({"type": "outage", "error": outage.message})
            await asyncio.sleep(RETRY_S)
        else:
            logger.error("Span %s failed", self._span_id, exc_info=error)
        await self.close()

    async def _with_pictures(self, patch: dict[str, Any]) -> dict[str, Any]:
        """A first stroke is an edit like any other. The drawing that it is on is kept here, as it arrives."""
        for name, t in new_retouches(patch).items():
            span = await spans_of(self.project_id).aget(pk=self._span_id)
            recipe = await database_sync_to_async(recipe_of)(span)
            if name in recipe.edits.retouches:  # It was sent twice.
                picture = recipe.edits.retouches[name].picture
            else:
                png = await asyncio.to_thread(drawing_at, recipe, t)
                picture = (await database_sync_to_async(keep_drawing)(span, t, png)).sha256
            patch["retouches"][name] = {"t": t, "picture": picture}
        return patch

    async def _tell_state(self) -> None:
        if not await self.has_role(Role.VIEWER) or (span := await self._load()) is None:
            return

        self._told, recipe = span.revision, await database_sync_to_async(recipe_of)(span)
        try:
            state = await asyncio.get_running_loop().run_in_executor(
                _tellers, lambda: to_json(payloads.span_state(span, recipe)).decode()
            )
            self._shown = recipe
        except Exception as failure:
            error = "These keys could not be matched. Undo the last edit, or see the studio’s log."
            if isinstance(failure, KeysError):
                error = f"{failure} Undo the last mask, or make it smaller."
            else:
                logger.exception("Span %s could not be matched", span.pk)
            # The edits go too, so that the one that caused this can be undone.
            state = json.dumps(
                {
                    "type": "failed",
                    "error": error,
                    "revision": span.revision,
                    "edits": recipe.edits.model_dump(mode="json"),
                }
            )
        await self.send(text_data=state)

    async def _solve(self) -> None:
        if self._shown is None:
            return
        recipe, drag = self._shown, self._drag

        def solve() -> bytes:
            began = time.perf_counter()
            anchors = recipe.edits.anchors | {drag.id: drag.anchor}
            pose = recipe.pose(drag.t, anchors)
            return payloads.solved(drag.number, pose, list(anchors), 1000 * (time.perf_counter() - began))

        await self.send(bytes_data=await asyncio.get_running_loop().run_in_executor(_solvers, solve))
