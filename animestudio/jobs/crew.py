"""The processes that one command runs: keeping them alive, vouching for the workers, and recovering what others leave.

This runs at the usual priority and computes nothing, so a worker that is busy or starved never looks dead.
"""

import logging
import secrets
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from threading import Event, Thread
from typing import Self

from django.conf import settings
from django.db import DatabaseError, close_old_connections
from django.db.models.functions import Now
from filelock import FileLock, Timeout

from animestudio.devices import describe_device, torch_advice
from animestudio.jobs.models import LEASE, Worker
from animestudio.jobs.processes import Child
from animestudio.jobs.recovery import explain_waiting, requeue_abandoned, resend_lost
from animestudio.jobs.registry import Queue
from animestudio.jobs.worker import work
from animestudio.upkeep import sweeping

logger = logging.getLogger(__name__)

_ROUND_S = 1.0
_BEAT_S = LEASE.total_seconds() / 5
_FIRST_SWEEP_S = 600


class Crew:
    def __init__(self, queues: Sequence[Queue], others: Sequence[Child] = ()) -> None:
        self.name = secrets.token_hex(4)
        self._workers = {Child(work, queue, self.name): queue for queue in queues}
        self._others = others
        # In a process of its own, which gives Torch's memory back when it ends.
        self._device_report = Child(report_device, self.name)
        self._sweeper = Child(sweeping.sweep_when_due)
        self._beat, self._sweep_at = 0.0, time.time() + _FIRST_SWEEP_S
        self._lock = FileLock(settings.HOME / "crews" / self.name, thread_local=False)
        self._stopping = Event()
        self._thread = Thread(target=self._supervise, daemon=True)

    def __enter__(self) -> Self:
        self._lock.acquire()
        for child in (*self._workers, *self._others):
            child.start()
        if "gpu" in self._workers.values():
            self._device_report.start()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        for child in (*self._workers, *self._others, self._device_report, self._sweeper):
            child.kill()
        with suppress(DatabaseError):  # Their leases then run out.
            Worker.objects.filter(crew=self.name).delete()
            requeue_abandoned(stopped=self.name)
        self._lock.release()

    def _supervise(self) -> None:
        trouble = ""
        while True:
            try:
                self._round()
                trouble = ""
            except Exception as error:  # noqa: BLE001 (the database and Redis fail in many ways, and come back)
                if trouble != (trouble := repr(error)):
                    logger.error("Cannot look after the jobs, and will keep trying: %s", trouble)
            close_old_connections()
            if self._stopping.wait(_ROUND_S):
                return

    def _round(self) -> None:
        for child in (*self._workers, *self._others):
            if cause := child.failure():
                logger.warning(
                    "Process %s (%s) %s; starting another", child.pid, self._workers.get(child, "web"), cause
                )
                child.start()
                self._beat = 0
        # By the wall clock, so that a laptop that has slept vouches for its workers before it judges their jobs.
        if abs(time.time() - self._beat) > _BEAT_S:
            self._vouch()
            self._beat = time.time()
        if not self._device_report.is_alive() and not self._sweeper.is_alive() and time.time() > self._sweep_at:
            self._sweep_at = time.time() + sweeping.EVERY.total_seconds()
            self._sweeper.start()
        self._forget_dead_crews()
        requeue_abandoned()
        explain_waiting()
        resend_lost()

    def _vouch(self) -> None:
        for place, (child, queue) in enumerate(self._workers.items()):
            facts = {"name": f"{self.name}:{child.pid}", "queue": queue, "machine": socket.gethostname(), "seen": Now()}
            if not Worker.objects.filter(crew=self.name, place=place).update(**facts):
                Worker.objects.create(crew=self.name, place=place, **facts)

    def _forget_dead_crews(self) -> None:
        """One on this machine that has let go of its lock is known to be dead, with no waiting for its lease."""
        for path in (settings.HOME / "crews").iterdir():
            if path.name != self.name:
                with suppress(Timeout):
                    with FileLock(path, blocking=False):
                        Worker.objects.filter(crew=path.name).delete()
                    path.unlink(missing_ok=True)


def report_device(crew: str) -> None:
    device = describe_device()
    print(torch_advice(), flush=True)  # noqa: T201
    while not Worker.objects.filter(crew=crew, queue="gpu").update(device=device[:100]):
        time.sleep(1)
