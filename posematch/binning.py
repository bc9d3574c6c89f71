"""Landmarks go to the bin with their picture, and every search index hears of it."""

from typing import Any

from django.db.models import CharField, QuerySet, Value
from django.db.models.functions import Concat
from django.dispatch import receiver

from animestudio.bin.models import Deletion
from animestudio.bin.moving import move_with
from animestudio.bin.signals import emptying, moving
from animestudio.pictures.models import Picture
from animestudio.projects.models import Project
from posematch.models import Figure


@receiver(moving, sender=Picture)
def follow_pictures(deletion: Deletion, rows: QuerySet[Picture], leaving: bool, **_: Any) -> None:
    if leaving:
        move_with(deletion, Figure.objects.filter(picture__in=rows))


@receiver(moving, sender=Figure)
def tell_indexes(project: Project, rows: QuerySet[Figure], **_: Any) -> None:
    from posematch.figures import change_figures  # Every command loads this file; few need NumPy.

    change_figures(project, rows)


@receiver(emptying)
def leave_empty_rows(deletions: list[int], **_: Any) -> None:
    """An index that has not been searched since learns from these that the figures have gone."""
    nothing: dict[str, Any] = {"picture": None, "name": "", "points": [], "crop": None, "character": ""}
    key = Concat(Value("deleted "), "pk", output_field=CharField())
    Figure.everything.filter(deletion__in=deletions).update(deletion=None, removed=True, key=key, **nothing)
