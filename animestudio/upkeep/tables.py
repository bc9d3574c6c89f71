"""A database as rows of JSON, which either kind of database can read back."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from django.apps.registry import Apps
from django.db import connection, models, transaction

from animestudio.database import chunks

# They describe running processes, signed-in browsers and where the studio is, not its work.
_PASSING = {"sessions.session", "jobs.worker", "upkeep.hold", "upkeep.identity"}

Table = type[models.Model]


def tables_of(apps: Apps) -> list[Table]:
    return [model for model in apps.get_models(include_auto_created=True) if model._meta.label_lower not in _PASSING]


@contextmanager
def one_moment() -> Iterator[None]:
    """A transaction that sees the database as it was when it began, and keeps no writer waiting."""
    database: Any = connection
    database.ensure_connection()
    if connection.vendor == "sqlite":
        usual, database.transaction_mode = database.transaction_mode, "DEFERRED"
        try:
            with transaction.atomic():
                yield
        finally:
            database.transaction_mode = usual
    else:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield


def lines_of(table: Table) -> Iterator[bytes]:
    """The columns' names, and then the rows in blocks."""
    columns = [field.attname for field in table._meta.concrete_fields]
    yield _line(columns)
    rows = table._base_manager.order_by("pk").values_list(*columns).iterator(200)
    yield from map(_line, chunks(rows, 200))


def _line(value: object) -> bytes:
    # Django's own encoder would cut times to milliseconds.
    text = json.dumps(value, default=lambda each: each.isoformat() if isinstance(each, date) else str(each))
    return f"{text}\n".encode()


def load(table: Table, lines: Iterable[bytes]) -> None:
    """Not through the model, which would stamp the rows with today's date and send signals."""
    blocks, quote = map(json.loads, lines), connection.ops.quote_name
    by_name: dict[str, Any] = {field.attname: field for field in table._meta.concrete_fields}
    fields = [by_name[column] for column in next(blocks)]
    names, marks = ", ".join(quote(field.column) for field in fields), ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {quote(table._meta.db_table)} ({names}) VALUES ({marks})"  # noqa: S608
    with connection.cursor() as cursor:
        for rows in blocks:
            cursor.executemany(insert, [list(map(_for_database, fields, row)) for row in rows])


def _for_database(field: Any, value: Any) -> Any:
    if isinstance(field, models.JSONField):
        return "null" if value is None and not field.null else field.get_db_prep_save(value, connection)
    if not isinstance(value, str):
        return value
    # SQLite takes this character, and PostgreSQL does not.
    text = value.replace("\0", "\ufffd") if connection.vendor == "postgresql" else value
    return field.get_db_prep_save(field.to_python(text), connection)


def last_id(table: Table) -> int:
    """Its row may be gone. Files and documents name rows by id, so no id may be given out twice."""
    if not isinstance(table._meta.pk, models.AutoField):
        return 0
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s", [table._meta.db_table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", [table._meta.db_table])
        return int(cursor.fetchone()[0] or 0)


def set_last_id(table: Table, last: int) -> None:
    name = table._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [name, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [name, last])
