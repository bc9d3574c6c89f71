"""One attempt at one job."""

import json
import logging
import os
import shutil
import socket
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now

from animestudio.files import clean_name
from animestudio.jobs.models import Job, JobQuerySet, State
from animestudio.jobs.registry import JobError, find_task
from animestudio.pictures.reader import PictureError

logger = logging.getLogger(__name__)

# Long, because native code can keep the renewing thread waiting. A dead worker on this machine is noticed sooner.
LEASE = timedelta(seconds=30)
_PROGRESS_INTERVAL_S = 0.05


class Superseded(BaseException):
    """The job was cancelled or given to another worker. Not an Exception, so that a task's handlers let it by."""


def worker_name(pid: int | None = None) -> str:
    return f"{socket.gethostname()}:{pid or os.getpid()}"


class Run:
    """What a task is given: its job, and the means to report progress and to deliver a file."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._folder = job.scratch_dir / str(job.attempt)
        self._output: tuple[str, Path] | None = None
        self._first_report: tuple[float, float] | None = None  # (time, done)
        self._last_report = (0.0, "")  # (time, note)

    def progress(self, done: float, total: float, note: str = "") -> None:
        """Report progress, as often as is convenient. Raises Superseded when the task must stop."""
        now = time.monotonic()
        last_time, last_note = self._last_report
        if done < total and note == last_note and now - last_time < _PROGRESS_INTERVAL_S:
            return
        self._last_report = (now, note)
        if self._first_report is None or done < self._first_report[1]:
            self._first_report = (now, done)
        since, done_then = self._first_report
        left = (now - since) * max(total - done, 0) / (done - done_then) if done > done_then else None
        self._write(done=done, total=total, note=note[:200], seconds_left=left)

    def output_path(self, name: str) -> Path:
        """Where to write the job's one file, which members will download as `name`."""
        name = clean_name(name)
        self._folder.mkdir(parents=True, exist_ok=True)
        # Only the extension reaches the disk, where not every name is allowed.
        extension = "".join(filter(str.isalnum, Path(name).suffix))[:10]
        self._output = (name, self._folder / f"output.{extension or 'bin'}")
        return self._output[1]

    def execute(self) -> None:
        shutil.rmtree(self.job.scratch_dir, ignore_errors=True)  # What a killed attempt left.
        try:
            with suppress(Superseded):
                try:
                    self._finish(find_task(self.job.kind).function(self))
                except Exception as error:  # noqa: BLE001 (every failure belongs on the job)
                    self._write(state=State.FAILED, error=_explain(error, self.job), seconds_left=None)
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)
            with suppress(OSError):  # A later attempt may be using it.
                self.job.scratch_dir.rmdir()

    def _finish(self, result: dict[str, Any]) -> None:
        json.dumps(result, allow_nan=False)  # Fail the job here, not every page that would show it.
        name = ""
        if self._output:
            name, path = self._output
            with path.open("rb") as stream:
                default_storage.save(self.job.stored_output, File(stream))
        try:
            self._write(state=State.DONE, result=result, output_name=name, done=F("total"), note="", seconds_left=None)
        except Superseded:
            default_storage.delete(self.job.stored_output)
            raise

    def row(self) -> JobQuerySet:
        """The job's row, for as long as this attempt owns it."""
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=State.RUNNING)

    def _write(self, **fields: Any) -> None:
        if not self.row().change(**fields):
            raise Superseded


_in_progress: set[Run] = set()


def run_job(job_id: int) -> None:
    """Claim the job and run it. Does nothing unless it is queued, so a repeated message is harmless."""
    # One transaction, so that the attempt read back is the one claimed.
    with transaction.atomic():
        if not Job.objects.filter(pk=job_id, state=State.QUEUED).change(
            state=State.RUNNING, attempt=F("attempt") + 1, worker=worker_name(), lease_ends=Now() + LEASE, note=""
        ):
            return
        job = Job.objects.get(pk=job_id)
    run = Run(job)
    _in_progress.add(run)
    try:
        run.execute()
    finally:
        _in_progress.discard(run)


def renew_leases() -> None:
    """Renew only what this process is running now, so that a job whose last write failed is recovered."""
    for run in _in_progress.copy():
        run.row().update(lease_ends=Now() + LEASE)


def _explain(error: Exception, job: Job) -> str:
    if isinstance(error, JobError | PictureError):
        return str(error)
    logger.error("Job %s (%s) failed", job.pk, job.kind, exc_info=error)
    if isinstance(error, MemoryError):
        return "The worker ran out of memory."
    if isinstance(error, OSError) and error.strerror:
        return f"A file could not be read or written: {error.strerror}."
    return f"Something unexpected went wrong ({type(error).__name__}). The studio's log has the details."
