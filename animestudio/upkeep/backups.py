"""A whole studio as one ZIP file: `backup.json`, `tables/NAME.jsonl` and `files/NAME`."""

import json
import time
import uuid
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, NamedTuple

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import DataError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models.functions import Now

from animestudio.files import chunks_of, replacing
from animestudio.refusals import RefusedError
from animestudio.storage import storage
from animestudio.upkeep import pairing, tables
from animestudio.upkeep.models import Hold, Identity
from animestudio.upkeep.registry import Needs, stored_files

FORMAT, VERSION = "anime-studio-backup", 1
INDEX = "backup.json"
_HELD = timedelta(hours=2)
_RESTORING = "restoring "

Progress = Callable[[int, int], None]  # bytes done, of how many


class Written(NamedTuple):
    files: int
    missing: list[str]  # needed by a row, but not in the studio's storage


def back_up(path: Path, progress: Progress = lambda *_: None) -> Written:
    """The studio as it was at one moment, however busy it is. `path` appears only when it is whole."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        if executor.loader.applied_migrations:
            raise RefusedError("This studio is of an earlier release. Start it once to bring it up to date.")
        where = "that database" if settings.DATABASE_URL else settings.HOME
        raise RefusedError(f"There is no studio in {where}. Check ANIMESTUDIO_HOME and ANIMESTUDIO_DATABASE_URL.")
    pairing.pair()
    # Only its owner may read it, since it holds everyone's work and password hashes.
    with _holding() as renew, replacing(path, 0o600) as output, zipfile.ZipFile(output, "w") as archive:
        with tables.one_moment():
            index = {
                "format": FORMAT,
                "version": VERSION,
                "migrations": sorted(executor.loader.graph.leaf_nodes()),
                "last_ids": {table._meta.db_table: tables.last_id(table) for table in tables.tables_of(apps)},
            }
            for table in tables.tables_of(apps):
                _add(archive, f"tables/{table._meta.db_table}.jsonl", tables.lines_of(table), zipfile.ZIP_DEFLATED)
            needs = Needs(settled_only=True)

        files, copied, done = [file for file in stored_files() if file.name in needs], set(), 0
        total = sum(file.size for file in files)
        for file in files:
            renew()
            with suppress(FileNotFoundError), closing(storage().open(file.name)) as stream:
                _add(archive, f"files/{file.name}", chunks_of(stream), zipfile.ZIP_STORED)
                copied.add(file.name)
            progress(done := done + file.size, total)
        archive.writestr(INDEX, json.dumps(index, indent=1))
    return Written(len(copied), sorted(needs.files - copied))


@contextmanager
def _holding() -> Iterator[Callable[[], None]]:
    hold, renewed = Hold.objects.filter(pk=Hold.objects.create(until=Now() + _HELD).pk), time.monotonic()

    def renew() -> None:
        nonlocal renewed
        if time.monotonic() > renewed + 60:
            hold.update(until=Now() + _HELD)
            renewed = time.monotonic()

    try:
        yield renew
    finally:
        hold.delete()


def _add(archive: zipfile.ZipFile, name: str, chunks: Iterable[bytes], method: int) -> None:
    entry = zipfile.ZipInfo(name, time.localtime()[:6])
    entry.compress_type = method
    with archive.open(entry, "w", force_zip64=True) as stream:
        stream.writelines(chunks)


def restore(path: Path, progress: Progress = lambda *_: None) -> None:
    """Into a database and storage that hold no studio. Raises RefusedError.

    The tables are built as they were in the backup's release, filled, and then migrated like any other database.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            index = _index_of(archive)
            if not _has_only_to_finish():
                _check_empty()
                # A name of its own, so that the studio which was backed up can never sweep these files.
                name = uuid.uuid4()
                storage().save(pairing.MARK, [f"{_RESTORING}{name}".encode()])
                _restore_files(archive, progress)
                _restore_tables(archive, index, name)
    except (zipfile.BadZipFile, KeyError, json.JSONDecodeError) as error:
        raise RefusedError(f"{path.name} is damaged, or is not a backup of a studio ({error}).") from None
    call_command("migrate", verbosity=0, interactive=False)
    storage().save(pairing.MARK, [str(pairing.identity()).encode()])
    pairing.pair()


def _index_of(archive: zipfile.ZipFile) -> dict[str, Any]:
    index = dict(json.loads(archive.read(INDEX)))
    index["migrations"] = [tuple(each) for each in index["migrations"]]
    known = MigrationExecutor(connection).loader.graph.nodes
    if index["version"] > VERSION or any(each not in known for each in index["migrations"]):
        raise RefusedError("That backup comes from a newer Anime Studio. Upgrade this one to restore it.")
    return index


def _has_only_to_finish() -> bool:
    """Whether a restore was interrupted after it had filled the tables."""
    if Identity._meta.db_table not in connection.introspection.table_names():
        return False
    return pairing.mark() == f"{_RESTORING}{Identity.objects.values_list('name', flat=True).first()}"


def _check_empty() -> None:
    if User._meta.db_table in connection.introspection.table_names() and User.objects.exists():
        raise RefusedError(
            "This database already holds a studio. Restore into an empty one, or a new ANIMESTUDIO_HOME."
        )
    if not (pairing.mark() or "").startswith(_RESTORING) and not pairing.is_storage_empty():
        raise RefusedError(f"{storage()} already holds a studio’s files. Restore to a new ANIMESTUDIO_HOME or bucket.")


def _restore_files(archive: zipfile.ZipFile, progress: Progress) -> None:
    entries = [entry for entry in archive.infolist() if entry.filename.startswith("files/") and not entry.is_dir()]
    total, done = sum(entry.file_size for entry in entries), 0
    for entry in entries:
        name = entry.filename.removeprefix("files/")
        if ".." in PureWindowsPath(name).parts or PureWindowsPath(name).anchor or PurePosixPath(name).is_absolute():
            raise zipfile.BadZipFile(f"a file is named {name}")
        with archive.open(entry) as stream:
            storage().save(name, chunks_of(stream))
        storage().drop_copy(name)
        progress(done := done + entry.file_size, total)


def _restore_tables(archive: zipfile.ZipFile, index: dict[str, Any], studio: uuid.UUID) -> None:
    executor = MigrationExecutor(connection)
    if executor.loader.applied_migrations:  # A studio that was started here, though nobody joined it.
        executor.migrate([(app, None) for app in executor.loader.migrated_apps])
    state = MigrationExecutor(connection).migrate(index["migrations"])
    with transaction.atomic():
        state.apps.get_model("upkeep", "Identity").objects.create(pk=1, name=studio)
        for table in tables.tables_of(state.apps):
            name = table._meta.db_table
            if name not in index["last_ids"]:
                continue
            try:
                with archive.open(f"tables/{name}.jsonl") as lines:
                    tables.load(table, lines)
            except DataError as error:
                raise RefusedError(f"The database refused a row of {name}: {error}") from None
            if last := index["last_ids"][name]:
                tables.set_last_id(table, last)
