"""Spreading one job over the workers, as parts that any of them may take."""

import time
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Q

from animestudio.database import chunks
from animestudio.jobs.models import UNFINISHED, Job, State, Worker
from animestudio.jobs.queues import send
from animestudio.jobs.registry import find_task
from animestudio.jobs.running import Run, Superseded, claim

_POLL_S = 0.05


def has_help(run: Run) -> bool:
    return Worker.living().filter(queue=run.job.queue).exclude(name=run.job.worker).exists()


def share(run: Run, kind: str, parts: Sequence[dict[str, Any]], note: str) -> list[Job]:
    """Run a job of `kind` for each of `parts`, its params, and return them once all have ended, failed or not.

    This worker takes parts too, so a job never waits for a worker that is waiting for it.
    """
    job, queue = run.job, find_task(kind).queue
    with transaction.atomic():
        if not run.row().change(done=0, total=len(parts), note=note):
            raise Superseded
        Job.objects.filter(whole=job).delete()  # An earlier attempt's. What they finished has been kept.
        common = {"project_id": job.project_id, "whole": job, "kind": kind, "queue": queue, "title": job.title}
        made = Job.objects.bulk_create(Job(params=params, **common) for params in parts)
        for part in made[1:]:
            send(part)
    ours = Job.objects.filter(whole=job, pk__range=(made[0].pk, made[-1].pk)) if made else Job.objects.none()

    def report() -> bool:
        counts = ours.aggregate(left=Count("pk", filter=Q(state__in=UNFINISHED)))
        running = ours.filter(state=State.RUNNING, total__gt=0).values_list("done", "total")
        run.progress(len(parts) - counts["left"] + sum(done / total for done, total in running), len(parts), note)
        return bool(counts["left"])

    def report_from_a_part() -> None:
        report()

    try:
        while report():
            waiting = ours.filter(state=State.QUEUED).order_by("pk").values_list("pk", flat=True).first()
            if waiting is None:
                time.sleep(_POLL_S)
            elif taken := claim(waiting, job.worker):
                Run(taken, report_from_a_part).execute()
        if len(ended := list(ours.order_by("pk"))) != len(parts):
            raise Superseded
        return ended
    finally:
        for some in chunks(part.pk for part in made):
            Job.objects.filter(pk__in=some).delete()
