from collections.abc import Iterator
from datetime import timedelta

from django.utils import timezone

from animestudio.jobs.models import UNFINISHED, Job
from animestudio.upkeep import keeps, tidies
from animestudio.uploads.models import Parcel

WAITS = timedelta(days=1)


@tidies
def forget_abandoned() -> None:
    unfinished = Job.objects.filter(state__in=UNFINISHED).values_list("params", flat=True)
    awaited = [params["parcel"] for params in unfinished if "parcel" in params]
    Parcel.objects.filter(changed__lt=timezone.now() - WAITS).exclude(name__in=awaited).delete()


@keeps("uploads/")
def pieces() -> Iterator[str]:
    return (parcel.stored_folder for parcel in Parcel.objects.all())
