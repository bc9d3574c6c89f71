"""What a command does before it uses the studio's data."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from filelock import FileLock, Timeout

from animestudio.files import StorageError
from animestudio.refusals import RefusedError

_MIGRATION_LOCK = 0x414E494D


@contextmanager
def explained() -> Iterator[None]:
    """Turn a wrong setting or an absent server into one line, in place of a traceback."""
    try:
        settings.HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise CommandError(f"Cannot keep data in {settings.HOME} ({error}). Set ANIMESTUDIO_HOME.") from None
    try:
        yield
    except RefusedError as error:
        raise CommandError(error) from None
    except StorageError as error:
        raise CommandError(f"{error} Check ANIMESTUDIO_S3_URL and the AWS_ variables.") from None
    except OperationalError as error:
        raise CommandError(f"The database cannot be used: {error}") from None
    except OSError as error:
        raise CommandError(f"{error.strerror or error}: {error.filename or settings.HOME}") from None


@contextmanager
def sole_use() -> Iterator[None]:
    """Pages hear of each other's changes only within one process, unless there is Redis."""
    if settings.REDIS_URL:
        yield
        return
    lock = FileLock(settings.HOME / "studio.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise CommandError(f"A studio is already running on the data in {settings.HOME}.") from None
    try:
        yield
    finally:
        lock.release()


def migrate() -> None:
    """Web servers that start together take turns."""
    if connection.vendor != "postgresql":
        call_command("migrate", verbosity=0, interactive=False)
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            call_command("migrate", verbosity=0, interactive=False)
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
