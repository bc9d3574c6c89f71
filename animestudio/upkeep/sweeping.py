"""Clearing out expired rows, stored files that no row needs, and this machine's cache."""

import logging
import os
import shutil
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db.models import Q
from django.db.models.functions import Now

from animestudio.storage import storage
from animestudio.storage.disk import files_in
from animestudio.upkeep.models import Hold, Identity
from animestudio.upkeep.pairing import pair
from animestudio.upkeep.registry import Needs, stored_files, tidy_rows

logger = logging.getLogger(__name__)

EVERY = timedelta(hours=1)
# A file is written before its row, so a young one may be about to be needed.
GRACE = timedelta(hours=6)
SHARED_CACHE_LIFE = timedelta(days=90)
_SCRATCH_LIFE = timedelta(days=7)


def sweep_when_due() -> None:
    """Every machine trims its own cache. The first to come each hour sweeps for all."""
    trim_cache()
    if Identity.objects.filter(Q(swept=None) | Q(swept__lt=Now() - 0.9 * EVERY)).update(swept=Now()):
        sweep()


def sweep() -> int:
    """Returns the bytes freed. Raises RefusedError if the files are another studio's."""
    pair()
    SessionStore.clear_expired()
    tidy_rows()
    needs = Needs()
    # After the needs are read: a backup that begins later than this needs nothing that they lack.
    Hold.objects.filter(until__lt=Now()).delete()
    if Hold.objects.exists():
        return 0
    old, stale = (time.time() - age.total_seconds() for age in (GRACE, SHARED_CACHE_LIFE))
    unneeded = [file for file in stored_files() if file.changed < old and file.name not in needs]
    unneeded += [file for file in storage().listing("cache/") if file.changed < stale]
    freed = 0
    for file in unneeded:
        with suppress(FileNotFoundError):
            if storage().changed(file.name) < old:  # Someone may just have added it again.
                storage().delete(file.name)
                freed += file.size
    _remove_empty_folders(storage().path(""), old)
    if freed:
        logger.info("Deleted %d files that nothing needed, %.1f MB", len(unneeded), freed / 2**20)
    return freed


def trim_cache() -> int:
    """Delete the files least lately used until the cache is within its limit. Returns the bytes freed."""
    scratch, now = settings.CACHE_DIR / "jobs", time.time()
    for folder in scratch.glob("*"):  # A job removes its own, unless it is killed and never runs here again.
        with suppress(FileNotFoundError):
            written = max((status.st_mtime for _, status in files_in(folder)), default=folder.stat().st_mtime)
            if written < now - _SCRATCH_LIFE.total_seconds():
                shutil.rmtree(folder, ignore_errors=True)

    files = sorted(
        (max(status.st_atime, status.st_mtime), status.st_size, path)
        for path, status in files_in(settings.CACHE_DIR)
        if not path.is_relative_to(scratch)
    )
    excess, freed = sum(size for _, size, _ in files) - settings.CACHE_BYTES, 0
    for used, size, path in files:
        # What was used in the last hours may belong to a job that is still running.
        if freed >= excess or used > now - GRACE.total_seconds():
            break
        with suppress(OSError):
            path.unlink()
            freed += size
    _remove_empty_folders(settings.CACHE_DIR, now - GRACE.total_seconds())
    return freed


def _remove_empty_folders(top: Path, older_than: float) -> None:
    for folder, _, files in os.walk(top, topdown=False):
        with suppress(OSError):
            if not files and Path(folder).stat().st_mtime < older_than:
                Path(folder).rmdir()
