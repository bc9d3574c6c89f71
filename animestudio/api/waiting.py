"""Answering once a job has ended. A caller that waits holds no thread and no database connection."""

import asyncio
import time
from typing import Annotated, Any

from asgiref.sync import SyncToAsync
from channels.db import database_sync_to_async
from django.http import HttpRequest, HttpResponse
from ninja import Query

from animestudio.jobs.models import UNFINISHED, Job

LONGEST_WAIT_S = 60

Wait = Annotated[float, Query(ge=0, le=LONGEST_WAIT_S, description="Seconds to wait for the job to end.")]


class NotYet(HttpResponse):
    """In place of an answer: wait, then call the view again, which checks the caller's rights again too."""

    def __init__(self, job: Job, seconds: float) -> None:
        super().__init__()
        self._job, self._seconds = job.pk, seconds

    @classmethod
    def of(cls, request: HttpRequest, job: Job, seconds: float) -> "NotYet | None":
        return cls(job, seconds) if seconds and job.state in UNFINISHED and not hasattr(request, "waited") else None

    async def wait(self, request: Any) -> None:
        request.waited, began = True, time.monotonic()
        _give_back_thread()
        unfinished = Job.objects.filter(pk=self._job, state__in=UNFINISHED)
        while (waited := time.monotonic() - began) < self._seconds:
            # So the answer is late by a twentieth at most, and a long job costs a query a second.
            await asyncio.sleep(min(max(waited / 20, 0.025), 1, self._seconds - waited))
            if not await database_sync_to_async(unfinished.exists, thread_sensitive=False)():
                return


def _give_back_thread() -> None:
    """Django keeps a thread for each request until it is answered. It starts another if it finds none."""
    request = SyncToAsync.thread_sensitive_context.get(None)
    if request and (executor := SyncToAsync.context_to_thread_executor.pop(request, None)):
        executor.shutdown(wait=False)
