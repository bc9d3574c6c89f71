"""What it takes for SQLite and PostgreSQL to behave alike."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, models
from django.db.backends.base.base import BaseDatabaseWrapper

T = TypeVar("T")


class PlainJSONField(models.JSONField):
    """JSON kept as it was written. PostgreSQL's own type would sort its keys, and edits are applied in their order."""

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return "text"

    def get_db_prep_value(self, value: Any, connection: BaseDatabaseWrapper, prepared: bool = False) -> str:
        return json.dumps(value, allow_nan=False)

    def get_lookup(self, lookup_name: str) -> Any:
        """Looking inside would work on SQLite and fail on PostgreSQL, so it fails on both."""
        return super().get_lookup(lookup_name) if lookup_name == "isnull" else None

    def get_transform(self, name: str) -> Any:
        return None


class Joined(models.Aggregate):
    """A column's numbers as one string, with commas between."""

    function = "GROUP_CONCAT"
    output_field = models.TextField()

    def as_postgresql(self, compiler: Any, connection: BaseDatabaseWrapper) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG(%(expressions)s::text, ',')")


def chunks(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """SQLite takes only so many values in one query."""
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def release_connection() -> None:
    """Before a long wait. PostgreSQL's connections are few, and the next query takes another."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()
