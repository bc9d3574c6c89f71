"""Keeping one worker alive for each queue, and recovering what dead ones leave."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from threading import Event, Thread

from animestudio.jobs.processes import spawn
from animestudio.jobs.recovery import requeue_abandoned, resend_lost
from animestudio.jobs.registry import QUEUES, Queue

logger = logging.getLogger(__name__)

_WORK = "animestudio.jobs.worker.work"
_ROUND_S = 1.0


@contextmanager
def supervised_workers() -> Iterator[None]:
    workers = {queue: spawn(_WORK, queue) for queue in QUEUES}
    # In a process of its own, which gives Torch's memory back when it ends.
    device_report = spawn("animestudio.devices.report_device")
    stopping = Event()

    def supervise() -> None:
        while not stopping.wait(_ROUND_S):
            try:
                device_report.join(0)
                _replace_dead(workers)
                requeue_abandoned()
                resend_lost()
            except Exception:
                logger.exception("Could not look after the workers; trying again")

    supervisor = Thread(target=supervise, daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
        for process in (*workers.values(), device_report):
            process.kill()
            process.join()
        requeue_abandoned(crashed=False)


def _replace_dead(workers: dict[Queue, BaseProcess]) -> None:
    for queue, process in workers.items():
        if not process.is_alive():
            logger.warning("The %s worker stopped (exit code %s); starting another", queue, process.exitcode)
            workers[queue] = spawn(_WORK, queue)
