"""A project's writers take turns. One lock for all of a project cannot deadlock, and its ids rise in commit order."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from django.db import connection, transaction

from animestudio.projects.models import Project

P = ParamSpec("P")
T = TypeVar("T")


@contextmanager
def turn_in(project_id: int) -> Iterator[None]:
    """A transaction in which nobody else changes the project. On SQLite, every transaction is one."""
    with transaction.atomic():
        if connection.features.has_select_for_update:
            list(Project.objects.filter(pk=project_id).select_for_update(no_key=True).values_list("pk"))
        yield


def in_turn(change: Callable[Concatenate[Project, P], T]) -> Callable[Concatenate[Project, P], T]:
    """`turn_in`, for a function whose first argument is the project."""

    @wraps(change)
    def in_its_turn(project: Project, /, *args: P.args, **kwargs: P.kwargs) -> T:
        with turn_in(project.pk):
            return change(project, *args, **kwargs)

    return in_its_turn
