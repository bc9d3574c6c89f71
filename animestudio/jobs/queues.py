"""Huey, which only tells workers which job to try. Its messages may be lost or repeated without harm."""

from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from huey import SqliteHuey
from huey.serializer import JSONSerializer

from animestudio.jobs.running import run_job


def job_runner(queue: str) -> Any:
    """The queue's one Huey task: calling it with a job id sends that id to a worker."""
    return _open(queue, settings.HOME / "queue.sqlite3")


@cache
def _open(queue: str, file: Path) -> Any:
    huey = SqliteHuey(queue, filename=str(file), results=False, serializer=JSONSerializer(), timeout=20, fsync=False)
    return huey.task()(run_job)
