from datetime import datetime, timedelta
from typing import ClassVar, Self, TypeVar

from django.conf import settings
from django.db import models

from animestudio.projects.models import Project

KEPT = timedelta(days=30)


class Deletion(models.Model):
    """One thing in a project's bin. The rows that went with it point here, so deleting this deletes them for good."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="deletions")
    kind = models.CharField(max_length=30)  # such as "Cut"
    name = models.CharField(max_length=300)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def ends(self) -> datetime:
        return self.created + KEPT


B = TypeVar("B", bound=models.Model)


class _Living(models.Manager[B]):
    def get_queryset(self) -> models.QuerySet[B]:
        return super().get_queryset().filter(deletion=None)


class Binnable(models.Model):
    """A row of a project that `objects`, and every relation, hides while it is in the bin."""

    # An index of little but nulls would mislead SQLite's planner. A large table has `in_bin_index` instead.
    deletion = models.ForeignKey(Deletion, models.CASCADE, null=True, blank=True, related_name="+", db_index=False)

    objects: ClassVar[models.Manager[Self]] = _Living()
    everything: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True


def in_bin_index() -> models.Index:
    """Without it, each thing that is restored or deleted for good would read the whole table."""
    return models.Index(fields=["deletion"], condition=models.Q(deletion__isnull=False), name="%(class)s_in_bin")
