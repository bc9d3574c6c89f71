"""Huey, which only tells workers which job to try. Its messages may be lost or repeated without harm."""

import logging
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from huey import PriorityRedisHuey, SqliteHuey
from huey.serializer import JSONSerializer

from animestudio.jobs.models import Job

logger = logging.getLogger(__name__)


def send(job: Job) -> None:
    """Once the transaction commits. If that fails the job is still queued, and recovery sends it again."""

    def now() -> None:
        try:
            # A part lets whole jobs by, since its own job's worker is getting through the parts anyway.
            sender(job.queue)(job.pk, priority=int(job.whole_id is None))
        except Exception as error:  # noqa: BLE001 (SQLite and Redis each fail in their own ways)
            logger.warning("Job %s waits, since the queue cannot be reached: %r", job.pk, error)

    transaction.on_commit(now)


def receive(queue: str) -> int | None:
    """The next job's id. With Redis, this waits up to a second for one."""
    message = sender(queue).huey.dequeue()
    return int(message.args[0]) if message else None


def waiting_in(queue: str) -> int:
    return int(sender(queue).huey.pending_count())


def sender(queue: str) -> Any:
    return _open(queue, settings.REDIS_URL, settings.HOME / "queue.sqlite3")


@cache
def _open(queue: str, redis_url: str, file: Path) -> Any:
    options = {"results": False, "serializer": JSONSerializer()}
    if redis_url:
        huey = PriorityRedisHuey(f"animestudio_{queue}", url=redis_url, **options)
    else:
        huey = SqliteHuey(queue, filename=str(file), timeout=20, fsync=False, **options)
    return huey.task()(try_job)


def try_job(job_id: int) -> None:
    """Names the message. Workers take messages for themselves, so Huey never calls it."""
