from datetime import timedelta
from pathlib import Path
from typing import Any, ClassVar

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.urls import reverse

from animestudio.database import PlainJSONField
from animestudio.projects.models import Project


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (State.QUEUED, State.RUNNING)
# A worker that nobody has vouched for in this time is taken to be dead.
LEASE = timedelta(seconds=20)


class JobQuerySet(models.QuerySet["Job"]):
    def change(self, **fields: Any) -> bool:
        """Update the matching jobs where open pages will notice. False means another process got there first."""
        return self.update(changed=Now(), **fields) > 0


class _WholeJobs(models.Manager["Job"]):
    def get_queryset(self) -> models.QuerySet["Job"]:
        return super().get_queryset().filter(whole=None)


class Job(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=100)
    queue = models.CharField(max_length=10)
    title = models.CharField(max_length=200)
    params = PlainJSONField(default=dict)
    whole = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")  # if this is a part; see sharing.py
    created = models.DateTimeField(auto_now_add=True)
    changed = models.DateTimeField(db_default=Now(), db_index=True)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    # Every claim counts one up, and a worker's writes name its attempt, so a replaced worker changes nothing.
    attempt = models.PositiveIntegerField(default=0)
    crashes = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=300, blank=True)

    done = models.FloatField(default=0)
    total = models.FloatField(default=0)
    note = models.CharField(max_length=200, blank=True)
    seconds_left = models.FloatField(null=True)

    result = PlainJSONField(default=dict)
    error = models.TextField(blank=True)
    output_name = models.CharField(max_length=200, blank=True)

    # The first, so that `project.jobs` has no parts.
    listed: ClassVar[models.Manager["Job"]] = _WholeJobs()
    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def scratch_dir(self) -> Path:
        return settings.CACHE_DIR / "jobs" / str(self.pk)

    @property
    def stored_output(self) -> str:
        return f"jobs/{self.pk}-{self.attempt}"

    def snapshot(self) -> dict[str, Any]:
        """What the browser knows of a job; `JobState` in static/js/jobs.js."""
        fields = ("id", "kind", "title", "state", "done", "total", "note", "seconds_left", "result", "error")
        return {field: getattr(self, field) for field in fields} | {
            "user": self.user.username if self.user else None,
            "created": self.created.isoformat(),
            "download_url": reverse("jobs:download", args=[self.project_id, self.pk]) if self.output_name else None,
        }


class Worker(models.Model):
    """A process that takes jobs, as its crew last saw it."""

    crew = models.CharField(max_length=16)
    place = models.PositiveSmallIntegerField()  # A replacement takes over the row.
    name = models.CharField(max_length=40)
    machine = models.CharField(max_length=255)
    queue = models.CharField(max_length=10)
    device = models.CharField(max_length=100, blank=True)
    seen = models.DateTimeField()

    class Meta:
        ordering = ["machine", "queue", "pk"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def living(cls) -> "models.QuerySet[Worker]":
        return cls.objects.filter(seen__gt=Now() - LEASE)
