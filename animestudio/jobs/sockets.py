"""Live job states. Workers write rows, and one loop in the web process reads them for every open socket."""

import asyncio
import logging
from datetime import timedelta
from typing import Any

from channels.db import database_sync_to_async
from django.db import DatabaseError
from django.utils import timezone

from animestudio.jobs.models import Job
from animestudio.projects.sockets import NOT_FOUND, ProjectConsumer

logger = logging.getLogger(__name__)

LISTED = 300
_POLL_S = 0.1
# A row is stamped before its transaction commits, so each read looks a little way back.
_OVERLAP = timedelta(seconds=3)


class JobsConsumer(ProjectConsumer):
    """Sends `{"jobs": [...]}`: first the route's job, or the project's latest jobs, and then those that change."""

    async def joined(self) -> None:
        self._sent: dict[int, dict[str, Any]] = {}
        self._only = {"pk": self.url_kwargs["job_id"]} if "job_id" in self.url_kwargs else {}
        jobs = await _read(LISTED, project_id=self.project_id, **self._only)
        if self._only and not jobs:
            await self.close(NOT_FOUND)
            return
        await self._send_states(self._news(jobs))
        _feed.add(self)

    async def disconnect(self, code: int) -> None:
        _feed.discard(self)

    async def offer(self, jobs: list[Job]) -> None:
        if not (news := self._news(jobs)):
            return
        if await self.has_role(self.minimum_role):
            await self._send_states(news)
        else:
            _feed.discard(self)

    def _news(self, jobs: list[Job]) -> list[dict[str, Any]]:
        mine = (job for job in jobs if job.project_id == self.project_id and job.pk == self._only.get("pk", job.pk))
        return [state for job in mine if (state := job.snapshot()) != self._sent.get(job.pk)]

    async def _send_states(self, states: list[dict[str, Any]]) -> None:
        self._sent.update((state["id"], state) for state in states)
        await self.send_json({"jobs": states})


class _Feed:
    def __init__(self) -> None:
        self._consumers: set[JobsConsumer] = set()
        self._polling: asyncio.Task[None] | None = None

    def add(self, consumer: JobsConsumer) -> None:
        self._consumers.add(consumer)
        self._polling = self._polling or asyncio.create_task(self._poll())

    def discard(self, consumer: JobsConsumer) -> None:
        self._consumers.discard(consumer)

    async def _poll(self) -> None:
        since = timezone.now()
        try:
            while consumers := list(self._consumers):
                now = timezone.now()
                projects = {consumer.project_id for consumer in consumers}
                try:
                    jobs = await _read(None, project_id__in=projects, changed__gte=since - _OVERLAP)
                except DatabaseError:
                    logger.exception("Could not read the jobs' progress")
                else:
                    since = now
                    # One socket that has just dropped must not end the feed for the others.
                    await asyncio.gather(*(consumer.offer(jobs) for consumer in consumers), return_exceptions=True)
                await asyncio.sleep(_POLL_S)
        finally:
            self._polling = None


_feed = _Feed()


@database_sync_to_async
def _read(limit: int | None, **conditions: Any) -> list[Job]:
    return list(Job.listed.filter(**conditions).select_related("user").defer("params")[:limit])
