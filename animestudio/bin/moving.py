"""Into the bin, and out of it."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.db import IntegrityError, models, transaction
from django.db.models import F, QuerySet

from animestudio.bin.models import Binnable, Deletion
from animestudio.bin.signals import emptied, emptying, moving
from animestudio.database import chunks
from animestudio.projects.models import Project
from animestudio.projects.turns import in_turn, turn_in
from animestudio.refusals import RefusedError


class BinError(RefusedError):
    pass


@in_turn
def put_in_bin(project: Project, user: User | None, kind: str, name: str, *row_sets: QuerySet[Any]) -> Deletion:
    deletion = project.deletions.create(kind=kind, name=name[-300:], user=user)
    for rows in row_sets:
        move_with(deletion, rows)
    _count_move(project)
    return deletion


def move_with(deletion: Deletion, rows: QuerySet[Any]) -> None:
    """For a receiver of `moving`, whose own rows go where those do."""
    moving.send(rows.model, project=deletion.project, deletion=deletion, rows=rows, leaving=True)
    rows.update(deletion=deletion)


@in_turn
def restore(project: Project, deletion: Deletion) -> None:
    """Raises BinError, having changed nothing."""
    for rows in _rows_of(deletion):
        _check_needs(rows, deletion)
        moving.send(rows.model, project=project, deletion=deletion, rows=rows, leaving=False)
        try:
            with transaction.atomic():
                rows.update(deletion=None)
        except IntegrityError:
            raise BinError(f"Something else now has the name of “{deletion}”. Delete that first.") from None
    project.deletions.filter(pk=deletion.pk).delete()
    _count_move(project)


def delete_for_good(project: Project, deletions: QuerySet[Deletion]) -> None:
    """A few at a time, so that nobody's save waits long."""
    for some in chunks(list(deletions.values_list("pk", flat=True)), 100):
        with turn_in(project.pk):
            emptying.send(Project, deletions=some)
            project.deletions.filter(pk__in=some).delete()
    with turn_in(project.pk):
        emptied.send(Project, project=project)


def _rows_of(deletion: Deletion) -> Iterator[QuerySet[Any]]:
    for model in apps.get_models():
        if issubclass(model, Binnable):
            rows = model.everything.filter(deletion=deletion)
            if rows.exists():
                yield rows


def _check_needs(rows: QuerySet[Any], deletion: Deletion) -> None:
    for field in rows.model._meta.concrete_fields:
        needed = isinstance(field, models.ForeignKey) and field.remote_field.on_delete is not models.SET_NULL
        if needed and issubclass(field.related_model, Binnable):
            theirs = Deletion.objects.filter(pk__in=rows.values(f"{field.name}__deletion")).exclude(pk=deletion.pk)
            if other := theirs.first():
                raise BinError(f"Restore “{other}” first. “{deletion}” needs it.")


def _count_move(project: Project) -> None:
    Project.objects.filter(pk=project.pk).update(bin_moves=F("bin_moves") + 1)
    project.refresh_from_db(fields=["bin_moves"])
