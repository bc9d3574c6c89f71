"""One attempt at one job."""

import json
import logging
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F

from animestudio.files import chunks_of, clean_name
from animestudio.jobs.models import Job, JobQuerySet, State
from animestudio.jobs.registry import find_task, kinds_that_give_way
from animestudio.outages import outage_of
from animestudio.refusals import RefusedError
from animestudio.storage import storage

logger = logging.getLogger(__name__)

_PROGRESS_INTERVAL_S = 0.1


class Superseded(BaseException):
    """The job was cancelled or given to another worker. Not an Exception, so that a task's handlers let it by."""


class Run:
    """What a task is given: its job, and the means to report progress and to deliver a file."""

    def __init__(self, job: Job, on_progress: Callable[[], None] = lambda: None) -> None:
        self.job, self._on_progress = job, on_progress
        self._folder = job.scratch_dir / str(job.attempt)
        self._output: tuple[str, Path] | None = None
        self._first_report: tuple[float, float, float] | None = None  # (time, done, total)
        self._last_report = (0.0, "")  # (time, note)
        self._concluded = False

    def progress(self, done: float, total: float, note: str = "") -> None:
        """Report progress, as often as is convenient. Raises Superseded when the task must stop."""
        now = time.monotonic()
        last_time, last_note = self._last_report
        if done < total and note == last_note and now - last_time < _PROGRESS_INTERVAL_S:
            return
        self._last_report = (now, note)
        if self._first_report is None or done < self._first_report[1] or total != self._first_report[2]:
            self._first_report = (now, done, total)
        since, done_then, _ = self._first_report
        left = (now - since) * max(total - done, 0) / (done - done_then) if done > done_then else None
        self._write(done=done, total=total, note=note[:200], seconds_left=left)
        self._on_progress()
        if self.job.kind in kinds_that_give_way() and not connection.in_atomic_block:
            self._give_way()

    def _give_way(self) -> None:
        # Not to a job that has taken a worker down, or this one would fail along with it.
        waiting = Job.listed.filter(queue=self.job.queue, state=State.QUEUED, crashes=0).order_by("pk")
        for pk in list(waiting.exclude(kind__in=kinds_that_give_way()).values_list("pk", flat=True)):
            if job := claim(pk, self.job.worker):
                Run(job).execute()

    def output_path(self, name: str) -> Path:
        """Where to write the job's one file, which members will download as `name`."""
        name = clean_name(name)
        self._folder.mkdir(parents=True, exist_ok=True)
        # Only the extension reaches the disk, where not every name is allowed.
        extension = "".join(filter(str.isalnum, Path(name).suffix))[:10]
        self._output = (name, self._folder / f"output.{extension or 'bin'}")
        return self._output[1]

    def conclude(self, result: dict[str, Any]) -> dict[str, Any]:
        """Mark the job done. A task calls this itself in the transaction of a change that must not be made twice."""
        json.dumps(result, allow_nan=False)  # Fail the job here, not every page that would show it.
        name = ""
        if self._output:
            name, path = self._output
            storage().save(self.job.stored_output, chunks_of(path))
        self._write(state=State.DONE, result=result, output_name=name, done=F("total"), note="", seconds_left=None)
        self._concluded = True
        return result

    def execute(self) -> None:
        job, began = self.job, time.monotonic()
        level = logging.DEBUG if job.whole_id else logging.INFO
        logger.log(level, "Job %s (%s, project %s) began attempt %s", job.pk, job.kind, job.project_id, job.attempt)
        shutil.rmtree(job.scratch_dir, ignore_errors=True)  # What a killed attempt left.
        try:
            outcome = self._attempt()
        except Superseded:
            outcome = "was cancelled or replaced"
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)
            with suppress(OSError):  # A later attempt may be using it.
                job.scratch_dir.rmdir()
        logger.log(level, "Job %s (%s) after %.1f s %s", job.pk, job.kind, time.monotonic() - began, outcome)

    def _attempt(self) -> str:
        try:
            result = find_task(self.job.kind).function(self)
            if not self._concluded:
                self.conclude(result)
        except (OperationalError, InterfaceError):
            raise  # It is no fault of the job's, which will run again.
        except Exception as error:  # noqa: BLE001 (every other failure belongs on the job)
            shutil.rmtree(self._folder, ignore_errors=True)  # If it filled the disk, the row needs the room.
            self._write(state=State.FAILED, error=(cause := _explain(error, self.job)), seconds_left=None)
            return f"failed: {cause}"
        return "is done"

    def is_latest(self) -> bool:
        """Whether no later attempt has begun. Unlike `row`, this holds for a job that has been cancelled."""
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt).exists()

    def row(self) -> JobQuerySet:
        """The job's row, for as long as this attempt owns it."""
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=State.RUNNING)

    def _write(self, **fields: Any) -> None:
        if not self.row().change(**fields):
            raise Superseded


def claim(job_id: int, worker: str) -> Job | None:
    """None unless the job is queued, so a repeated message is harmless."""
    queued = Job.objects.filter(pk=job_id, state=State.QUEUED)
    if not queued.exists():
        return None
    # One transaction, so that the attempt read back is the one claimed.
    with transaction.atomic():
        claimed = queued.change(state=State.RUNNING, attempt=F("attempt") + 1, worker=worker, note="")
        return Job.objects.get(pk=job_id) if claimed else None


def _explain(error: Exception, job: Job) -> str:
    if isinstance(error, RefusedError):
        return str(error)
    logger.error("Job %s (%s) failed", job.pk, job.kind, exc_info=error)
    if outage := outage_of(error):
        return outage.message
    if isinstance(error, MemoryError):
        return "The worker ran out of memory."
    if isinstance(error, OSError) and error.strerror:
        return f"A file could not be read or written: {error.strerror}."
    return f"Something unexpected went wrong ({type(error).__name__}). The studio's log has the details."
