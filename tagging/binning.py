"""A picture in the bin leaves the queue and the counts. Its decisions wait, untouched, for it to be restored."""

from typing import Any

from django.db.models import Count, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.dispatch import receiver

from animestudio.bin.models import Deletion
from animestudio.bin.moving import move_with
from animestudio.bin.signals import emptied, moving
from animestudio.pictures.models import Picture
from animestudio.projects.models import Project
from tagging.models import Decision, stamp


@receiver(moving, sender=Picture)
def follow_pictures(project: Project, deletion: Deletion, rows: QuerySet[Picture], leaving: bool, **_: Any) -> None:
    from tagging.decisions import enlist  # Every command loads this file; few need NumPy.

    if leaving:
        enlist(project)  # It takes only pictures newer than the last, so one that is restored must have its entry.
        move_with(deletion, project.tag_entries.filter(picture__in=rows))
        move_with(deletion, project.tag_disputes.filter(picture__in=rows))
        project.tag_doubts.filter(picture__in=rows, settled_by=None).delete()
    for picture in rows:
        having = Decision.objects.filter(picture=picture, verdict=1).values("tag")
        project.tags.filter(pk__in=having).update(count=F("count") + (-1 if leaving else 1))


@receiver(emptied)
def count_again(project: Project, **_: Any) -> None:
    having = Decision.objects.filter(tag=OuterRef("pk"), verdict=1, picture__deletion=None).values("tag")
    project.tags.update(count=Coalesce(Subquery(having.annotate(count=Count("*")).values("count")), 0), decided=stamp())
