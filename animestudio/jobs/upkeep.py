from collections.abc import Iterator
from datetime import timedelta

from django.db.models.functions import Now

from animestudio.jobs.models import UNFINISHED, Job, Worker
from animestudio.upkeep import keeps, tidies

DOWNLOADS_KEPT = timedelta(days=30)
JOBS_KEPT = timedelta(days=90)


@tidies
def expire() -> None:
    Job.objects.exclude(output_name="").filter(changed__lt=Now() - DOWNLOADS_KEPT).update(output_name="")
    # Not training, whose models and runs name their jobs.
    Job.objects.filter(queue="cpu", changed__lt=Now() - JOBS_KEPT).exclude(state__in=UNFINISHED).delete()
    Job.objects.filter(whole__isnull=False).exclude(whole__state__in=UNFINISHED).delete()
    Worker.objects.filter(seen__lt=Now() - timedelta(days=1)).delete()


@keeps("jobs/")
def downloads() -> Iterator[str]:
    return (job.stored_output for job in Job.objects.exclude(output_name="").only("attempt"))
