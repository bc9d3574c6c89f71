"""Landmarks go to the bin with their picture, and every search index hears of it."""

from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver

from animestudio.bin.models import Deletion
from animestudio.bin.moving import move_with
from animestudio.bin.signals import moving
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
